import { afterEach, vi } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { createProject, scratch } from '../support/project.ts';
import { closeServers, startFake } from './fakes/server.ts';
import { addRemote, FORGES } from './fakes/services.ts';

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

/** A fake with issue 42, and a project for calls in this process. */
export async function inProcess(service, issue = {}, config = '') {
  const fake = await startFake(service);
  const project = createProject({ '.git/kairos/config': config }, { commit: false });
  if (FORGES.includes(service)) addRemote(project, fake);
  useEnv(fake.env, project.home);
  return { fake, project, repo: project.repo, settings: loadSettings(project.repo), issue: fake.addIssue(42, issue) };
}
