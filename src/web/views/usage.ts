import type { RunUsage } from '../../artifacts/saved-usage.ts';
import { type CallUsage, sumUsage } from '../../artifacts/usage.ts';
import { spendOf } from '../../engine/spend.ts';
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
      .sort((a, b) => spendOf(b) - spendOf(a))
      .slice(0, COSTLIEST_RUNS),
  };
}

export type Usage = ReturnType<typeof usageOf>;

/** The usage of the last `days`, or of `all`, by the calendar of the browser's time `zone`. */
export function usageOver(
  runs: RunSummary[],
  used: Map<string, Pick<RunUsage, 'calls'>>,
  { days, zone }: { days?: string; zone?: string },
): Usage {
  const dayOf = dayCounter(zone);
  const today = dayOf(Date.now());
  const since = days === 'all' ? 0 : Math.max(today + 1 - Math.max(Math.floor(Number(days)) || 30, 1), 0);
  const spenders = runs.flatMap((run) => {
    const dated = (used.get(run.id)?.calls ?? []).map((call) => ({ ...call, day: dayOf(call.startedAt) }));
    const calls = dated.filter(({ day }) => day >= since);
    return calls.length > 0 ? { run, calls } : [];
  });
  const earliest = spenders.reduce((day, { calls }) => Math.min(day, calls[0]?.day ?? day), today - 6);
  return usageOf(spenders, days === 'all' ? earliest : since, today);
}
