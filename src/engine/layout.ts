import { join } from 'node:path';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';

export const runsDirectory = (repo: Repo) => join(recordDirectory(repo), 'runs');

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
