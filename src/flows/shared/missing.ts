import { listSome } from '../../lib/format.ts';
import { isTestSource } from '../../lib/test-paths.ts';
import { matcher } from '../../lib/writable-paths.ts';
import type { LeftOut } from '../../workspace/types.ts';

/** Something that was written or planned, and is not on the branch. A person must hear of it before the run ends. */
export interface Missing {
  id: string;
  cause: LeftOut['cause'] | 'planned';
  paths: string[];
  text: string;
  /** `shown` once a person has answered a gate that named it, and `restored` once they have put it on the branch. */
  state: 'new' | 'shown' | 'restored';
}

/** Runs that were stored by 0.1.0 have no list. */
type Holder = { missing?: Missing[] };

const DESCRIPTIONS: Record<LeftOut['cause'], (paths: string, commit: string) => string> = {
  submodule: (paths, commit) =>
    `Not on the branch, since a submodule is another repo: the edits to ${paths}. To put the edited files in your checkout: git archive ${commit} | tar -x`,
  ignored: (paths) =>
    `Not on the branch, since git ignores it: ${paths}. To keep it, add an exception to .gitignore in the run's worktree.`,
  'set-aside': (paths, commit) =>
    `Not on the branch, since it was changed in the middle of a step: ${paths}. To bring it back, in the run's worktree: git cherry-pick -n ${commit}`,
};

export function addMissing(work: Holder, ...found: Omit<Missing, 'state'>[]): void {
  const known = work.missing ?? [];
  const fresh = found.filter(({ id }) => !known.some((each) => each.id === id));
  work.missing = [...known, ...fresh.map((each): Missing => ({ ...each, state: 'new' }))];
}

export function noteLeftOut(work: Holder, leftOut: LeftOut[] = []): void {
  for (const { cause, commit, paths } of leftOut) {
    const text = DESCRIPTIONS[cause](listSome(paths), commit.slice(0, 12));
    addMissing(work, { id: commit, cause, paths: paths.slice(0, 100), text });
  }
}

export function noteRestored({ missing = [] }: Holder, edited: string[]): void {
  for (const each of missing)
    if (each.paths.length > 0 && each.paths.every((path) => edited.includes(path))) each.state = 'restored';
}

const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);

/** Compares a plan with the diff. An unplanned test file beside a planned one replaces it, and needs no decision. */
export function noteUnwritten(work: Holder, planned: string[], changed: string[]): void {
  const isPlanned = matcher(planned);
  const otherTests = new Set(changed.filter((path) => isTestSource(path) && !isPlanned(path)));
  const others = work.missing?.filter(({ cause }) => cause !== 'planned') ?? [];
  const accounted = [...changed, ...others.flatMap(({ paths }) => paths)];
  const exact = new Set(accounted);
  const unwritten = planned.filter((path) => !exact.has(path) && !accounted.some(matcher([path])));
  const found = unwritten.map((path): Missing => {
    const instead = isTestSource(path) && [...otherTests].find((other) => folderOf(other) === folderOf(path));
    if (instead) otherTests.delete(instead);
    const text = `Planned, but not changed: ${path}${instead ? `. The tests are in ${instead}.` : ''}`;
    const id = `${path}\n${instead || ''}`;
    const state = work.missing?.find((each) => each.id === id)?.state ?? (instead ? 'shown' : 'new');
    return { id, cause: 'planned', paths: [path], text, state };
  });
  work.missing = [...others, ...found];
}

export const unshown = ({ missing = [] }: Holder): Missing[] => missing.filter(({ state }) => state === 'new');

export const missingLines = ({ missing = [] }: Holder): string[] =>
  missing.flatMap(({ state, text }) => (state === 'restored' ? [] : text));

export function markShown(missing: Missing[]): void {
  for (const each of missing) each.state = 'shown';
}
