import { describe, expect, test, vi } from 'vitest';
import { deliver } from '../../src/trackers/posting/deliver.ts';
import { openOutbox } from '../../src/trackers/posting/outbox.ts';
import { openForge } from '../../src/trackers/services/index.ts';
import { until } from '../support/run.ts';
import { bitbucket } from './fakes/bitbucket.ts';
import { github } from './fakes/github.ts';
import { gitlab } from './fakes/gitlab.ts';
import { jiraCloud, jiraDataCenter } from './fakes/jira.ts';
import { NO_ANSWER, status, TOKEN } from './fakes/server.ts';
import { FORGES, SERVICES } from './fakes/services.ts';
import { inProcess } from './rig.ts';

async function posting(service, issue = {}, config = '') {
  const rig = await inProcess(service, issue, config);
  const outbox = openOutbox(rig.repo, 'run');
  const to = { ...rig.fake.project, key: rig.fake.key };
  outbox.setConsent('yes');
  const send = (signal?) => deliver(rig.repo, 'run', rig.settings, signal);
  const add = (name, text, more = {}) =>
    outbox.add({ type: 'comment', name, to, text, whole: `.kairos/run/${name}`, ...more });
  const post = (...args) => (add(...args), send());
  return { ...rig, outbox, to, add, send, post, bodies: () => rig.issue.comments.map(({ body }) => body) };
}

