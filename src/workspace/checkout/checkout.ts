import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { KairosError } from '../../lib/errors.ts';
import { createCommit, createScratchCommit, isAncestor, savedRef, snapshotOf, updateRefs } from '../commits.ts';
import { isFile, removePaths } from '../disk.ts';
import type { Rescued, Snapshot } from '../types.ts';
import { hasClone, pointClone, refreshClone } from './clone.ts';
import { editedPaths, includedIn, storeEdits } from './edits.ts';
import { markChangesKnown } from './known-changes.ts';
import { recordHandEdits, recordUncommittable } from './left-out.ts';
import { readNote, type Slot, slotGit, writeNote } from './slot.ts';
import { fillSubmodules } from './submodules.ts';

// Callers hold the slot's lock.

interface Position extends Snapshot {
  /** Set while the index, or the files too, are being changed. After a crash it says what can't be trusted. */
  changing?: 'index' | 'files';
}

/** The commit that the checkout is at; undefined where it is missing or half made. */
export function positionOf(slot: Slot): Position | undefined {
  return existsSync(slot.path) ? readNote<Position>(slot, 'position') : undefined;
}

export function requirePosition(slot: Slot): Position {
  const position = positionOf(slot);
  if (position) return position;
  throw new KairosError(`The worktree ${slot.path} was deleted.`, 'Rebuild it: kairos resume');
}

async function settle(slot: Slot, { commit, tree }: Snapshot): Promise<Snapshot> {
  await pointClone(slot, commit);
  writeNote(slot, 'position', { commit, tree });
  markChangesKnown(slot);
  return { commit, tree };
}

/** The edits that this process last stored in each checkout's index. A writer's are asked for several times in a row. */
const lastStored = new Map<string, { index: string; tree: string; paths: string[]; included: string[] }>();

/** Git replaces the index at every write, so this changes whenever anything else has used it. */
function indexVersion(slot: Slot, { commit }: Position): string {
  const stats = statSync(slot.index, { bigint: true, throwIfNoEntry: false });
  return [commit, stats?.ino, stats?.ctimeNs, stats?.size].join();
}

async function unchangedTree(slot: Slot, position: Position): Promise<string | undefined> {
  const last = lastStored.get(slot.index);
  if (last?.index !== indexVersion(slot, position)) return undefined;
  const included = includedIn(slot);
  const hasSameFiles =
    included.every((path) => last.paths.includes(path)) && last.included.every((path) => included.includes(path));
  return hasSameFiles && (await editedPaths(slot)).length === 0 ? last.tree : undefined;
}

/** The tree of the files as they are now. */
export async function currentTree(slot: Slot, position: Position): Promise<string> {
  rmSync(`${slot.index}.lock`, { force: true });
  const unchanged = position.changing === 'index' && (await unchangedTree(slot, position));
  if (unchanged) return unchanged;
  if (position.changing || !existsSync(slot.index)) await slotGit(slot, ['read-tree', '--reset', position.commit]);
  const included = includedIn(slot);
  const paths = [...new Set([...(await editedPaths(slot)), ...included])];
  if (paths.length === 0) return position.tree;
  writeNote(slot, 'position', { changing: 'index', ...position });
  const tree = await storeEdits(slot, paths);
  // A deleted file that comes back may be ignored, and would then not be noticed.
  if (paths.every((path) => isFile(join(slot.path, path))))
    lastStored.set(slot.index, { index: indexVersion(slot, position), tree, paths, included });
  return tree;
}

/** Overwrites tracked files with a commit's, and leaves the others. */
export async function checkOut(slot: Slot, commit: string): Promise<Snapshot> {
  const target = await snapshotOf(slot.context.repo, commit);
  const position = positionOf(slot);
  if (position) writeNote(slot, 'position', { ...position, changing: 'files' });
  else await removePaths([slot.folder]);
  mkdirSync(slot.path, { recursive: true });
  rmSync(`${slot.index}.lock`, { force: true });
  await Promise.all([slotGit(slot, ['read-tree', '--reset', '-u', target.commit]), refreshClone(slot)]);
  await fillSubmodules(slot);
  return settle(slot, target);
}

async function saveWork(slot: Slot, position: Position, tree: string): Promise<string> {
  const { context } = slot;
  const edited = tree !== position.tree;
  const commit = edited
    ? await createScratchCommit(context.repo, tree, [position.commit], 'Unfinished work')
    : position.commit;
  const [ref = ''] = savedRef(context, commit);
  await updateRefs(context.repo, [[ref, commit]]);
  return ref;
}

export async function saveEdits(slot: Slot): Promise<Rescued[]> {
  const position = positionOf(slot);
  const tree = position && (await currentTree(slot, position));
  if (!position || !tree || tree === position.tree) return [];
  return [{ kind: 'commit', name: 'files as you left them', ref: await saveWork(slot, position, tree) }];
}

/** Puts the checkout at a commit. Edits and commits that it would lose are first saved to a ref. */
export async function moveTo(slot: Slot, commit: string): Promise<Snapshot> {
  const position = positionOf(slot);
  if (!position) return checkOut(slot, commit);
  const tree = await currentTree(slot, position);
  const edited = tree !== position.tree;
  // If a crash interrupted the checkout, its differences are not a person's edits.
  const isWhole = position.changing !== 'files';
  if (isWhole) await recordUncommittable(slot);
  if (!edited && position.commit === commit) {
    markChangesKnown(slot);
    const intact = !position.changing && hasClone(slot);
    return intact ? position : settle(slot, position);
  }
  const kept = edited
    ? tree === (await snapshotOf(slot.context.repo, commit)).tree
    : await isAncestor(slot.context.repo, position.commit, commit);
  if (!kept) await saveWork(slot, position, tree);
  if (!kept && edited && isWhole) await recordHandEdits(slot, position, tree);
  return checkOut(slot, commit);
}

/** Commits the edits, and points `ref` at the commit. */
export async function commitEdits(slot: Slot, message: string, ref?: string): Promise<Snapshot> {
  const position = requirePosition(slot);
  const tree = await currentTree(slot, position);
  if (tree === position.tree) {
    markChangesKnown(slot);
    return { commit: position.commit, tree };
  }
  const snapshot = await createCommit(slot.context, tree, [position.commit], message);
  if (ref) await updateRefs(slot.context.repo, [[ref, snapshot.commit]]);
  return settle(slot, snapshot);
}
