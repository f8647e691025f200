import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { listOpenIssues } from '../../src/trackers/issues.ts';
import { openTracker } from '../../src/trackers/services/index.ts';
import { createProject } from '../support/project.ts';
import { createScriptedProject, IMPACT, result, SAMPLE, until } from '../support/run.ts';
import { startGitea } from './gitea.ts';
import { useEnv } from './rig.ts';
import { approveUntil, asColleague, SECTION, TASKS } from './runs.ts';

const REPO = 'repos/dev/shop';
let gitea;
beforeAll(async () => {
  gitea = await startGitea('dev', 'mia', 'bystander');
});
afterAll(() => gitea?.close());

async function all(path) {
  const items = [];
  for (let page = 1, before = -1; items.length > before; page++) {
    before = items.length;
    items.push(...(await gitea.call('dev', 'GET', `${REPO}/${path}?page=${page}`)));
  }
  return items;
}

async function lineComments(number) {
  const lists = (await all(`pulls/${number}/reviews`)).map(({ id }) =>
    gitea.call('dev', 'GET', `${REPO}/pulls/${number}/reviews/${id}/comments`),
  );
  return (await Promise.all(lists)).flat();
}

test('from an issue to comments, a pull request, a revision and a review', async () => {
  const { call, origin, tokens } = gitea;
  const env = { GITEA_HOST: origin, GITEA_TOKEN: tokens.dev };
  const finding = { file: 'src/math.js', line: 2, impact: 'low', description: 'Takes Array<string> too', fix: 'Check' };
  let findings = [];
  const project = await createScriptedProject(
    {
      ...TASKS,
      impact: result({ ...IMPACT, summary: 'Ask @bystander about Array<string>.' }),
      fix: [...TASKS.fix.slice(0, 2), result({ summary: 'Document add. Fixes #2, thanks @bystander' })],
      review: () => result({ summary: 'Read.', findings }),
    },
    SAMPLE,
    { env },
  );
  await call('dev', 'POST', 'user/repos', { name: 'shop', private: true, default_branch: 'main' });
  for (const user of ['mia', 'bystander'])
    await call('dev', 'PUT', `${REPO}/collaborators/${user}`, { permission: 'write' });
  await call('bystander', 'DELETE', `${REPO}/subscription`);
  project.git('remote', 'add', 'origin', gitea.remote('dev', 'dev/shop'));
  project.git('push', '-qu', 'origin', 'main');
  const { id: large } = await call('dev', 'POST', `${REPO}/labels`, { name: 'size:L', color: '#000000' });
  await call('mia', 'POST', `${REPO}/issues`, { title: 'Fix add', body: SECTION, labels: [large] });
  for (const title of ['Two', 'Three', 'Four']) await call('mia', 'POST', `${REPO}/issues`, { title, labels: [large] });
  const upload = new FormData();
  upload.set('attachment', new Blob(['at add (math.js:1)']), 'trace.txt');
  await call('mia', 'POST', `${REPO}/issues/1/assets`, upload);

  const first = await project.json('run', `${origin}/dev/shop/issues/1`, '--post');
  expect(first).toMatchObject({ id: 'issue-1_fix-add', gates: [{ id: 'review' }] });
  const run = await approveUntil(project, first);
  expect(JSON.stringify(project.model.requests[0])).toContain('at add (math.js:1)');
  expect((await call('dev', 'GET', `${REPO}/issues/1`)).labels).toMatchObject([{ name: 'size:XS' }]);

  expect(await project.json('pr')).toMatchObject({ created: true, url: `${origin}/dev/shop/pulls/5` });
  expect(await project.json('pr')).toMatchObject({ created: false, number: 5 });
  expect(await call('dev', 'GET', `${REPO}/pulls/5`)).toMatchObject({
    draft: true,
    head: { sha: run.head },
    body: expect.stringContaining('adds two numbers'),
  });

  const theirs = asColleague(project, gitea.remote('mia', 'dev/shop'), run.branch, { 'NOTES.md': 'Mine\n' });
  await until(async () => (await call('dev', 'GET', `${REPO}/pulls/5`)).head.sha === theirs);
  await call('mia', 'POST', `${REPO}/pulls/5/reviews`, {
    event: 'COMMENT',
    comments: [{ path: 'src/math.js', new_position: 1, body: 'Document this' }],
  });
  await call('mia', 'POST', `${REPO}/statuses/${theirs}`, {
    state: 'failure',
    context: 'docs',
    description: 'add has no doc comment',
  });
  const revising = await project.json('revise');
  expect(revising.gates[0].rows).toMatchObject([
    { description: expect.stringContaining('no doc comment') },
    { description: 'mia: Document this', line: 1 },
  ]);
  const { head } = await approveUntil(project, revising);
  expect(project.git('merge-base', theirs, `origin/${run.branch}`)).toBe(theirs);
  expect((await lineComments(5))[1]).toMatchObject({
    path: 'src/math.js',
    body: expect.stringContaining(`Revised in ${head.slice(0, 12)}`),
  });
  await until(() => project.git('ls-remote', 'origin', 'refs/pull/5/head').startsWith(head));
  expect((await project.json('revise')).outcome.lines[0]).toBe('Nothing was changed.');

  const comments = await call('dev', 'GET', `${REPO}/issues/1/comments`);
  expect(comments.map(({ body }) => body.split('\n')[0])).toEqual([
    '## Impact assessment',
    '## Implementation',
    '## Code review',
  ]);
  const rendered = await fetch(`${origin}/api/v1/markdown/raw`, {
    method: 'POST',
    body: comments[0].body,
    headers: { authorization: `token ${tokens.dev}` },
  });
  expect(await rendered.text()).toContain('Array&lt;string&gt;');

  findings = [finding];
  await project.json('review', `${origin}/dev/shop/pulls/5`, '--post', 'all');
  expect((await lineComments(5))[2]).toMatchObject({ position: 2, body: expect.stringContaining('`Array<string>`') });

  // A real mention, written last, is the first that reaches the bystander.
  await call('mia', 'POST', `${REPO}/issues/4/comments`, { body: '@bystander' });
  const notified = await until(async () => {
    const notifications = await call('bystander', 'GET', 'notifications');
    return notifications.some(({ subject }) => subject.title === 'Four') && notifications;
  });
  expect(notified).toHaveLength(1);

  useEnv(env, project.home);
  const open = (label) => listOpenIssues(project.repo, loadSettings(project.repo), label);
  expect((await open('size:L')).map(({ reference }) => reference)).toEqual(['#2', '#3', '#4']);
  expect(await open('no such label')).toEqual([]);
});

