import { membershipOf, spendOfRuns, writeMembership, writePool } from '../../engine/shared-cap.ts';
import type { RunSummary } from '../../engine/summary.ts';
import type { Repo } from '../../lib/repo.ts';
import { digest } from '../../workspace/names.ts';
import type { WatchFiles } from './state.ts';

interface Day {
  date: string;
  /** By run, what it had spent before this day. */
  before: Record<string, number>;
}

/** The watched runs share one cap, as a batch's do. It is the day's allowance on top of what they had spent before. */
export function openDailyCap(repo: Repo, files: WatchFiles, dailyUsd: number) {
  const date = new Date().toISOString().slice(0, 10);
  const saved = files.read<Day>('day');
  const before = saved?.date === date ? saved.before : {};
  const id = `watch-${date}`;
  const runs = () => Object.keys(before);
  const capUsd = () => Object.values(before).reduce((sum, usd) => sum + usd, dailyUsd);
  const savePool = () => writePool(repo, id, { capUsd: capUsd(), runs: runs() });
  if (runs().length > 0) savePool();
  return {
    id,
    runs,
    capUsd,
    isReached: () => spendOfRuns(repo, runs()) >= capUsd(),
    include(key: string, run: RunSummary): void {
      if (before[run.id] === undefined) {
        before[run.id] = run.createdAt.startsWith(date) ? 0 : spendOfRuns(repo, [run.id]);
        files.write('day', { date, before } satisfies Day);
        savePool();
      }
      if (membershipOf(repo, run.id)?.pool !== id)
        writeMembership(repo, run.id, { request: digest(`#${key}`), pool: id });
    },
  };
}

export type DailyCap = ReturnType<typeof openDailyCap>;
