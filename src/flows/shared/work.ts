import { type Answer, BY_RULE, type Gate } from '../../engine/gate.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Proof, Receipt } from '../../proof/types.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import type { Run } from '../../engine/flow.ts';
import { addMissing, type Missing, noteLeftOut, noteRestored, noteUnwritten, unshown } from './missing.ts';

/** A change under way: where it stands, and what people have allowed it. Flows update it in place. */
export interface Work {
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
  /** What the person should hear at the next gate. */
  notes: string[];
  missing?: Missing[];
  /** Only on a fork: where one of several writers works, off the run's branch. */
  worktree?: string;
}

export function newWork(base: string): Work {
  const nothingYet = { allow: [], mayChangeTests: [], packages: [], touched: [], waivedFailures: [], waivers: [] };
  return { base, head: base, ownsHead: false, criteria: [], notes: [], ...nothingYet };
}

export const union = <T>(...lists: (readonly T[] | undefined)[]): T[] => [
  ...new Set(lists.flatMap((list) => list ?? [])),
];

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
  Object.assign(work, { head: commit, ownsHead: true });
}

/** Takes in what a person has changed in the worktree or on the branch, and gives those paths. */
export async function takePersonsEdits(run: Run, work: Work, planned?: string[]): Promise<string[]> {
  if (work.worktree) return [];
  const { commit, changes, changedPaths, leftOut } = await run.step(run.next('snapshot'), 'snapshot', {
    commit: work.head,
  });
  const paths = commit === work.head ? [] : pathsOf(changes);
  noteLeftOut(work, leftOut);
  noteRestored(work, paths);
  // Journals of 0.1.0 have no `changedPaths`.
  if (planned && changedPaths) noteUnwritten(work, planned, changedPaths);
  if (commit === work.head) return [];
  Object.assign(work, { head: commit, ownsHead: false, allow: union(work.allow, paths) });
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
  // Such a gate never waited.
  if (gate.continues) return { ...answer, edited: [] };
  if (answer.by !== BY_RULE) {
    work.notes = [];
    for (const each of missing) each.state = 'shown';
  }
  return { ...answer, edited: await takePersonsEdits(run, work) };
}

/** The part of a gate that shows the code and its proof. */
export function evidenceOf({ base, head, proof }: Work, from = base): Pick<Gate, 'checks' | 'criteria' | 'diff'> {
  return proof ? { checks: proof.checks, criteria: proof.criteria, diff: { from, to: head, tree: proof.tree } } : {};
}
