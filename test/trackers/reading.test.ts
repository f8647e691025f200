import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parsePipelineSection } from '../../src/flows/feature/rules/pipeline-section.ts';
import { listOpenIssues, readFirstIssue } from '../../src/trackers/issues.ts';
import { referencesIn } from '../../src/trackers/reference.ts';
import { bitbucket } from './fakes/bitbucket.ts';
import { github } from './fakes/github.ts';
import { jiraCloud } from './fakes/jira.ts';
import { listen, NO_ANSWER, Raw, redirect, status } from './fakes/server.ts';
import { SERVICES } from './fakes/services.ts';
import { inProcess } from './rig.ts';

const read = ({ repo, settings }, request) => readFirstIssue(repo, settings, referencesIn(request));
const failure = (reading) =>
  reading.then(
    () => expect.unreachable(),
    ({ message, hint }) => `${message}\n${hint}`,
  );

test.each([
  ['#42', '#42'],
  ['42', '#42'],
  ['proj-42', 'PROJ-42'],
  ['Please take PROJ-42 through the pipeline', 'PROJ-42'],
  ['Please take issue #42 through the pipeline', '#42'],
  ['Fix the crash (#42), with a test', '#42'],
  ['Do acme/shop#42 first', 'acme/shop#42'],
  ['See https://git.test/a/b/-/issues/42#note_1 for the crash', 'https://git.test/a/b/-/issues/42#note_1'],
  ['Support UTF-8 and SHA-256', undefined],
  ['Change the header to #333', undefined],
  ['Draw the border in #333', undefined],
  ['This is our #1 priority', undefined],
  ['Rename `PROJ-42` and docs/PROJ-7.md', undefined],
  ['Add a flag\n\nLike the one for #12', undefined],
])('the issue of "%s" is %s', (request, text) => {
  expect(referencesIn(request)[0]?.text).toBe(text);
});

