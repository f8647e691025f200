import { type CallUsage, callsIn, sumUsage } from '../../artifacts/usage.ts';
import type { Store } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { totalsBy } from './run.ts';

const DAY_MS = 86_400_000;
/** A longer range puts several days in each bar. */
const MOST_BARS = 120;
const COSTLIEST_RUNS = 8;

/** Numbers calendar days in a time zone, from 1970. */
function dayCounter(timeZone: string | undefined): (at: string | number) => number {
  try {
    const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short' });
    return (at) => Date.parse(format.format(new Date(at))) / DAY_MS;
  } catch {
    return dayCounter('UTC');
  }
}

type DatedCall = CallUsage & { day: number };

function usageOf(runs: { run: RunSummary; calls: DatedCall[] }[], first: number, today: number) {
  const calls = runs.flatMap((each) => each.calls);
  const daysInBar = Math.ceil((today - first + 1) / MOST_BARS);
  const bars = Array.from({ length: Math.ceil((today - first + 1) / daysInBar) }, (): DatedCall[] => []);
  for (const call of calls) bars[Math.floor((call.day - first) / daysInBar)]?.push(call);
  return {
    total: sumUsage(calls),
    runs: runs.length,
    daysInBar,
    days: bars.map((own, index) => ({
      date: new Date((first + index * daysInBar) * DAY_MS).toISOString().slice(0, 10),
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

/** Gives the usage of the last `days`, or of `all`, by the calendar of the browser's time `zone`. A journal is read again only once its run has moved. */
export function createUsageReader(
  store: Store,
): (runs: RunSummary[], range: { days?: string; zone?: string }) => Promise<Usage> {
  const read = new Map<string, { updatedAt: string; calls: CallUsage[] }>();

  async function callsOf({ id, updatedAt }: RunSummary): Promise<CallUsage[]> {
    // A damaged journal is reported on its run's page, and must not hide what the others cost.
    if (read.get(id)?.updatedAt !== updatedAt)
      read.set(id, { updatedAt, calls: callsIn(await store.events(id).catch(() => [])) });
    return read.get(id)?.calls ?? [];
  }

  return async (runs, { days, zone }) => {
    const dayOf = dayCounter(zone);
    const today = dayOf(Date.now());
    const since = days === 'all' ? 0 : Math.max(today + 1 - Math.max(Math.floor(Number(days)) || 30, 1), 0);
    const spenders = [];
    for (const run of runs.filter(({ updatedAt }) => updatedAt && dayOf(updatedAt) >= since)) {
      const calls = (await callsOf(run))
        .map((call) => ({ ...call, day: dayOf(call.startedAt) }))
        .filter(({ day }) => day >= since);
      if (calls.length > 0) spenders.push({ run, calls });
    }
    const earliest = spenders.reduce((day, { calls }) => Math.min(day, calls[0]?.day ?? day), today - 6);
    return usageOf(spenders, days === 'all' ? earliest : since, today);
  };
}
