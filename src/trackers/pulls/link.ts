import { join } from 'node:path';
import { runPaths } from '../../engine/layout.ts';
import { readText } from '../../lib/files.ts';
import { isRemoteRun } from '../../engine/remote-run.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';

/** What is remembered of a run's branch once it has been pushed. */
export interface PullLink {
  pushed: string;
  /** Whether anyone else has ever pushed to the branch. */
  shared: boolean;
  number?: number;
}

const pathOf = (repo: Repo, id: string) => join(runPaths(repo, id).folder, 'pull.json');

export function readPullLink(repo: Repo, id: string): PullLink | undefined {
  const text = readText(pathOf(repo, id));
  return text === undefined ? undefined : JSON.parse(text);
}

/** Only the clone that pushed has a link, and a run of the fleet may have been pushed from any. */
export const mayBePushed = (repo: Repo, id: string): boolean =>
  isRemoteRun(repo, id) || readPullLink(repo, id) !== undefined;

export const writePullLink = (repo: Repo, id: string, link: PullLink): void =>
  writeFile(pathOf(repo, id), JSON.stringify(link));
