import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { promptFor } from '../../src/editor/briefings.ts';
import { spendOf, totalSpend } from '../../src/engine/spend.ts';
import { modJobs } from '../../src/mcp/mod-jobs.ts';

test.each([
  ['its dollars', [0.25, 0], 0.25],
  ['a fixed sum, where the editor has prices only for other models', [0, 0], 0.5],
])('an agent counts against the cap with %s', async (_, [first, last], expected) => {
  const used = [];
  const delegation = { id: '0a1b2c3d', taken: true, onUsage: (usage) => used.push(usage), release() {} };
  const jobs = modJobs();
  jobs.handOver({ delegations: [delegation], events: new EventEmitter() });
  const report = (usd, hasEnded) =>
    jobs.onReport({
      job: 0,
      agents: [{ prompt: promptFor(delegation.id), usd, hasEnded }],
      rest: { model: 'a', usd: 1 },
    });
  await report(first, false);
  await report(last, true);
  expect(spendOf(totalSpend(used))).toBe(expected);
});
