import type { RunUsage } from './saved-usage.ts';
import { addTo, gotReply, sumUsage, type UsageTotal } from './usage.ts';

export interface UsageReport {
  total: UsageTotal;
  byRole: Record<string, UsageTotal>;
  byModel: Record<string, UsageTotal>;
  byRun: Record<string, UsageTotal>;
  reviewers: RunUsage['reviewers'];
}

export function usageReport(runs: Map<string, RunUsage>): UsageReport {
  const report: UsageReport = { total: sumUsage([]), byRole: {}, byModel: {}, byRun: {}, reviewers: {} };
  runs.forEach(({ calls, reviewers }, id) => {
    for (const call of calls) {
      addTo(report.total, call);
      addTo((report.byRun[id] ??= sumUsage([])), call);
      addTo((report.byRole[call.role] ??= sumUsage([])), call);
      if (gotReply(call)) addTo((report.byModel[call.model] ??= sumUsage([])), call);
    }
    for (const [role, counts] of Object.entries(reviewers)) {
      const sum = (report.reviewers[role] ??= { calls: 0, found: 0, fixed: 0 });
      sum.calls += counts.calls;
      sum.found += counts.found;
      sum.fixed += counts.fixed;
    }
  });
  return report;
}
