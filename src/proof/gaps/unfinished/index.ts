import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { futileCalls } from './calls.ts';
import { unhandledErrors } from './errors.ts';
import { guardsOnOnePath } from './guards.ts';
import { listsLeftBehind, unsavedFields } from './lists.ts';
import { madeUpByTests } from './made-up.ts';
import { unmetListeners } from './messages.ts';
import { forgetParsed } from './parsed.ts';
import { hiddenRoutes, routesLeft } from './routes.ts';
import { sameLinesLeft } from './same-lines.ts';
import { stepsLeftOut } from './steps.ts';
import { missingTables, unfilteredQueries, unmigratedColumns, unmigratedKeys } from './tables.ts';
import { usedOnlyByTests } from './test-only.ts';
import { writesLeftAlone } from './twins.ts';
import { unpassedParameters } from './unpassed.ts';
import { unreadValues } from './unread.ts';

const SEARCHES = [
  usedOnlyByTests,
  unreadValues,
  unpassedParameters,
  listsLeftBehind,
  unsavedFields,
  writesLeftAlone,
  futileCalls,
  unhandledErrors,
  madeUpByTests,
  unmetListeners,
  missingTables,
  unfilteredQueries,
];

const IN_FILES = [guardsOnOnePath, stepsLeftOut, routesLeft, hiddenRoutes, unmigratedKeys];

/** Work that is not connected to the rest of the project. Its own tests pin it well, so no wrong version would show that. */
export async function unfinishedWork(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const tests = change.files
    .flatMap((file) => (isTestPath(file.path) ? [...addedLines(file).values()] : []))
    .join('\n');
  const inFiles = IN_FILES.flatMap((search) => source.flatMap((file) => search(file, tests)));
  const found = await Promise.all(SEARCHES.map((search) => search(repo, change, source, tests))).finally(forgetParsed);
  const gaps = [...found.flat(), ...inFiles, ...unmigratedColumns(change)];
  // A line's twin says least about what is missing, so it only stands in for the other searches.
  return gaps.length > 0 ? gaps : sameLinesLeft(repo, change, source);
}
