import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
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
