import { usageOfRuns } from '../artifacts/saved-usage.ts';
import { usageReport } from '../artifacts/usage-report.ts';
import { USAGE_COLUMNS, usageCells, type UsageTotal } from '../artifacts/usage.ts';
import { listSome } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { bold, columns, plain } from '../lib/style.ts';
import { openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';

const MOST_RUNS_SHOWN = 20;

function usageTable(title: string, groups: Record<string, UsageTotal>): string {
  const cached = ({ input, cacheWrite, cacheRead }: UsageTotal) =>
    `${Math.round((100 * cacheRead) / (input + cacheWrite + cacheRead || 1))}%`;
  const rows = Object.entries(groups).map(([name, total]) => [
    plain(name),
    String(total.calls),
    ...usageCells(total),
    cached(total),
  ]);
  return columns([[title, 'Calls', ...USAGE_COLUMNS, 'Cached'].map(bold), ...rows]);
}

export async function usage(repo: Repo, name?: string): Promise<Output> {
  const store = openSyncedStore(repo);
  const ids = name === undefined ? store.ids() : [(await store.find(name)).id];
  const runs = await usageOfRuns(repo, ids);
  const unreadable = ids.filter((id) => !runs.has(id));
  // Reading the journal again gives the error that names the damage.
  if (name !== undefined && unreadable[0]) await store.record(unreadable[0]);
  const report = usageReport(runs);
  const reviewers = Object.entries(report.reviewers).map(([role, { calls, found, fixed }]) =>
    [role, calls, found, fixed].map(String),
  );
  const tables = [
    usageTable('Role', report.byRole),
    usageTable('Model', report.byModel),
    usageTable('Run', {
      ...Object.fromEntries(Object.entries(report.byRun).slice(0, MOST_RUNS_SHOWN)),
      Total: report.total,
    }),
    ...(reviewers.length > 0 ? [columns([['Reviewer', 'Calls', 'Findings', 'Fixed'].map(bold), ...reviewers])] : []),
  ];
  const text = report.total.calls > 0 ? tables.join('\n\n') : 'No agent has been called yet.';
  if (unreadable.length === 0) return { json: report, text };
  return {
    json: { ...report, unreadable },
    text: `${text}\n\nNot counted, since their journals can't be read: ${plain(listSome(unreadable, 10))}`,
  };
}
