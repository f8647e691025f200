import { expect, test, vi } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { remotesOf } from '../../src/trackers/remotes.ts';
import { openTracker } from '../../src/trackers/services/index.ts';
import { allSites } from '../../src/trackers/sites.ts';
import { createProject, writeFiles } from '../support/project.ts';
import { useEnv } from './rig.ts';

async function tokens() {
  const sites = (await allSites()).reverse();
  const entries = await Promise.all(sites.map(async ({ api, authorization }) => [api, await authorization()]));
  return Object.fromEntries(entries.filter(([, token]) => token));
}

test('with no host named, a token is for the public service', async () => {
  useEnv({
    GH_TOKEN: 'gh',
    GITHUB_TOKEN: 'second',
    GH_ENTERPRISE_TOKEN: 'ghe',
    GITLAB_TOKEN: 'gl',
    BITBUCKET_TOKEN: 'bb',
    JIRA_API_TOKEN: 'j',
  });
  expect(await tokens()).toEqual({
    'https://api.github.com': 'Bearer gh',
    'https://gitlab.com/api/v4': 'Bearer gl',
    'https://api.bitbucket.org/2.0': 'Bearer bb',
  });
});

test('with a host named, its token goes nowhere else', async () => {
  useEnv({
    GH_HOST: 'git.corp.test',
    GH_ENTERPRISE_TOKEN: 'ghe',
    GL_HOST: 'https://Lab.corp.test/',
    OAUTH_TOKEN: 'gl',
  });
  expect(await tokens()).toEqual({
    'https://git.corp.test/api/v3': 'Bearer ghe',
    'https://lab.corp.test/api/v4': 'Bearer gl',
  });
  useEnv({ GH_HOST: 'corp.ghe.com', GITHUB_TOKEN: 'gh' });
  expect(await tokens()).toEqual({ 'https://api.corp.ghe.com': 'Bearer gh' });
});

test("jira-cli's login is for its own server only", async () => {
  const home = useEnv({});
  writeFiles(home, {
    '.config/.jira/.config.yml':
      '\ufeffinstallation: Cloud\r\nserver: https://acme.atlassian.net/\r\nlogin: me@example.com\r\n',
    '.netrc':
      'machine other.test login me@example.com password no\nmachine acme.atlassian.net\n  login me@example.com\n  password yes\n',
  });
  expect(await tokens()).toEqual({ 'https://acme.atlassian.net/rest/api/3': `Basic ${btoa('me@example.com:yes')}` });
  vi.stubEnv('JIRA_SERVER', 'jira.corp.test');
  expect(await tokens()).toEqual({});
});

test("a Jira token with scopes is used at Atlassian's gateway", async () => {
  useEnv({ JIRA_SERVER: 'acme.atlassian.net', JIRA_LOGIN: 'me', JIRA_API_TOKEN: 'scoped' });
  const answers = { 'https://acme.atlassian.net/_edge/tenant_info': { cloudId: 'c1' } };
  vi.stubGlobal('fetch', async ({ href }) => {
    const body = href.startsWith('https://api.atlassian.com/ex/jira/c1/rest/api/3/')
      ? { issues: [{ key: 'PROJ-1', fields: {} }] }
      : answers[href];
    return Object.defineProperty(Response.json(body ?? {}, { status: body ? 200 : 401 }), 'url', { value: href });
  });
  const tracker = await openTracker({ site: 'https://acme.atlassian.net', path: 'PROJ' }, loadSettings(undefined));
  expect(await tracker.openIssues('ready')).toMatchObject([{ url: 'https://acme.atlassian.net/browse/PROJ-1' }]);
});

test('the forge is found from a remote, however it is written', async () => {
  const project = createProject({}, { commit: false });
  useEnv({ GITLAB_HOST: 'corp.test/lab' }, project.home);
  const github = { site: 'https://github.com', path: 'acme/shop' };
  const gitlab = { site: 'https://corp.test/lab', path: 'acme/web/shop' };
  const remotes = [
    ['git@github.com:acme/shop.git', github],
    ['https://me:secret@GitHub.com/acme/shop/', github],
    ['ssh://git@ssh.github.com:443/acme/shop.git', github],
    ['gh:acme/shop', github],
    ['https://corp.test/lab/acme/web/shop.git', gitlab],
    ['ssh://git@corp.test:2222/acme/web/shop.git', gitlab],
    ['https://github.com.evil.test/acme/shop', undefined],
    ['https://github.com/acme/%2e%2e%2fshop', undefined],
    ['../shop.git', undefined],
  ];
  project.git('config', 'url.https://github.com/.insteadOf', 'gh:');
  remotes.forEach(([address], index) => project.git('remote', 'add', `r${index}`, address));
  expect((await remotesOf(project.repo)).map((remote) => remote.project)).toEqual(remotes.map(([, found]) => found));
});
