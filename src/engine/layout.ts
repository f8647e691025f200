import { join } from 'node:path';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';

export const runsDirectory = (repo: Repo) => join(recordDirectory(repo), 'runs');

/** Agents' conversations hold the project's code, so they stay on this machine, apart from the files that a fleet shares. */
export const conversationsDirectory = (repo: Repo, id: string) => join(recordDirectory(repo), 'conversations', id);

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
    /** Each artifact as Kairos last wrote it, to detect a person's edits and to restore a deleted file. */
    originals: `${folder}/originals`,
  };
}