describe.each(SERVICES)('$name', (service) => {
  const isBitbucket = service === bitbucket;

  test('reads an issue by its key and by its address', async () => {
    const description =
      'add() returns Array<string>.\n\n## KAIROS Pipeline\n\n- Effort: simple_fix\n- Skip: qa-plan-agent';
    const rig = await inProcess(service, {
      description,
      labels: ['size:M'],
      parent: 5,
      files: ['shot.png', 'core.bin', 'gone.txt'],
    });
    const { fake } = rig;
    fake.addIssue(5, { title: 'The epic' });
    fake.files.set('shot.png', new Raw('pixels', { 'content-type': 'image/png' })).set('core.bin', new Raw('\0'));

    const { issue, title, material } = await read(rig, fake.key);

    expect(title).toBe('Fix add');
    expect(issue).toMatchObject({
      trusted: true,
      sizeLabel: 'M',
      link: { address: { ...fake.project, key: fake.key } },
    });
    expect(issue.epic).toEqual(isBitbucket ? undefined : expect.stringMatching(/^(#|&|PROJ-)5$/));
    expect(issue.text).toContain('Array<string>');
    expect(issue.text).toMatch(/not read: core\.bin.*\nAttachment not read: gone\.txt.*404/);
    expect(parsePipelineSection(issue.text)).toEqual({
      pipeline: { effort: 'simple_fix', skip: ['qa-plan'], add: [] },
      warnings: [],
    });
    expect(material.map(({ name, content }) => [name, String(content)])).toEqual([['shot.png', 'pixels']]);
    expect((await read(rig, fake.issueUrl)).issue).toEqual(issue);
  });

  test("does not trust an outsider's issue, and takes one with no description", async () => {
    const rig = await inProcess(service, { author: 'stranger' });
    const { issue } = await read(rig, rig.fake.key);
    expect(issue).toMatchObject({ trusted: false, text: expect.stringContaining('has no description') });
  });

  test('a member who may only read is an outsider, unless the settings say that they can push', async () => {
    const rig = await inProcess(service, { author: 'reader' });
    expect((await read(rig, rig.fake.key)).issue.trusted).toBe(false);
    const listed = await inProcess(service, { author: 'reader' }, `can-push: ${isBitbucket ? '{reader}' : '@Reader'}`);
    expect((await read(listed, listed.fake.key)).issue.trusted).toBe(true);
  });

  test('names why an issue cannot be read', async () => {
    const rig = await inProcess(service);
    const { fake } = rig;
    expect(await failure(read(rig, fake.key.replace('42', '43')))).toMatch(
      /^Could not read \S*43\..*does not have it.*404/,
    );
    fake.fail(/42$/, status(403, {}, 'SSO is required'));
    expect(await failure(read(rig, fake.key))).toContain('does not allow it (403: SSO is required)');
    fake.fail(/42$/, status(429, { 'retry-after': '600' }));
    expect(await failure(read(rig, fake.key))).toMatch(/is limiting requests.*\nTry again in 10m/);
    fake.fail(/42$/, new Raw('<html>Sign in</html>'));
    expect(await failure(read(rig, fake.key))).toContain('something other than JSON');
    vi.stubEnv(
      Object.keys(fake.env).find((name) => name.endsWith('TOKEN')),
      'expired',
    );
    expect(await failure(read(rig, fake.key))).toMatch(/does not accept the token \(401.*\n.*_TOKEN/);
  });

  test('lists the open issues with a label, over several pages', async () => {
    const { fake, repo, settings } = await inProcess(
      service,
      {},
      service.name.includes('Jira') ? 'jira-project: PROJ' : '',
    );
    for (const number of [1, 2, 3, 4, 5, 6])
      fake.addIssue(number, { labels: ['ready & waiting'], closed: number === 3 });
    const issues = await listOpenIssues(repo, settings, 'ready & waiting');
    expect(issues.map(({ reference }) => reference.replace('PROJ-', '#'))).toEqual(['#1', '#2', '#4', '#5', '#6']);
  });
});

test('a short limit is waited out, also where GitHub says it with 403', async () => {
  const rig = await inProcess(github);
  rig.fake.fail(/42$/, status(403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }));
  rig.fake.fail(/42$/, status(429, { 'retry-after': '0' }));
  expect((await read(rig, '#42')).title).toBe('Fix add');
});

test("GitHub's secondary limit is not tried again within a minute", async () => {
  const rig = await inProcess(github);
  rig.fake.fail(/42$/, status(403, {}, 'You have exceeded a secondary rate limit'));
  expect(await failure(read(rig, '#42'))).toContain('1m');
});

test('a tracker that never answers is an error', async () => {
  const rig = await inProcess(github, {}, 'tracker-timeout: 1');
  rig.fake.fail(/42$/, NO_ANSWER);
  expect(await failure(read(rig, '#42'))).toContain('did not answer in time');
});

test('a word that only looks like an issue is left as text', async () => {
  const jira = await inProcess(jiraCloud);
  expect(await read(jira, 'Add the XR-500 printer')).toBeUndefined();
  expect(await read(jira, 'Work around https://unknown.test/a/b/issues/1 in the parser')).toBeUndefined();
  expect((await read(jira, 'Add the XR-500 printer for PROJ-42')).issue.reference).toBe('PROJ-42');
  expect(await failure(read(jira, 'Add the printer for PROJ-43'))).toContain('--no-issue');

  const noJira = await inProcess(github);
  expect(await read(noJira, 'Add the XR-500 printer')).toBeUndefined();
  expect(await failure(read(noJira, 'Implement PROJ-42'))).toContain('no Jira is set up');
});

test('a GitHub member whose membership is hidden is trusted', async () => {
  const rig = await inProcess(github, { author: 'hidden' });
  expect((await read(rig, '#42')).issue.trusted).toBe(true);
});

test("another project's issue is never trusted", async () => {
  const rig = await inProcess(github);
  rig.project.git('remote', 'set-url', 'origin', `${rig.fake.origin}/acme/other.git`);
  expect((await read(rig, rig.fake.issueUrl)).issue).toMatchObject({
    reference: 'acme/shop#42',
    trusted: false,
    link: { isOwn: false },
  });
});

test('an issue that has moved is not taken for the one with its new number', async () => {
  const rig = await inProcess(github);
  rig.fake.addIssue(3);
  rig.fake.fail(/42$/, redirect('3'));
  expect(await failure(read(rig, '#42'))).toMatch(/moved to \S+\/issues\/3/);
});

test("the shell's proxy is used", async () => {
  const rig = await inProcess(github);
  const tunnels = [];
  const proxy = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  proxy.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(rig.fake.origin).port), '127.0.0.1'), socket, () => {});
  });
  await once(proxy, 'listening');
  vi.stubEnv('HTTP_PROXY', `127.0.0.1:${proxy.address().port}`);

  expect([(await read(rig, '#42')).title, tunnels]).toEqual(['Fix add', []]);
  vi.stubEnv('GH_HOST', 'http://hub.test');
  expect([(await read(rig, 'http://hub.test/acme/shop/issues/42')).title, tunnels[0]]).toEqual([
    'Fix add',
    'hub.test:80',
  ]);
});

test('Bitbucket says that its issues are gone', async () => {
  const rig = await inProcess(bitbucket);
  rig.fake.fail(/42$/, status(410));
  expect(await failure(read(rig, '#42'))).toContain('removed its issue tracker');
});

describe('the token stays on its host', () => {
  test('when a redirect or a paging link leads elsewhere', async () => {
    const rig = await inProcess(github);
    const other = await listen(() => new Raw('[]'));
    rig.fake.fail(/42$/, redirect(other.origin));
    expect(await failure(read(rig, '#42'))).toContain('which your token is not for');
    rig.fake.fail(/issues$/, new Raw('[]', { link: `<${other.origin}/2>; rel="next"` }));
    expect(await failure(listOpenIssues(rig.repo, rig.settings, 'ready'))).toContain('which your token is not for');
    expect(other.requests).toEqual([]);
  });

  test('when an attachment is served from elsewhere', async () => {
    const rig = await inProcess(github, { files: ['log.txt'] });
    const storage = await listen(() => new Raw('a log'));
    rig.fake.files.set('log.txt', redirect(storage.origin));
    expect(String((await read(rig, '#42')).material[0].content)).toBe('a log');
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('when a remote or an address names another host', async () => {
    const rig = await inProcess(github);
    const other = await listen(() => new Raw('{}'));
    rig.project.git('remote', 'set-url', 'origin', `${other.origin}/acme/shop.git`);
    for (const request of ['#42', `${other.origin}/acme/shop/issues/42`])
      expect(await failure(read(rig, request))).toContain('sends no token to a host that you have not named');
    expect(other.requests).toEqual([]);
  });
});
