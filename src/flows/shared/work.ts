import { type Answer, BY_RULE, type Gate } from '../../engine/gate.ts';
import type { Criterion, Proof, Receipt } from '../../proof/types.ts';
import type { Run } from '../run.ts';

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
    work.notes.push(
      `You moved the branch while an agent worked, so that was set aside. To bring it back, on the branch: git cherry-pick ${work.head.slice(0, 12)}..${published.setAside.slice(0, 12)}`,
    );
  Object.assign(work, { head: commit, ownsHead: true });
}

/** Takes in what a person has changed in the worktree or on the branch, and gives those paths. */
export async function takePersonsEdits(run: Run, work: Work): Promise<string[]> {
  if (work.worktree) return [];
  const { commit, changes } = await run.step(run.next('snapshot'), 'snapshot', { commit: work.head });
  if (commit === work.head) return [];
  const paths = changes.flatMap(({ path, from }) => (from ? [from, path] : path));
  Object.assign(work, { head: commit, ownsHead: false, allow: union(work.allow, paths) });
  return paths;
}

/** A gate, with the work's notes on it. `edited` names the code that the person changed while it waited. */
export async function gateOn(run: Run, work: Work, gate: Gate): Promise<Answer & { edited: string[] }> {
  const answer = await run.gate({ ...gate, attention: [...(gate.attention ?? []), ...work.notes] });
  // Such a gate never waited.
  if (gate.continues) return { ...answer, edited: [] };
  if (answer.by !== BY_RULE) work.notes = [];
  return { ...answer, edited: await takePersonsEdits(run, work) };
}

/** The part of a gate that shows the code and its proof. */
export function evidenceOf({ base, head, proof }: Work, from = base): Pick<Gate, 'checks' | 'criteria' | 'diff'> {
  return proof ? { checks: proof.checks, criteria: proof.criteria, diff: { from, to: head, tree: proof.tree } } : {};
}