test("in an organisation's repo, only those who can push are trusted", async () => {
  const { call, origin, tokens } = gitea;
  await call('dev', 'POST', 'orgs', { username: 'acme' });
  await call('dev', 'POST', 'orgs/acme/repos', { name: 'shop', auto_init: true });
  const teams = { mia: ['write', 'read'], bystander: ['read', 'write'] };
  for (const [user, [code, rest]] of Object.entries(teams)) {
    const units_map = { 'repo.code': code, 'repo.issues': rest, 'repo.pulls': rest };
    const { id } = await call('dev', 'POST', 'orgs/acme/teams', { name: user, permission: 'read', units_map });
    await call('dev', 'PUT', `teams/${id}/members/${user}`);
    await call('dev', 'PUT', `teams/${id}/repos/acme/shop`);
  }
  await call('dev', 'POST', 'user/repos', { name: 'own' });
  await call('dev', 'PUT', 'repos/dev/own/collaborators/mia', { permission: 'write' });
  await call('dev', 'PUT', 'repos/dev/own/collaborators/bystander', { permission: 'read' });
  for (const path of ['acme/shop', 'dev/own'])
    for (const user of ['dev', 'mia', 'bystander']) await call(user, 'POST', `repos/${path}/issues`, { title: user });

  const { repo, home } = createProject({});
  async function trustedFor(user, path) {
    useEnv({ GITEA_HOST: origin, GITEA_TOKEN: tokens[user] }, home);
    const tracker = await openTracker({ site: origin, path }, loadSettings(repo));
    const issues = await Promise.all(['1', '2', '3'].map((key) => tracker.readIssue(key)));
    return issues.filter(({ canPush }) => canPush).map(({ title }) => title);
  }
  expect(await trustedFor('dev', 'acme/shop')).toEqual(['dev', 'mia']);
  // Someone who is no admin sees only their own teams.
  expect(await trustedFor('mia', 'acme/shop')).toEqual(['mia']);
  expect(await trustedFor('mia', 'dev/own')).toEqual(['dev', 'mia']);
});
