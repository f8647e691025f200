import type { JournalEvent } from '../../engine/events.ts';
import { foldEvents, type RunRecord } from '../../engine/record.ts';
import { openStore } from '../../engine/store.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';
import type { Repo } from '../../lib/repo.ts';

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
