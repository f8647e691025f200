import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import type { Context } from '../context.ts';
import { mirroredPaths } from '../dependencies/mirror.ts';
import { removePaths } from '../disk.ts';
import { tryLock } from '../lock.ts';
import type { Snapshot } from '../types.ts';
import { checkOut, positionOf } from './checkout.ts';
import { removeEnvFiles } from './env-files.ts';
import { type Slot, slotAt, slotFile, slotGit, writeNote } from './slot.ts';

// Checkouts that no run owns, shared by all runs and processes. Resetting one costs far less than making one.

const POOL_SIZE = 4;

const poolSlot = (context: Context, number: number) => slotAt(context, join(context.state, 'pool', String(number)));
const numbersUpTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

function lockFirst(slots: Slot[], suits: (slot: Slot) => boolean): { slot: Slot; release: () => void } | undefined {
  for (const slot of slots) {
    const release = tryLock(`${slot.folder}.lock`);
    if (release && suits(slot)) return { slot, release };
    release?.();
  }
  return undefined;
}

function madeSlots(context: Context): Slot[] {
  const numbers = listDirectory(join(context.state, 'pool')).map(Number).filter(Number.isInteger);
  return numbers.map((number) => poolSlot(context, number));
}

const isWhole = (slot: Slot) => positionOf(slot) !== undefined;

/** Locks a free checkout of the pool, preferring one that exists already. */
export function borrow(context: Context): { slot: Slot; release: () => void } {
  let borrowed = lockFirst(madeSlots(context), isWhole);
  for (let number = 1; !borrowed; number++) borrowed = lockFirst([poolSlot(context, number)], () => true);
  return borrowed;
}

/** Leaves exactly a commit's files, and the copies of dependencies, which `mirror` checks. */
export async function reset(slot: Slot, commit: string): Promise<Snapshot> {
  if (!isWhole(slot)) return checkOut(slot, commit);
  const kept = mirroredPaths(slot).map((path) => `--exclude=/${path.replace(/[*?[\]\\]/g, '\\$&')}`);
  try {
    const snapshot = await checkOut(slot, commit);
    await slotGit(slot, ['clean', '-ffdxq', ...kept]);
    return snapshot;
  } catch {
    // A test can leave what git can't remove, such as a folder without permissions.
    writeNote(slot, 'position', undefined);
    return checkOut(slot, commit);
  }
}

/** Moves a free checkout from the pool to a run, if there is one. */
export async function takeFromPool(slot: Slot, commit: string): Promise<void> {
  const borrowed = lockFirst(madeSlots(slot.context).reverse(), isWhole);
  if (!borrowed) return;
  try {
    await Promise.all([
      reset(borrowed.slot, commit),
      removePaths([slot.folder, slotFile(borrowed.slot, 'cache'), slotFile(borrowed.slot, 'builds')]),
    ]);
    writeNote(borrowed.slot, 'prepared', undefined);
    mkdirSync(dirname(slot.folder), { recursive: true });
    renameSync(borrowed.slot.folder, slot.folder);
  } finally {
    borrowed.release();
  }
}

/** Removes a run's checkout. While the pool has room it goes there, without the user's private files. */
export async function returnToPool(slot: Slot): Promise<void> {
  const places = numbersUpTo(POOL_SIZE).map((number) => poolSlot(slot.context, number));
  const place = isWhole(slot) ? lockFirst(places, ({ folder }) => !existsSync(folder)) : undefined;
  if (!place) {
    if (isWhole(slot)) writeNote(slot, 'position', undefined);
    return removePaths([slot.folder]);
  }
  try {
    removeEnvFiles(slot);
    renameSync(slot.folder, place.slot.folder);
  } finally {
    place.release();
  }
}
