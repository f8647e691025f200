import { join } from 'node:path';
import type { JournalEvent } from '../../engine/events.ts';
import { runPaths } from '../../engine/layout.ts';
import { foldEvents, type RunRecord } from '../../engine/record.ts';
import { isRemoteRun } from '../../engine/remote-run.ts';
import { openStore } from '../../engine/store.ts';
import { readText } from '../../lib/files.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';

/** What is remembered of a run's branch once it has been pushed. */
interface PullLink {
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

export interface LoadedRun {
  repo: Repo;
  settings: Settings;
  record: RunRecord;
  events: readonly JournalEvent[];
  signal?: AbortSignal;
}

export async function openRun(repo: Repo, id: string): Promise<LoadedRun> {
  const events = await openStore(repo).events(id);
  return { repo, settings: loadSettings(repo), record: foldEvents(id, events), events };
}
