import { REVIEWER_ROLES, type ReviewResult } from '../contracts/review.ts';
import { foldEvents, lastResult } from '../engine/record.ts';
import type { Store } from '../engine/store.ts';
import type { Report } from './report.ts';
import { callsIn, type CallUsage, gotReply, sumUsage, type UsageTotal } from './usage.ts';

export interface UsageReport {
  total: UsageTotal;
  byRole: Record<string, UsageTotal>;
  byModel: Record<string, UsageTotal>;
  byRun: Record<string, UsageTotal>;
  /** Each reviewer's cost, and how many of its findings were fixed. */
  reviewers: Record<string, { calls: number; found: number; fixed: number }>;
}

function addTo(groups: Record<string, UsageTotal>, name: string, call: CallUsage): void {
  groups[name] = sumUsage([...(groups[name] ? [groups[name]] : []), call]);
}

/** Reads one journal at a time, so that memory does not grow with the number of runs. */
export async function usageReport(store: Store, ids: string[]): Promise<UsageReport> {
  const report: UsageReport = { total: sumUsage([]), byRole: {}, byModel: {}, byRun: {}, reviewers: {} };
  for (const id of ids) {
    const events = await store.events(id);
    const record = foldEvents(id, events);
    const calls = callsIn(events);
    for (const call of calls) {
      addTo(report.byRole, call.role, call);
      if (gotReply(call)) addTo(report.byModel, call.model, call);
      addTo(report.byRun, id, call);
    }
    for (const reviewer of REVIEWER_ROLES) {
      const steps = calls.flatMap(({ role, step }) => (role === reviewer ? step : []));
      if (steps.length === 0) continue;
      const results = [...record.earlierResults, ...record.results].filter(({ step }) => steps.includes(step));
      const tally = (report.reviewers[reviewer] ??= { calls: 0, found: 0, fixed: 0 });
      tally.calls += steps.length;
      tally.found += results.flatMap(
        ({ result }) => (result as { result?: ReviewResult }).result?.findings ?? [],
      ).length;
      tally.fixed += lastResult<Report>(record, ['report'])?.fixedBy?.[reviewer] ?? 0;
    }
  }
  return { ...report, total: sumUsage(Object.values(report.byRun)) };
}
