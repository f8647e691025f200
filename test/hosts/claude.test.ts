import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { conformance } from './conformance.ts';
import { inTurns, openRig } from './rig.ts';

conformance('claude');

test('ends the recovery from max_tokens when the cut-off reply has passed the cap', async () => {
  const cutOff = { text: 'And so on', stopReason: 'max_tokens', usage: { output: 128_000 } };
  const rig = await openRig('claude', inTurns(cutOff, { hang: true }));
  onTestFinished(() => rig.close());
  const spent = () => rig.usage.reduce((sum, { costUsd }) => sum + costUsd, 0);
  expect(await rig.call({ withinBudget: () => spent() < 1 })).toEqual({ status: 'capped' });
  expect(rig.usage).toHaveLength(1);
});

test('is not shown what a command has written into a file that it knows', async () => {
  const run = { tools: [{ name: 'run', input: {} }] };
  const rig = await openRig('claude', ({ turn }) => {
    if (turn === 1) rig.corrections.push('Use tabs.');
    return inTurns({ tools: [{ name: 'read', input: { path: 'README.md' } }] }, run, run, {
      result: { summary: 'Done.' },
    })({ turn });
  });
  onTestFinished(() => rig.close());
  async function call() {
    for (const path of ['README.md', 'src/a.js']) appendFileSync(join(rig.cwd, path), rig.read('.env'));
    return 'Ran.';
  }
  const tools = [{ name: 'run', description: 'Runs.', input: z.object({}), call }];
  expect(await rig.call({ tools, handedOver: ['src/a.js'] })).toMatchObject({ status: 'result' });
  expect(rig.requests.at(-1).text).toContain('Use tabs.');
  expect(JSON.stringify(rig.requests.at(-1).body)).not.toContain('hunter2');
});

test.each([
  ['edits and a command that succeed', 'a = 1', 0, 1],
  ['an edit that fails', 'no such text', 0, 2],
  ['a command that fails', 'a = 1', 1, 2],
])('takes a result in the same reply as %s only if all went well', async (_, from, exitCode, requests) => {
  const result = { summary: 'Done.' };
  const uses = [
    { name: 'edit', input: { path: 'src/a.js', from, to: 'a = 2' } },
    { name: 'run', input: {} },
  ];
  const rig = await openRig('claude', inTurns({ tools: uses, result }, { result }));
  onTestFinished(() => rig.close());
  async function call(_input, onFailure) {
    await sleep(50);
    if (exitCode !== 0) onFailure();
    return 'Ran.';
  }
  const tools = [{ name: 'run', description: 'Runs.', input: z.object({}), call }];
  expect(await rig.call({ tools })).toEqual({ status: 'result', value: result });
  expect(rig.requests).toHaveLength(requests);
});

test('shows no dollars for a model whose price it does not know', async () => {
  const rig = await openRig('claude', inTurns({ result: { summary: 'Done.' } }));
  onTestFinished(() => rig.close());
  await rig.call({ route: { model: 'claude-unheard-of-9' } });
  expect(rig.usage).toEqual([expect.objectContaining({ model: 'claude-unheard-of-9', costUsd: undefined })]);
  expect(rig.usage[0].input).toBeGreaterThan(0);
});

test('counts a reply of nothing but pings as silence', async () => {
  const server = createServer((_, response) => {
    const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send({ type: 'message_start', message: { id: 'msg_1', role: 'assistant', content: [], usage: {} } });
    const pings = setInterval(send, 100, { type: 'ping' });
    response.on('close', () => clearInterval(pings));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = () => ({ KAIROS_SCRIPTED_MODEL: `http://127.0.0.1:${server.address().port}` });
  const rig = await openRig('claude', inTurns(), { config: 'silence-limit: 3\n', env });
  onTestFinished(() => rig.close());
  expect(await rig.call()).toMatchObject({ status: 'no-result', reason: expect.stringContaining('silence-limit') });
});

test('keeps the blanks at the ends of the lines that an agent writes', async () => {
  const tools = [
    { name: 'edit', input: { path: 'src/a.js', from: '1;', to: '`a  \nb`;' } },
    { name: 'write', input: { path: 'src/b.snap', content: 'one \t\ntwo\n' } },
  ];
  const rig = await openRig('claude', inTurns({ tools, result: { summary: 'Done.' } }));
  onTestFinished(() => rig.close());
  await rig.call();
  expect(['src/a.js', 'src/b.snap'].map(rig.read)).toEqual(['export const a = `a  \nb`;\n', 'one \t\ntwo\n']);
});
