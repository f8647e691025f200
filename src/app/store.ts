import { existsSync } from 'node:fs';
import { openStore, type Store } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { fleetFile } from '../fleet/joined.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { readSettingLines } from '../settings/sources.ts';

/** The store, kept up to date with the runs on workers. */
export interface SyncedStore extends Store {
  /** Fetches what workers have done, at most every two seconds. `find` calls it. */
  refresh(): Promise<void>;
  /** The run with this name or unique part of one. With no name, the only run that meets the first filter that matches any. */
  find(name: string | undefined, ...fits: Fit[]): Promise<RunSummary>;
}

/** Which runs a command can mean when none is named. */
export interface Fit {
  /** Completes "No run …", such as "waits at a gate". */
  description: string;
  test: (run: RunSummary) => boolean;
}

export const ANY_RUN: Fit = { description: 'exists', test: () => true };
export const UNFINISHED: Fit = { description: 'is unfinished', test: ({ state }) => state !== 'done' };
export const RUNNING: Fit = { description: 'is running', test: ({ state }) => state === 'running' };
export const HAS_RESULT: Fit = {
  description: 'has finished with a branch',
  test: ({ outcome }) => outcome !== undefined && outcome.result !== 'reported',
};

/** A run that failed at once, as for want of a key, is not what a command means once there is a newer one. */
const hasBegun = ({ state, costUsd, unpricedTokens, branch }: RunSummary) =>
  state !== 'failed' || costUsd + unpricedTokens > 0 || branch !== null;

const REFRESH_MS = 2_000;

/** A bad settings file is reported by the commands that need the settings. */
function namesFleet(repo: Repo): boolean {
  try {
    return readSettingLines(repo).some(({ key }) => key === 'temporal');
  } catch {
    return false;
  }
}

export function openSyncedStore(repo: Repo): SyncedStore {
  const store = openStore(repo);
  let refreshing: Promise<void> | undefined;
  let refreshedAt = 0;

  async function pull(): Promise<void> {
    const isJoined = existsSync(fleetFile(repo));
    if (isJoined || namesFleet(repo)) await (await import('../fleet/fleet.ts')).refreshFromFleet(repo, isJoined);
    refreshedAt = Date.now();
  }

  async function refresh(): Promise<void> {
    if (Date.now() >= refreshedAt + REFRESH_MS) await (refreshing ??= pull().finally(() => (refreshing = undefined)));
  }

  async function find(name: string | undefined, ...fits: Fit[]): Promise<RunSummary> {
    await refresh();
    if (name !== undefined) return store.summary(await matchName(name, store.ids()));
    const runs = await store.list();
    const fit = fits.find((candidate) => runs.some(candidate.test)) ?? fits.at(-1);
    const fitting = runs.filter((run) => fit?.test(run) ?? true);
    const current = fitting.filter((run) => hasBegun(run) || run === runs[0]);
    const [only, ...others] = current.length > 0 ? current : fitting;
    if (only && others.length === 0) return only;
    if (only)
      throw several(
        'Several runs fit.',
        [only, ...others].map(({ id }) => id),
      );
    if (runs.length === 0) throw new UsageError('This repo has no runs yet.', 'Start one: kairos run "<request>"');
    throw new UsageError(`No run ${fit?.description}.`, 'See them all: kairos status');
  }

  return { ...store, refresh, find };
}

function several(message: string, ids: string[]): UsageError {
  return new UsageError(message, `Name one: ${ids.slice(0, 10).join(', ')}${ids.length > 10 ? ', …' : ''}`);
}

export async function matchName(name: string, ids: string[]): Promise<string> {
  if (ids.includes(name)) return name;
  const [only, ...others] = ids.filter((id) => id.toLowerCase().includes(name.toLowerCase()));
  if (only && others.length === 0) return only;
  if (only) throw several(`"${name}" fits several runs.`, [only, ...others]);
  const guess = (await import('../lib/nearest.ts')).nearest(name, ids);
  throw new UsageError(
    `There is no run "${name}".`,
    guess ? `Did you mean "${guess}"?` : 'See them all: kairos status',
  );
}
