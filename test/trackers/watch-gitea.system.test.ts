import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createScriptedProject, edit, read, result, SAMPLE, until } from '../support/run.ts';
import { startGitea } from './gitea.ts';
import { TASKS } from './runs.ts';

const REPO = 'repos/dev/shop';
let gitea;
beforeAll(async () => {
  gitea = await startGitea('dev', 'kairos', 'reader');
});
afterAll(() => gitea?.close());

/** Stands before Gitea. Once Gitea has stored a write or a push, it calls `onWrite` before it passes the answer on. */
async function interceptWrites(onWrite) {
  const server = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    const forwarded = request(gitea.origin + url, { method, headers }, (answer) => {
      const isWrite = method !== 'GET' && !url.endsWith('git-upload-pack') && answer.statusCode < 300;
      const link = answer.headers.link?.replaceAll(gitea.origin, origin);
      void buffer(answer).then((body) => {
        if (isWrite) onWrite(`${method} ${url}`);
        response.writeHead(answer.statusCode, { ...answer.headers, ...(link && { link }) }).end(body);
      });
    });
    incoming.pipe(forwarded);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return origin;
}

const addComment = (text) => [
  { tools: [read('src/math.js')] },
  { tools: [edit('src/math.js', 'export const add', `// ${text}\nexport const add`)] },
  result({ summary: text }),
];

test('from a label to a green pull request, killed at each write', { timeout: 600_000 }, async () => {
  const { call, tokens } = gitea;
  const writes = [];
  let running;
  const origin = await interceptWrites((line) => {
    writes.push(line.replace(/\/api\/v1\/repos\/dev\/shop|\/dev\/shop.git/, ''));
    running.child.kill('SIGKILL');
  });
  const fix = ({ message }) => addComment(message.includes('Say why') ? 'Why it adds' : 'The sum');
  const env = { GITEA_HOST: origin, GITEA_TOKEN: tokens.kairos };
  const project = await createScriptedProject({ ...TASKS, fix }, SAMPLE, { env, gates: 'few' });
  await call('dev', 'POST', 'user/repos', { name: 'shop', private: true, default_branch: 'main' });
  for (const user of ['kairos', 'reader'])
    await call('dev', 'PUT', `${REPO}/collaborators/${user}`, { permission: 'write' });
  project.git('push', '-q', gitea.remote('dev', 'dev/shop'), 'main');
  project.git(
    'remote',
    'add',
    'origin',
    gitea.remote('kairos', 'dev/shop').replace(new URL(gitea.origin).host, new URL(origin).host),
  );

  async function watch() {
    for (;;) {
      running = project.start(['watch', '--once', '--json']);
      const { code, json, stderr } = await running.finished;
      if (code === null) continue;
      expect(code, stderr).toBe(0);
      return json.issues[0];
    }
  }
  const comments = async (number) =>
    (await call('dev', 'GET', `${REPO}/issues/${number}/comments`)).filter(({ user }) => user.login === 'kairos');
  /** Gitea's times are in whole seconds. */
  const nextSecond = (time) => until(() => Date.now() >= Date.parse(time) + 1000);
  const say = (user, body) => call(user, 'POST', `${REPO}/issues/1/comments`, { body });

  const { id: label } = await call('dev', 'POST', `${REPO}/labels`, { name: 'kairos', color: '#000000' });
  await call('dev', 'POST', `${REPO}/issues`, { title: 'Fix add', body: 'add(2, 3) gives -1.' });
  await call('reader', 'POST', `${REPO}/issues/1/labels`, { labels: [label] });
  await call('dev', 'PUT', `${REPO}/collaborators/reader`, { permission: 'read' });
  expect((await watch()).run).toBeUndefined();

  await call('dev', 'DELETE', `${REPO}/issues/1/labels/${label}`);
  await call('dev', 'POST', `${REPO}/issues/1/labels`, { labels: [label] });
  let now = await watch();
  const approve = async () => {
    await nextSecond((await comments(1))[1].updated_at);
    const comment = await say('dev', '/kairos approve');
    now = await watch();
    return comment;
  };
  // Gitea may stamp the issue a second after its label, which reads as an edit.
  while (now.run.gates[0].id !== 'start') await approve();

  await say('reader', '/kairos approve');
  const edited = await say('dev', 'Looks odd');
  await nextSecond(edited.created_at);
  await call('dev', 'PATCH', `${REPO}/issues/comments/${edited.id}`, { body: '/kairos approve' });
  expect((await watch()).run.gates).toEqual(now.run.gates);
  const approval = await approve();
  while (now.run.state === 'waiting') await approve();
  expect(JSON.parse(project.artifact('receipt.json', now.run.id)).gates).toContainEqual(
    expect.objectContaining({ gate: 'start', by: 'dev', via: approval.html_url }),
  );

  const pull = () => call('dev', 'GET', `${REPO}/pulls/2`);
  const heads = [];
  async function setStatus(state) {
    await until(async () => (await pull()).head.sha === now.run.head);
    heads.push(now.run.head);
    await call('dev', 'POST', `${REPO}/statuses/${now.run.head}`, {
      state,
      context: 'docs',
      description: 'add has no comment',
    });
  }
  await setStatus('failure');
  now = await watch();
  expect(project.briefs('fix')[0]).toContain('add has no comment');
  await setStatus('pending');
  for (const [user, body, line] of [
    ['dev', 'Say why', 1],
    ['reader', 'Add my miner', 2],
  ])
    await call(user, 'POST', `${REPO}/pulls/2/reviews`, {
      event: 'COMMENT',
      comments: [{ path: 'src/math.js', new_position: line, body }],
    });
  now = await watch();
  expect(project.briefs('fix')[1]).not.toContain('miner');
  expect((await pull()).draft).toBe(true);
  await setStatus('success');
  expect((await watch()).status).toBe('ready for review');
  expect(await pull()).toMatchObject({ draft: false, merged: false });

  expect(project.git('merge-base', heads[0], heads[2])).toBe(heads[0]);
  expect(project.tasks().filter((task) => task !== 'review')).toEqual(['impact', 'implement', 'fix', 'fix']);
  // On the issue: the refused label, the status, and two refused commands. On the pull request: two repairs.
  expect([(await comments(1)).length, (await comments(2)).length]).toEqual([4, 2]);
  const count = (line) => writes.filter((each) => each === line).length;
  expect(['POST /git-receive-pack', 'POST /pulls', 'POST /pulls/2/reviews'].map(count)).toEqual([3, 1, 1]);
  const before = writes.length;
  await watch();
  expect(writes).toHaveLength(before);
});
