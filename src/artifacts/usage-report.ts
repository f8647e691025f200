import { groupBy } from '../lib/group-by.ts';
import type { RunUsage } from './saved-usage.ts';
import { type CallUsage, gotReply, sumUsage, type UsageTotal } from './usage.ts';

export interface UsageReport {
  total: UsageTotal;
  byRole: Record<string, UsageTotal>;
  byModel: Record<string, UsageTotal>;
  byRun: Record<string, UsageTotal>;
  reviewers: RunUsage['reviewers'];
}

const totals = (groups: [string, CallUsage[]][]) =>
  Object.fromEntries(groups.flatMap(([name, calls]) => (calls.length > 0 ? [[name, sumUsage(calls)]] : [])));

export function usageReport(runs: Map<string, RunUsage>): UsageReport {
  const calls = [...runs.values()].flatMap((run) => run.calls);
  const reviewers: RunUsage['reviewers'] = {};
  for (const [role, counts] of [...runs.values()].flatMap((run) => Object.entries(run.reviewers))) {
    const sum = (reviewers[role] ??= { calls: 0, found: 0, fixed: 0 });
    for (const name of ['calls', 'found', 'fixed'] as const) sum[name] += counts[name];
  }
  return {
    total: sumUsage(calls),
    byRole: totals([...groupBy(calls, ({ role }) => role)]),
    byModel: totals([...groupBy(calls.filter(gotReply), ({ model }) => model)]),
    byRun: totals([...runs].map(([id, run]) => [id, run.calls])),
    reviewers,
  };
}
