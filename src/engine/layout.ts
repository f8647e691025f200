import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';

// Paths are not joined with `join`, which a list of 1,000 runs would spend a fifth of its time in.
export const runsDirectory = (repo: Repo) => `${recordDirectory(repo)}/runs`;

/** Agents' conversations hold the project's code, so they stay on this machine, apart from the files that a fleet shares. */
export const conversationsDirectory = (repo: Repo, id: string) => `${recordDirectory(repo)}/conversations/${id}`;

/** The files that the engine keeps for one run. */
export function runPaths(repo: Repo, id: string) {
  const folder = `${runsDirectory(repo)}/${id}`;
  return {
    folder,
    journal: `${folder}/journal.jsonl`,
    summary: `${folder}/summary.json`,
    activity: `${folder}/activity.jsonl`,
    lock: `${folder}/lock`,
    inbox: `${folder}/inbox`,
    blobs: `${folder}/blobs`,
    /** The commit that `kairos merge` last took, so that a list of runs need not ask git. */
    merged: `${folder}/.merged`,
    /** Each artifact as Kairos last wrote it, to detect a person's edits and to restore a deleted file. */
    originals: `${folder}/originals`,
  };
}
