import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change, ChangedFile } from '../../change/change.ts';
import { guardsOnOnePath } from './guards.ts';
import { listsLeftBehind } from './lists.ts';
import { madeUpByTests } from './made-up.ts';
import { usedOnlyByTests } from './test-only.ts';
import { unpassedParameters } from './unpassed.ts';
import { unreadValues } from './unread.ts';

/** Work that is not connected to the rest of the project. Its own tests pin it well, so no wrong version would show that. */
export async function unfinishedWork(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const searches = [usedOnlyByTests, unreadValues, unpassedParameters, listsLeftBehind, madeUpByTests];
  const found = await Promise.all(searches.map((search) => search(repo, change, source)));
  return [...found.flat(), ...source.flatMap(guardsOnOnePath)];
}