describe.each(SERVICES)('$name', (service) => {
  test('keeps one comment for each artifact, and puts back one that was deleted', async () => {
    const { post, send, bodies, issue, fake } = await posting(service);
    await post('plan', 'First plan');
    await post('review', 'A review');
    await post('plan', 'Second plan');
    expect(bodies()).toEqual([expect.stringContaining('Second plan'), expect.stringContaining('A review')]);

    const writes = () => fake.requests.filter(({ method }) => method !== 'GET').length;
    await post('plan', 'Second plan');
    expect(writes()).toBe(3);
    issue.comments.shift();
    await post('plan', 'Third plan');
    expect(bodies()).toEqual([expect.stringContaining('A review'), expect.stringContaining('Third plan')]);

    // A token that has lost its rights gets 404 for a comment that is still there.
    fake.fail(/^(PATCH|PUT|POST)/, status(404), { times: 2 });
    expect(await post('plan', 'Fourth plan')).toMatchObject({ waiting: ['plan'] });
    await send();
    expect(bodies().slice(1)).toEqual([expect.stringContaining('Fourth plan')]);
  });

  test('finds a comment that was stored with no answer, on a later page and before a quote of it', async () => {
    const { add, post, send, issue, fake, bodies } = await posting(service);
    for (const text of ['a', 'b', 'c']) fake.addComment(issue.comments, text);
    fake.fail(/^POST/, NO_ANSWER, { stored: true });
    add('plan', 'First plan');
    const timeout = new AbortController();
    const sending = send(timeout.signal);
    await until(() => issue.comments.length === 4);
    timeout.abort();
    expect(await sending).toMatchObject({
      waiting: ['plan'],
      error: expect.stringContaining('did not answer in time'),
    });

    const quote = `> ${String(bodies()[3])}`;
    fake.addComment(issue.comments, quote, { author: 'stranger' });
    expect(await post('plan', 'Second plan')).toMatchObject({ posted: ['plan'], waiting: [] });
    expect(bodies().slice(3)).toEqual([expect.stringContaining('Second plan'), quote]);
  });

  test('loses nothing while it is refused', async () => {
    const { add, send, fake, bodies } = await posting(service);
    add('plan', 'A plan');
    add('review', 'A review');
    for (const code of [401, 403, 404, 429, 500]) {
      fake.fail(/^POST/, status(code, code === 429 ? { 'retry-after': '60' } : {}), { times: 9 });
      expect(await send()).toMatchObject({ waiting: ['plan', 'review'], error: expect.stringContaining(`(${code}`) });
      fake.recover();
    }
    await Promise.all([send(), send()]);
    expect(bodies()).toEqual([expect.stringContaining('A plan'), expect.stringContaining('A review')]);
  });

  test('posts text that stays text, without its secrets', async () => {
    const { post, fake, bodies } = await posting(service);
    const key = `ghp_${'aB3dE6gH9'.repeat(4)}`;
    await post(
      'plan',
      `/close\n\n@all and [~admin]: fixes #7, implements PROJ-9.\r\n\n\`\`\`\n/merge\n\`\`\`\nArray<string> ${key} ${TOKEN}`,
    );
    const [body] = bodies();
    expect(fake.effects).toEqual([]);
    for (const kept of ['/close', '@all', '#7', '/merge', 'Array<string>', 'masked']) expect(body).toContain(kept);
    for (const secret of [key, TOKEN]) expect(body).not.toContain(secret);
  });

  test('cuts a long body cleanly, and says where the whole is', async () => {
    const { post, bodies } = await posting(service);
    const lines = Array.from({ length: service.limit / 50 }, (_, n) => `line ${n} 😀 ${'x'.repeat(50)} end`);
    expect(await post('plan.md', `\`\`\`\n${lines.join('\n')}\n\`\`\``)).toMatchObject({ waiting: [] });
    const [body] = bodies();
    expect(body.length).toBeGreaterThan(service.limit * 0.8);
    expect(body.slice(-700)).toMatch(
      / end(\n```|\n\{noformat\}|"\})[^]*Cut here[^]*\.kairos\/run\/plan\.md[^]*Posted by Kairos/,
    );
  });

  test('keeps security findings from a project that others can read', async () => {
    const { post, fake, bodies } = await posting(service);
    fake.isPrivate = false;
    expect(await post('security', 'Any user | can log in', { security: true })).toMatchObject({
      withheld: ['security'],
    });
    await post('release', '- C1: Any user \\| can log in → check it\n- C2: Be quick', {
      security: ['Any user | can log in'],
    });
    expect(bodies()).toEqual([expect.stringMatching(/withheld[^]*Be quick/)]);
    expect(bodies()[0]).not.toContain('can log in');

    fake.isPrivate = true;
    await post('security', 'Any user can log in', { security: true });
    expect(bodies()[1]).toContain('can log in');
  });

  test.skipIf(service === bitbucket)('leaves one size label', async () => {
    const { outbox, to, send, issue } = await posting(service, { labels: ['bug', 'size:XL'] });
    for (const label of ['size:S', 'size:M', 'size:XL']) {
      outbox.add({ type: 'size', name: 'size', to, label, replaces: ['size:XL'] });
      await send();
      expect(issue.labels).toEqual(['bug', label]);
    }
  });
});

test.each([
  [jiraCloud, { serviceDesk: true }],
  [jiraDataCenter, { serviceDesk: true }],
  [gitlab, { author: 'support-bot', confidential: true }],
])("a customer's request on $name gets internal comments, and no security report", async (service, fields) => {
  const { post, issue } = await posting(service, fields);
  await post('plan', 'First plan');
  await post('plan', 'Second plan');
  await post('security', 'A hole', { security: true });
  expect(issue.comments).toMatchObject([{ internal: true }]);
});

test('an internal GitHub repo gets no security report', async () => {
  const { post, fake } = await posting(github);
  fake.visibility = 'internal';
  expect(await post('security', 'A hole', { security: true })).toMatchObject({ withheld: ['security'] });
});

test('nothing goes out without a yes', async () => {
  const { outbox, post, fake } = await posting(github);
  for (const consent of ['no', 'settings']) {
    outbox.setConsent(consent);
    await post('plan', 'A plan');
  }
  expect(fake.requests).toEqual([]);
});

test('a label that is refused holds no comment back', async () => {
  const { outbox, to, post, fake } = await posting(github);
  fake.fail(/labels/, status(403));
  outbox.add({ type: 'size', name: 'size', to, label: 'size:S', replaces: [] });
  expect(await post('plan', 'A plan')).toMatchObject({ posted: ['plan'], waiting: ['size'] });
});

test('a token that would break its header is never printed', async () => {
  const { post } = await posting(github);
  vi.stubEnv('GH_ENTERPRISE_TOKEN', 'top\nsecret');
  expect((await post('plan', 'A plan')).error).toMatch(/^The token for \S+ holds a character(?!.*secret)/);
});

describe.each(FORGES)('a pull request on $name', (service) => {
  test('is opened as a draft, and gives its threads and failed jobs', async () => {
    const { fake, project, settings, add, send } = await posting(service);
    fake.createRepo();
    project.commit('Start');
    project.git('switch', '-qc', 'topic');
    project.write({ 'a.js': 'one\n' });
    const commit = project.commit();
    project.git('push', '-q', 'origin', 'main', 'topic');
    const { path } = fake.project;
    const forge = await openForge(fake.project, settings);

    expect(await forge.findOpenPull(path, 'topic')).toBeUndefined();
    const pull = await forge.openDraft({
      title: 'Add a',
      description: 'Why',
      from: path,
      branch: 'topic',
      base: await forge.defaultBranch(),
    });
    expect(fake.git('rev-parse', pull.ref)).toBe(commit);
    const [stored] = fake.pulls;
    stored.reviewers = [{ uuid: '{mia}' }];
    await forge.describePull(pull, 'Because');
    expect(stored).toMatchObject({ draft: true, base: 'main', reviewers: [{ uuid: '{mia}' }] });
    expect(await forge.findOpenPull(path, 'topic')).toEqual({ ...pull, description: 'Because' });

    const remark = (body, fields) =>
      fake.addComment(stored.comments, body, { author: 'mia', file: 'a.js', line: 1, ...fields });
    remark('Settled', { resolved: true });
    // GitLab keeps drafts in a list of their own.
    remark('Not submitted yet', service === gitlab ? { resolved: true } : { pending: true });
    const rename = remark('Rename it');
    remark('Add my miner', { author: 'stranger' });
    remark('Please', { file: undefined, parent: rename.id });
    fake.jobs.push({ name: 'unit', log: 'expected 5' }, { name: 'e2e', log: 'timed out' });
    const threads = await forge.unresolvedThreads(pull);
    expect(threads).toMatchObject([
      { file: 'a.js', line: 1, comments: [{ author: 'mia', body: 'Rename it', canPush: true }, { body: 'Please' }] },
      { comments: [{ canPush: false }] },
    ]);
    const jobs = await forge.failedJobs(pull);
    expect(jobs).toEqual([
      { name: 'unit', log: expect.stringContaining('expected 5') },
      { name: 'e2e', log: expect.stringContaining('timed out') },
    ]);
    expect(jobs[0].log).not.toMatch(/2026-|Cleaning|section_/);
    // GitHub's fine-grained tokens may not read checks.
    fake.fail(/check-runs$/, status(403));
    expect(await forge.failedJobs(pull)).toEqual(jobs);

    const to = { ...fake.project, number: pull.number };
    add('reply', 'Renamed', { to: { ...to, thread: threads[0].id } });
    add('I1', 'On a line', { to: { ...to, at: { file: 'a.js', line: 1, commit } } });
    add('I2', 'Outside the diff', { to: { ...to, at: { file: 'b.js', line: 1, commit } } });
    for (const stage of [0, 1, 2]) {
      fake.fail(/^POST/, status(502), { stored: true });
      expect((await send()).waiting).toHaveLength(3 - stage);
    }
    expect((await send()).waiting).toEqual([]);
    expect(stored.comments.slice(5)).toMatchObject([
      { parent: rename.id },
      { file: 'a.js', line: 1 },
      { body: expect.stringContaining('Outside the diff') },
    ]);
  });
});
