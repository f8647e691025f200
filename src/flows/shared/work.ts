import type { Criterion } from '../../engine/evidence.ts';
import type { Run } from '../../engine/flow.ts';
import { type Answer, BY_RULE, type Gate, UNATTENDED } from '../../engine/gate.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import type { Proof, Receipt } from '../../proof/types.ts';
import { amended, describeAmendments, type Exchange, newExchange, normalId, takeTold } from './instructions.ts';
import { addMissing, markShown, type Missing, noteLeftOut, noteRestored, noteUnwritten, unshown } from './missing.ts';
import type { Terms } from './plan.ts';

interface WorkState {
  base: string;
  head: string;
  /** Whether the last commit is this flow's own, so that the receipt may be added to it. */
  ownsHead: boolean;
  /** Paths and globs that a person approved. Test files need no approval: the proof guards what they expect. */
  allow: string[];
  mayChangeTests: string[];
  packages: string[];
  /** Every path that a writer has changed. */
  touched: string[];
  waivedFailures: string[];
  waivers: Receipt['waivers'];
  criteria: Criterion[];
  /** The newest proof, and the commit that it saw. */
  proof?: Proof & { commit: string };
  /** Set once the writer has had the gaps: why it left some open, by `gapKey`. */
  gapReasons?: Record<string, string | undefined>;
  /** What the person should hear at the next gate. */
  notes: string[];
  missing?: Missing[];
  exchange?: Exchange;
  /** Set on a fork, which is the copy that one of several writers works on, off the run's branch. */
  worktree?: string;
}

/** Makes every field read-only, at any depth. */
export type ReadOnly<T> = T extends (infer Item)[]
  ? ReadOnly<Item>[]
  : T extends object
    ? { readonly [Key in keyof T]: ReadOnly<T[Key]> }
    : T;

/** A change under way: its commits, its proof, and what people have allowed. Only the files that define its parts change it. */
export type Work = ReadOnly<WorkState>;

const update = (work: Work, fields: Partial<WorkState>) => void Object.assign(work, fields);

export function newWork(base: string): Work {
  const nothingYet = { allow: [], mayChangeTests: [], packages: [], touched: [], waivedFailures: [], waivers: [] };
  return { base, head: base, ownsHead: false, criteria: [], notes: [], ...nothingYet };
}

export const union = <T>(...lists: (readonly T[] | undefined)[]): T[] => [
  ...new Set(lists.flatMap((list) => list ?? [])),
];

/** The one place where writers get more rights. Each caller passes what a person has approved or changed themselves. */
export function grant(work: Work, { paths, testChanges, packages }: Partial<Terms>): void {
  update(work, {
    allow: union(work.allow, paths),
    mayChangeTests: union(work.mayChangeTests, testChanges),
    packages: union(work.packages, packages),
  });
}

export function waive(
  work: Work,
  { failures, findings = [] }: { failures?: string[]; findings?: Receipt['waivers'] },
): void {
  update(work, { waivedFailures: union(work.waivedFailures, failures), waivers: [...work.waivers, ...findings] });
}

export const addNotes = (work: Work, ...notes: string[]): void => update(work, { notes: [...work.notes, ...notes] });
export const resetNotes = (work: Work, notes: string[] = []): void => update(work, { notes });
export const setCriteria = (work: Work, criteria: Criterion[]): void => update(work, { criteria });
export const startExchange = (work: Work): void => update(work, { exchange: work.exchange ?? newExchange() });
export const setBase = (work: Work, base: string): void => update(work, { base });
export const setHead = (work: Work, head: string, ownsHead: boolean): void => update(work, { head, ownsHead });
export const recordProof = (work: Work, proof: Proof, commit: string): void =>
  update(work, { proof: { ...proof, commit } });
export const recordGapReasons = (work: Work, gapReasons: Work['gapReasons']): void => update(work, { gapReasons });
export const recordTouched = (work: Work, paths: string[]): void =>
  update(work, { touched: union(work.touched, paths) });

/** Records which tests a writer names for each criterion. The proof checks them later. */
export function bindTests(work: Work, bindings: { criterion: string; titles: string[] }[]): void {
  const criteria = work.criteria.map((each) => {
    const tests = bindings.flatMap(({ criterion, titles }) => (normalId(criterion) === each.id ? titles : []));
    return tests.length > 0 ? { ...each, tests } : each;
  });
  update(work, { criteria });
}

