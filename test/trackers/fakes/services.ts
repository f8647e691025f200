import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { bitbucket } from './bitbucket.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { jiraCloud, jiraDataCenter } from './jira.ts';

export const FORGES = [github, gitlab, bitbucket];
export const SERVICES = [...FORGES, jiraCloud, jiraDataCenter];

/** Gives a project the fake as its `origin`. Git reaches a folder under that address. */
export function addRemote(project, fake) {
  const address = `${fake.project.site}/${fake.project.path}.git`;
  const remote = `[remote "origin"]\nurl = ${address}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  appendFileSync(join(project.repo.gitDirectory, 'config'), `${remote}[url "${fake.bare}"]\ninsteadOf = ${address}\n`);
}
