import { afterEach, vi } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { createProject, scratch } from '../support/project.ts';
import { bitbucket } from './fakes/bitbucket.ts';
import { github } from './fakes/github.ts';
import { gitlab } from './fakes/gitlab.ts';
import { jiraCloud, jiraDataCenter } from './fakes/jira.ts';
import { closeServers, startFake } from './fakes/server.ts';

export const FORGES = [github, gitlab, bitbucket];
export const SERVICES = [...FORGES, jiraCloud, jiraDataCenter];

afterEach(() => {
  closeServers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

/** Leaves this process with these variables, an empty home, and none of the machine's logins. */
export function useEnv(env, home = scratch()) {
  const accounts = /^(GH|GITHUB|GITLAB|GL|GLAB|OAUTH|GITEA|JIRA|BITBUCKET|XDG)_|^(NETRC|DBUS_\w+|\w+_PROXY)$/i;
  for (const name of Object.keys(process.env)) if (accounts.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, ...env })) vi.stubEnv(name, value);
  return home;
}

/** Gives a project the fake as its `origin`. Git reaches a folder under that address. */
export function addRemote(project, fake) {
  const address = `${fake.project.site}/${fake.project.path}.git`;
  project.git('remote', 'add', 'origin', address);
  project.git('config', `url.${fake.bare}.insteadOf`, address);
}

/** A fake with issue 42, and a project for calls in this process. */
export async function inProcess(service, issue = {}, config = '') {
  const fake = await startFake(service);
  const project = createProject({ '.git/kairos/config': config }, { commit: false });
  if (FORGES.includes(service)) addRemote(project, fake);
  useEnv(fake.env, project.home);
  return { fake, project, repo: project.repo, settings: loadSettings(project.repo), issue: fake.addIssue(42, issue) };
}
