import { setTimeout as sleep } from 'node:timers/promises';
import type { DriveOptions, Reopening } from '../engine/attempt.ts';
import { isRemoteRun } from '../engine/remote-run.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { drive as driveHere } from '../flows/drive.ts';
import { KairosError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';

const POLL_MS = 25;

/** Takes a run as far as it can go, here or by sending its input to a worker. Undefined if another process holds it. */
export async function drive(
  repo: Repo,
  id: string,
  options: DriveOptions,
  reopening?: Reopening,
): Promise<RunSummary | undefined> {
  if (!isRemoteRun(repo, id)) return driveHere(repo, id, options, reopening);
  return (await import('../fleet/send.ts')).forward(repo, id, { unattended: options.unattended, reopening });
}

/**
 * Waits until what was just put in the inbox has taken effect, which `taken` tells. If no other process acts on it,
 * the run is driven here.
 */
export async function deliver(
  repo: Repo,
  id: string,
  options: DriveOptions,
  taken: (run: RunSummary) => boolean,
): Promise<RunSummary> {
  const store = openStore(repo);
  for (;;) {
    const driven = await drive(repo, id, { ...options, unless: taken });
    if (driven) return driven;
    // Read afresh, since `taken` may have seen in the inbox what this summary does not show yet.
    if (taken(await store.summary(id)) || options.signal?.aborted) return store.summary(id);
    await sleep(POLL_MS);
  }
}

/** Takes a run as far as it can go. The way in that calls it says who follows the run, and whether it waits at gates. */
export type Move = (options: DriveOptions) => Promise<RunSummary>;

/** Starts or resumes a run that no other process holds. */
export function moveRun(repo: Repo, id: string, reopening?: Reopening): Move {
  return async (options) => {
    const run = await drive(repo, id, options, reopening);
    if (run) return run;
    throw new KairosError(`${id} is open in another process.`, `Watch it with: kairos log --follow ${id}`);
  };
}
