import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runPaths } from './layout.ts';
import type { RunSummary } from './summary.ts';
import { listDirectory, readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';

// A remote run is driven on other machines. This clone has a copy of its record, and holds messages until they are sent.

/** What a clone keeps of a run that workers drive. Of these, only `holder` is pushed. */
export function remotePaths(repo: Repo, id: string) {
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

export const isRemoteRun = (repo: Repo, id: string): boolean => existsSync(remotePaths(repo, id).folder);

export interface Holder {
  worker?: string;
  /** The ids of the messages that the run's record includes. */
  taken: string[];
}

export const holderOf = (repo: Repo, id: string): Holder =>
  JSON.parse(readText(remotePaths(repo, id).holder) ?? '{"taken":[]}');

/** The state that a message sent from here will lead to. */
export interface Sent {
  /** The message's id. */
  letter: string;
  state: 'running' | 'stopped';
}

/** A remote run as it will be once a worker has read what was sent. An interrupted one is running, since another worker takes it. */
export function asRemoteRun(repo: Repo, run: RunSummary): RunSummary {
  const { sent: folder, answered } = remotePaths(repo, run.id);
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
