import { splitNul } from '../changes.ts';
import { gitAbout } from '../git.ts';
import { currentTree, requirePosition, saveEdits } from './checkout.ts';
import { type Slot, slotGit } from './slot.ts';

// Callers hold the slot's lock.

export async function changedPaths(slot: Slot): Promise<string[]> {
  const position = requirePosition(slot);
  const tree = await currentTree(slot, position);
  if (tree === position.tree) return [];
  return splitNul(
    await gitAbout(slot.context.repo.root, ['diff-tree', '-r', '-z', '--name-only'], position.tree, tree),
  );
}

/** Does `work`, and restores the tracked files that were untouched before it. */
export async function keepingTrackedFiles<T>(slot: Slot, work: () => Promise<T>): Promise<T> {
  const modified = async () => splitNul(await slotGit(slot, ['ls-files', '--modified', '-z']));
  const before = new Set(await modified());
  const result = await work();
  const input = (await modified()).flatMap((path) => (before.has(path) ? [] : `${path}\0`)).join('');
  if (input) await slotGit(slot, ['checkout-index', '--force', '-z', '--stdin'], { input });
  return result;
}

export async function undo(slot: Slot, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const before = new Set(await changedPaths(slot));
  const changed = paths.filter((path) => before.has(path));
  if (changed.length === 0) return;
  await saveEdits(slot);
  const source = `--source=${requirePosition(slot).commit}`;
  await slotGit(slot, ['restore', source, '--staged', '--worktree', '--pathspec-from-file=-', '--pathspec-file-nul'], {
    input: changed.map((path) => `:(literal)${path}\0`).join(''),
  });
  // Restoring an ignore file can reveal files that the caller did not see. They must stay out of the next commit.
  if (!changed.some((path) => path.endsWith('.gitignore'))) return;
  const revealed = (await changedPaths(slot)).filter((path) => !before.has(path));
  await undo(slot, revealed);
}
