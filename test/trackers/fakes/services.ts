import { bitbucket } from './bitbucket.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { jiraCloud, jiraDataCenter } from './jira.ts';

export const FORGES = [github, gitlab, bitbucket];
export const SERVICES = [...FORGES, jiraCloud, jiraDataCenter];

/** Gives a project the fake as its `origin`. Git reaches a folder under that address. */
export function addRemote(project, fake) {
  const address = `${fake.project.site}/${fake.project.path}.git`;
  project.git('remote', 'add', 'origin', address);
  project.git('config', `url.${fake.bare}.insteadOf`, address);
}
