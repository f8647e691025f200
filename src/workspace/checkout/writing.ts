import { join } from 'node:path';
import { matcher, mayWrite, type WritablePaths } from '../../lib/writable-paths.ts';
import { isFile } from '../disk.ts';
import { currentTree, requirePosition } from './checkout.ts';
import { type IgnoredFile, ignoredSince } from './ignored.ts';
import { changedAfter, knownChanges, markChangesKnown, writeKnownChanges } from './known-changes.ts';
import { recordHandEdits, recordIgnored, recordSubmoduleEdits, recordUncommittable } from './left-out.ts';
import type { Slot } from './slot.ts';
import { submodulePaths } from './submodules.ts';
import { undo } from './undo.ts';

// Callers hold the slot's lock.

/** A person may have edited while the writer was suspended. What it may not write itself is set aside. */
export async function startWriting(slot: Slot, paths: WritablePaths): Promise<void> {
  const known = knownChanges(slot);
  if (known?.tree) {
    const position = requirePosition(slot);
    const allowed = mayWrite(paths);
    const tree = await currentTree(slot, position);
    await recordUncommittable(slot);
    await undo(slot, await recordHandEdits(slot, position, tree, (path) => !allowed(path)));
  }
  writeKnownChanges(slot, { tree: known?.tree, included: known?.included, writing: known?.writing ?? {} });
}

export function noteWrite(slot: Slot, path: string): void {
  const known = knownChanges(slot);
  writeKnownChanges(slot, { ...known, writing: { ...known?.writing, [path]: Date.now() } });
}

/**
 * The files that belong in the commit even if they are ignored: what the writer's file tools wrote, and what its
 * commands wrote where the approval names the ignored file or folder.
 */
async function meantFiles(
  slot: Slot,
  paths: WritablePaths,
  startedAt: number,
  ignored: IgnoredFile[],
): Promise<string[]> {
  const isNamed = ({ path, root }: IgnoredFile) =>
    paths.allow.some((glob) => glob.startsWith(root) && matcher([glob])(path));
  const submodules = await submodulePaths(slot);
  const allowed = mayWrite(paths);
  return [
    ...Object.keys(knownChanges(slot)?.writing ?? {}),
    ...paths.allow.filter((path) => changedAfter(slot, path, startedAt)),
    ...ignored.filter(isNamed).map(({ path }) => path),
  ].filter(
    (path) =>
      allowed(path) &&
      isFile(join(slot.path, path)) &&
      !submodules.some((submodule) => path.startsWith(`${submodule}/`)),
  );
}

export async function stopWriting(slot: Slot, paths: WritablePaths, startedAt: number): Promise<void> {
  const known = knownChanges(slot);
  const ignored = await ignoredSince(slot, startedAt);
  const included = [...new Set([...(known?.included ?? []), ...(await meantFiles(slot, paths, startedAt, ignored))])];
  writeKnownChanges(slot, { ...known, included });
  const allowed = mayWrite(paths);
  await recordIgnored(
    slot,
    ignored.filter(({ path }) => allowed(path) && !included.includes(path)),
  );
  await recordSubmoduleEdits(slot);
  markChangesKnown(slot, { tree: await currentTree(slot, requirePosition(slot)), included });
}
