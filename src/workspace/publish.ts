import { type Branch, BY_HAND, mergeByHand, moveBranch, readBranch, withBranchChanges } from './branch.ts';
import { currentTree, moveTo, positionOf } from './checkout/checkout.ts';
import { isOnSideBranch } from './checkout/clone.ts';
import { knownChanges, writeKnownChanges } from './checkout/known-changes.ts';
import { recordUncommittable } from './checkout/left-out.ts';
import { takeFromPool } from './checkout/pool.ts';
import type { Slot } from './checkout/slot.ts';
import { createCommit, isAncestor, snapshotOf } from './commits.ts';
import type { Snapshot } from './types.ts';

// Callers hold the slot's lock.

export async function putAt(slot: Slot, commit: string): Promise<Snapshot> {
  if (!positionOf(slot)) {
    await takeFromPool(slot, commit);
    if (positionOf(slot)) writeKnownChanges(slot, undefined);
  }
  const at = await moveTo(slot, commit);
  return { commit: at.commit, tree: at.tree };
}

/** Moves the branch before the worktree, so that a crash between the two can't lose a person's edits. */
export async function publish(main: Slot, commit: string, known?: Branch): Promise<Snapshot> {
  const branch = known ?? (await readBranch(main.context));
  await moveBranch(main.context, branch, commit);
  const snapshot = await putAt(main, commit);
  const { heldBy, tip, seen } = branch;
  if (heldBy && tip !== commit) return { ...snapshot, branchHeld: true };
  const isLost = !known && tip !== undefined && tip !== seen && !(await isAncestor(main.context.repo, tip, commit));
  return isLost ? { ...snapshot, setAside: tip } : snapshot;
}

async function withWorktreeEdits(main: Slot, commit: string): Promise<string> {
  const position = positionOf(main);
  // If a crash interrupted the checkout, its differences are not a person's edits.
  if (!position || position.changing === 'files') return commit;
  const tree = await currentTree(main, position);
  if (tree === position.tree || tree === (await snapshotOf(main.context.repo, commit)).tree) return commit;
  const edits = await createCommit(main.context, tree, [position.commit], BY_HAND.edits);
  const merged =
    position.commit === commit
      ? edits.commit
      : await mergeByHand(main.context, commit, edits.commit, `in ${main.path}`);
  writeKnownChanges(main, { ...knownChanges(main), tree });
  return merged;
}

export async function takeSnapshot(main: Slot, published: string): Promise<Snapshot> {
  const branch = await readBranch(main.context);
  const onBranch = await withBranchChanges(main.context, branch, published);
  const isAside = isOnSideBranch(main);
  if (isAside && onBranch === published) return snapshotOf(main.context.repo, published);
  const commit = isAside ? onBranch : await withWorktreeEdits(main, onBranch);
  // The branch is created only once the run has written something.
  if (commit !== published || branch.tip || branch.published) return publish(main, commit, branch);
  if (positionOf(main)) await recordUncommittable(main);
  return snapshotOf(main.context.repo, commit);
}
