import { existsSync, lstatSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { listDirectory } from '../../lib/files.ts';
import { splitNul } from '../changes.ts';
import { readNote, type Slot, slotFile, writeNote } from '../checkout/slot.ts';
import { copyPath, fileTool, isFolder, isPresent, removePaths, staysWithin } from '../disk.ts';
import type { Installed } from './installed.ts';
import { relocate } from './relocate.ts';

interface Copies {
  /** Where the checkout was when they were made. */
  root: string;
  copies: Record<string, { source: string; inode: number }>;
}

/** With more changed paths than this, one whole copy is quicker. */
const MOST_REPAIRS = 100;
/** The resolution of file timestamps. */
const CLOCK_TICK_MS = 11;

/** No program can set a file's change time, so this finds every write, however it was disguised. */
async function changedSince(stamp: string, folder: string): Promise<string[]> {
  return splitNul(await fileTool('find', [folder, '-cnewer', stamp, '-print0'], [0, 1])).map(
    (path) => relative(folder, path) || '.',
  );
}

/** The paths to copy again so that `target` equals `source`, given those that changed in either. */
function pathsToRepair(source: string, target: string, changed: Set<string>): string[] {
  const paths = new Set<string>();
  for (const path of changed) {
    // Moving a folder changes its parent too. With the parent untouched, only this folder's entries can differ.
    const stayed =
      (path === '.' || !changed.has(dirname(path))) && [source, target].every((root) => isFolder(join(root, path)));
    if (!stayed) paths.add(path);
    else {
      const [theirs, ours] = [source, target].map((root) => new Set(listDirectory(join(root, path)))) as [
        Set<string>,
        Set<string>,
      ];
      for (const name of [...theirs, ...ours]) if (theirs.has(name) !== ours.has(name)) paths.add(join(path, name));
    }
  }
  const covered = (path: string): boolean => path !== '.' && (paths.has(dirname(path)) || covered(dirname(path)));
  return [...paths].filter((path) => !covered(path));
}

async function copyAgain(source: string, target: string, paths: string[]): Promise<void> {
  await removePaths(paths.map((path) => join(target, path)));
  for (const path of paths) if (isPresent(join(source, path))) await copyPath(join(source, path), join(target, path));
}

/** Paths, from the checkout, of the copies that it holds. */
export const mirroredPaths = (slot: Slot): string[] => Object.keys(readNote<Copies>(slot, 'copies')?.copies ?? {});

/**
 * Gives the checkout its own copy of each folder. With `exact`, a copy that is there is compared and repaired;
 * without, it stays as its user left it. Says whether anything was written.
 */
export async function mirror(slot: Slot, wanted: Installed[], exact: boolean): Promise<boolean> {
  const before = readNote<Copies>(slot, 'copies');
  if (wanted.length === 0 && Object.keys(before?.copies ?? {}).length === 0) return false;
  const [started, nextStarted, finished] = ['started', 'starting', 'finished'].map((name) => slotFile(slot, name)) as [
    string,
    string,
    string,
  ];
  const safe = (path: string) => staysWithin(slot.folder, relative(slot.folder, join(slot.path, path)));
  const placed = wanted.filter(({ path }) => safe(path) && (path.startsWith('..') || staysWithin(slot.path, path)));
  const compare = exact || before?.root !== slot.path;

  async function repairsOf({ source, path }: Installed): Promise<string[]> {
    const target = join(slot.path, path);
    const known = before?.copies[path];
    if (known?.source !== source || !isPresent(target) || !existsSync(finished)) return ['.'];
    if (!compare) return [];
    if (!isFolder(target) || lstatSync(target).ino !== known.inode) return ['.'];
    const changed = await Promise.all([changedSince(started, source), changedSince(finished, target)]);
    const paths = pathsToRepair(source, target, new Set(changed.flat()));
    return paths.length > MOST_REPAIRS ? ['.'] : paths;
  }

  writeFileSync(nextStarted, '');
  const repairs = await Promise.all(placed.map(repairsOf));
  const stale = mirroredPaths(slot).filter((path) => safe(path) && !placed.some((copy) => copy.path === path));
  if (before?.root === slot.path && stale.length + repairs.flat().length === 0) return false;

  writeNote(slot, 'copies', undefined);
  await removePaths(stale.map((path) => join(slot.path, path)));
  await Promise.all(
    placed.map(async (copy, index) => {
      await copyAgain(copy.source, join(slot.path, copy.path), repairs[index] ?? []);
      relocate(copy, slot.path);
    }),
  );
  // The timestamps say that every copy was intact at that time, so they are updated only after a full comparison.
  if (compare) {
    renameSync(nextStarted, started);
    writeFileSync(finished, 'finished');
    await setTimeout(CLOCK_TICK_MS);
  }
  const copies = placed.map(({ source, path }) => [path, { source, inode: lstatSync(join(slot.path, path)).ino }]);
  writeNote(slot, 'copies', { root: slot.path, copies: Object.fromEntries(copies) });
  return true;
}
