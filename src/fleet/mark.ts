import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runPaths } from '../engine/layout.ts';
import type { RunSummary } from '../engine/summary.ts';
import { listDirectory, readText } from '../lib/files.ts';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../workspace/repo.ts';

// Every command may load this, so it knows nothing of Temporal or of git.

export const fleetFile = (repo: Repo): string => join(recordDirectory(repo), 'fleet.json');

/** What a clone keeps of a run that workers drive. Only `holder` travels. */
export function fleetPaths(repo: Repo, id: string) {
  const { folder } = runPaths(repo, id);
  return {
    holder: `${folder}/holder.json`,
    folder: `${folder}/fleet`,
    /** The checkpoint that the run's files here come from. */
    checkpoint: `${folder}/fleet/checkpoint`,
    /** The last tip of the run's branch here that the fleet knows of. */
    tip: `${folder}/fleet/tip`,
    /** The run's inbox for everyone but its worker. */
    outgoing: `${folder}/fleet/outgoing`,
    /** A yes or no to posting that was given here, until it is sent. */
    consent: `${folder}/fleet/consent.json`,
    /** A file for each gate that someone has answered. */
    answered: `${folder}/fleet/answered`,
    sent: `${folder}/fleet/sent`,
  };
}

export const isFleetRun = (repo: Repo, id: string): boolean => existsSync(fleetPaths(repo, id).folder);

export interface Holder {
  worker?: string;
  /** The letters that the run's record has taken in. */
  taken: string[];
}

export const holderOf = (repo: Repo, id: string): Holder =>
  JSON.parse(readText(fleetPaths(repo, id).holder) ?? '{"taken":[]}');

/** What a letter that was sent from here will do. */
export interface Sent {
  letter: string;
  state: 'running' | 'stopped';
}

/** A fleet run as it stands once a worker has read what was sent to it. One that lost its worker gets another. */
export function asFleetRun(repo: Repo, run: RunSummary): RunSummary {
  const { sent: folder, answered } = fleetPaths(repo, run.id);
  const { taken, worker } = holderOf(repo, run.id);
  const unread = listDirectory(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name): Sent => JSON.parse(readText(join(folder, name)) ?? ''))
    .filter(({ letter }) => !taken.includes(letter));
  const open = run.gates.filter(({ key }) => !existsSync(join(answered, key)));
  const moves = run.state === 'interrupted' || open.length < run.gates.length;
  const state = unread.at(-1)?.state ?? (moves ? 'running' : run.state);
  return {
    ...run,
    ...(unread.length > 0 && { error: undefined, hint: undefined, exitCode: undefined, outcome: undefined }),
    state,
    gates: state === 'stopped' ? [] : open,
    worktree: run.worktree && existsSync(run.worktree) ? run.worktree : null,
    worker: worker ?? null,
  };
}
