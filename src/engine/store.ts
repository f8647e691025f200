import { existsSync, readFileSync } from 'node:fs';
import { UsageError } from '../lib/errors.ts';
import { listDirectory, readText } from '../lib/files.ts';
import type { Activity } from './host.ts';
import { readSettingLines } from '../settings/sources.ts';
import { asFleetRun, fleetFile, isFleetRun } from '../fleet/mark.ts';
import type { Repo } from '../workspace/repo.ts';
import type { JournalEvent } from './events.ts';
import { runPaths, runsDirectory } from './layout.ts';
import { isLocked } from './lock.ts';
import type { RunRecord } from './record.ts';
import type { RunSummary } from './summary.ts';

export interface ActivityEntry extends Activity {
  at: string;
  step: string;
  role: string;
}

/** What screens read. Nothing here changes a run. */
export interface Store {
  /** Brings in what workers have done, if this repo has any and it is a while since. `find` does so itself. */
  refresh(): Promise<void>;
  ids(): string[];
  summary(id: string): Promise<RunSummary>;
  /** Every run, the newest first. */
  list(): Promise<RunSummary[]>;
  /** The run with this name or unique part of one. With no name, the only run under the first fit that any run meets. */
  find(name: string | undefined, ...fits: Fit[]): Promise<RunSummary>;
  events(id: string): Promise<JournalEvent[]>;
  record(id: string): Promise<RunRecord>;
  activity(id: string): ActivityEntry[];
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

/** A run's summary as its holder last wrote it. */
export function savedSummary(repo: Repo, id: string): RunSummary | undefined {
  try {
    return JSON.parse(readFileSync(runPaths(repo, id).summary, 'utf8'));
  } catch {
    return undefined;
  }
}

const REFRESH_MS = 2_000;

/** A bad settings file is for the commands that need the settings to report. */
function namesFleet(repo: Repo): boolean {
  try {
    return readSettingLines(repo).some(({ key }) => key === 'temporal');
  } catch {
    return false;
  }
}

export function openStore(repo: Repo): Store {
  const ids = () => listDirectory(runsDirectory(repo)).filter((name) => !name.startsWith('.'));
  // The journal's schema is slow to load, and a list of runs needs no journal.
  const events = async (id: string) => (await import('./journal.ts')).readJournal(runPaths(repo, id).journal).events;
  const record = async (id: string) => (await import('./record.ts')).foldEvents(id, await events(id));

  let hasFleet = existsSync(fleetFile(repo));
  let refreshing: Promise<void> | undefined;
  let refreshedAt = 0;

  async function pull(): Promise<void> {
    const isJoined = existsSync(fleetFile(repo));
    hasFleet = isJoined || namesFleet(repo);
    if (hasFleet) await (await import('../fleet/refresh.ts')).refreshFromFleet(repo, isJoined);
    refreshedAt = Date.now();
  }

  async function refresh(): Promise<void> {
    if (Date.now() >= refreshedAt + REFRESH_MS) await (refreshing ??= pull().finally(() => (refreshing = undefined)));
  }

  async function summary(id: string): Promise<RunSummary> {
    const run = savedSummary(repo, id) ?? (await import('./summary.ts')).summarize(await record(id), {});
    if (hasFleet && isFleetRun(repo, id)) return asFleetRun(repo, run);
    if (run.state !== 'running' || isLocked(runPaths(repo, id).lock)) return run;
    // Its holder may have ended between the read and the probe.
    const last = savedSummary(repo, id) ?? run;
    return last.state === 'running' ? { ...last, state: 'interrupted', agents: [] } : last;
  }

  async function list(): Promise<RunSummary[]> {
    const runs = await Promise.all(ids().map((id) => summary(id).catch((error) => unreadable(id, error))));
    return runs.sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  }

  async function find(name: string | undefined, ...fits: Fit[]): Promise<RunSummary> {
    await refresh();
    if (name !== undefined) return summary(await matchName(name, ids()));
    const runs = await list();
    const fit = fits.find((candidate) => runs.some(candidate.test)) ?? fits.at(-1);
    const [only, ...others] = runs.filter((run) => fit?.test(run) ?? true);
    if (only && others.length === 0) return only;
    if (only)
      throw several(
        'Several runs fit.',
        [only, ...others].map(({ id }) => id),
      );
    if (runs.length === 0) throw new UsageError('This repo has no runs yet.', 'Start one: kairos run "<request>"');
    throw new UsageError(`No run ${fit?.description}.`, 'See them all: kairos status');
  }

  function activity(id: string): ActivityEntry[] {
    const lines = (readText(runPaths(repo, id).activity) ?? '').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  return { refresh, ids, summary, list, find, events, record, activity };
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

/** One damaged run must not hide the others. */
function unreadable(id: string, error: Error): RunSummary {
  const nothing = { branch: null, worktree: null, base: '', costUsd: 0, unpricedTokens: 0, gates: [], agents: [] };
  return { id, title: '', flow: '', state: 'failed', error: error.message, createdAt: '', updatedAt: '', ...nothing };
}
