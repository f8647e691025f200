import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DriveOptions, Reopening } from '../engine/attempt.ts';
import { runPaths } from '../engine/layout.ts';
import { isRemoteRun } from '../engine/remote-run.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { drive as driveHere } from '../flows/drive.ts';
import { admit } from '../hosts/admission.ts';
import { claudeAccount, KEY_HINT } from '../hosts/claude/account.ts';
import { KairosError, UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { loadSettings } from '../settings/settings.ts';

const POLL_MS = 25;

const editorNote = (repo: Repo, id: string) => join(runPaths(repo, id).folder, '.editor');

/** Notes that an editor has driven a run, with the command that resumes it there. */
export const noteEditor = (repo: Repo, id: string, resumeCommand: string): void =>
  writeFile(editorNote(repo, id), resumeCommand, { durable: false });

/** Takes a run as far as it can go, here or by sending its input to a worker. Undefined if another process holds it. */
export async function drive(
  repo: Repo,
  id: string,
  options: DriveOptions,
  reopening?: Reopening,
): Promise<RunSummary | undefined> {
  if (isRemoteRun(repo, id))
    return (await import('../fleet/send.ts')).forward(repo, id, { unattended: options.unattended, reopening });
  const resumeCommand = options.hosts ? undefined : readText(editorNote(repo, id));
  if (!resumeCommand || claudeAccount().description) return driveHere(repo, id, options, reopening);

  // The run may need no further agent. If it does, it is paused and not failed, since its editor can go on with it.
  const noAccount = new AbortController();
  const hosts: DriveOptions['hosts'] = {
    async admit(route, needs) {
      if (route.provider === 'claude') noAccount.abort();
      await admit(route, needs, { repo, settings: loadSettings(repo) });
    },
  };
  const signal = AbortSignal.any([noAccount.signal, options.signal ?? []].flat());
  const run = await driveHere(repo, id, { ...options, hosts, signal }, reopening);
  if (!noAccount.signal.aborted) return run;
  throw new UsageError(
    `${id} runs on your editor's account, and Kairos has none of its own here. All that is done is kept.`,
    `Go on in the editor: ${resumeCommand} ${id}\nTo go on here: ${KEY_HINT}`,
  );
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

/** Sends a remote run's waiting input to its worker, without starting the run. */
export async function tellWorker(repo: Repo, id: string): Promise<void> {
  if (isRemoteRun(repo, id)) await (await import('../fleet/send.ts')).forward(repo, id, { wakes: false });
}