/** Changes the criteria of work that may be proven already. The proof is then out of date. */
export function amendCriteria(work: Work, criteria: Criterion[]): void {
  if (describeAmendments(work.criteria, criteria).length === 0) return;
  update(work, { criteria, proof: work.proof && { ...work.proof, commit: '' } });
}

/** For the length of `act`, only some criteria count, and more failures are excused. */
export async function withLowerBar<T>(work: Work, due: string[], excused: string[], act: () => Promise<T>): Promise<T> {
  const { criteria, waivedFailures } = work;
  update(work, {
    criteria: criteria.filter(({ id }) => due.includes(id)),
    waivedFailures: union(waivedFailures, excused),
  });
  const result = await act();
  // A repair may have amended those that count.
  update(work, { criteria: amended(criteria, work.criteria), waivedFailures });
  return result;
}

/** Moves the work to a commit that the engine made, and the run's branch with it unless the work is a fork. */
export async function advance(run: Run, work: Work, commit: string): Promise<void> {
  if (commit === work.head) return;
  const published = work.worktree ? undefined : await run.step(run.next('publish'), 'publish', { commit });
  if (published?.setAside)
    addMissing(work, {
      id: published.setAside,
      cause: 'set-aside',
      paths: [],
      text: `You moved the branch while an agent worked, so that was set aside. To bring it back, on the branch: git cherry-pick ${work.head.slice(0, 12)}..${published.setAside.slice(0, 12)}`,
    });
  setHead(work, commit, true);
}

/** Takes in what a person has changed in the worktree or on the branch, and gives those paths. */
export async function takePersonsEdits(run: Run, work: Work, planned?: string[]): Promise<string[]> {
  if (work.worktree) return [];
  const { commit, changes, changedPaths, leftOut, told } = await run.step(run.next('snapshot'), 'snapshot', {
    commit: work.head,
  });
  const paths = commit === work.head ? [] : pathsOf(changes);
  noteLeftOut(work, leftOut);
  takeTold(work, told);
  noteRestored(work, paths);
  // Journals of 0.1.0 have no `changedPaths`.
  if (planned && changedPaths) noteUnwritten(work, planned, changedPaths);
  if (commit === work.head) return [];
  setHead(work, commit, false);
  grant(work, { paths });
  return paths;
}

/**
 * A gate, with the work's notes on it, and whatever is missing from the branch, which only a person may pass.
 * `edited` names the code that they changed while it waited.
 */
export async function gateOn(run: Run, work: Work, gate: Gate): Promise<Answer & { edited: string[] }> {
  const missing = gate.continues || work.worktree ? [] : unshown(work);
  const attention = [...(gate.attention ?? []), ...missing.map(({ text }) => text), ...work.notes];
  const answer = await run.gate({ ...gate, attention, clear: gate.clear && missing.length === 0 });
  // A gate that continues by rule gave nobody time to edit. The answer tells, since the rules change between versions.
  if (answer.by === BY_RULE && answer.via !== UNATTENDED) return { ...answer, edited: [] };
  if (answer.by !== BY_RULE) {
    resetNotes(work);
    markShown(missing);
  }
  return { ...answer, edited: await takePersonsEdits(run, work) };
}

/** The part of a gate that shows the code and its proof. */
export function evidenceOf(
  { base, head, proof }: Work,
  from = base,
): Pick<Gate, 'checks' | 'criteria' | 'gaps' | 'expectations' | 'diff'> {
  if (!proof) return {};
  const { checks, criteria, gaps, expectations, tree } = proof;
  return { checks, criteria, gaps, expectations, diff: { from, to: head, tree } };
}

export const hasCommits = ({ base, head }: Work): boolean => head !== base;

/** Commits files that the engine wrote, by their paths in the project. Null deletes a file. */
export async function commitFiles(
  run: Run,
  work: Work,
  message: string,
  texts: Record<string, string | null>,
  name = 'commit',
): Promise<void> {
  const { head, worktree } = work;
  const { commit } = await run.step(run.next(name), 'commit-files', { commit: head, worktree, texts, message });
  await advance(run, work, commit);
}
