import { expect, onTestFinished, test } from 'vitest';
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
