import { type CallUsage, callsIn, sumUsage } from '../../artifacts/usage.ts';
import type { Store } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { totalsBy } from './run.ts';

const MOST_DAYS = 366;
const COSTLIEST_RUNS = 8;

/** The start of a day on this machine's clock, counted from today. */
function midnight(daysAgo: number): number {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo).getTime();
}

function usageOf(runs: { run: RunSummary; calls: CallUsage[] }[], days: number) {
  const calls = runs.flatMap((each) => each.calls);
  const byDay = new Map<number, CallUsage[]>(Array.from({ length: days }, (_, day) => [midnight(days - 1 - day), []]));
  for (const call of calls) byDay.get(new Date(call.startedAt).setHours(0, 0, 0, 0))?.push(call);
  return {
    total: sumUsage(calls),
    runs: runs.length,
    days: [...byDay].map(([start, own]) => ({
      start,
      byModel: totalsBy('model', own).map(({ name, costUsd }) => ({ name, costUsd })),
    })),
    byRole: totalsBy('role', calls),
    byModel: totalsBy('model', calls),
    costliest: runs
      .map(({ run, calls: own }) => ({ id: run.id, name: run.title, ...sumUsage(own) }))
      .sort((a, b) => b.costUsd - a.costUsd)
      .slice(0, COSTLIEST_RUNS),
  };
}

export type Usage = ReturnType<typeof usageOf>;

/** Gives the usage of the last so many days. A journal is read again only once its run has moved. */
export function createUsageReader(store: Store): (runs: RunSummary[], days: number) => Promise<Usage> {
  const read = new Map<string, { updatedAt: string; calls: CallUsage[] }>();

  async function callsOf({ id, updatedAt }: RunSummary): Promise<CallUsage[]> {
    // A damaged journal is reported on its run's page, and must not hide what the others cost.
    if (read.get(id)?.updatedAt !== updatedAt)
      read.set(id, { updatedAt, calls: callsIn(await store.events(id).catch(() => [])) });
    return read.get(id)?.calls ?? [];
  }

  return async (runs, wanted) => {
    const days = Math.min(Math.max(Math.floor(wanted) || 30, 1), MOST_DAYS);
    const since = new Date(midnight(days - 1)).toISOString();
    const spenders = [];
    for (const run of runs.filter(({ updatedAt }) => updatedAt >= since)) {
      const calls = (await callsOf(run)).filter(({ startedAt }) => startedAt >= since);
      if (calls.length > 0) spenders.push({ run, calls });
    }
    return usageOf(spenders, days);
  };
}
