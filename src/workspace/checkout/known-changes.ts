import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isPresent } from '../disk.ts';
import { readNote, type Slot, writeNote } from './slot.ts';

/** The changes that the engine and its agents made to a checkout since its last commit. Any other change is a person's. */
export interface KnownChanges {
  /** The files as they were left, where that differs from the commit. */
  tree?: string;
  /** When they were left, in milliseconds since 1970. */
  leftAt?: number;
  /** While a writer works, and so after a crash: when its file tools last wrote each path. */
  writing?: Record<string, number>;
  /** Ignored files that belong in the next commit. */
  included?: string[];
}

/** Undefined for a checkout that only runs commands, since its changes need not be kept. */
export function knownChanges(slot: Slot): KnownChanges | undefined {
  if (!slot.ofRun) return undefined;
  return readNote<KnownChanges>(slot, 'account') ?? (basename(slot.folder) === 'main' ? {} : undefined);
}

export const writeKnownChanges = (slot: Slot, known: KnownChanges | undefined): void =>
  writeNote(slot, 'account', known);

/** Records that every change so far is known. */
export function markChangesKnown(slot: Slot, { tree, included }: KnownChanges = {}): void {
  // File times have fractions of a millisecond.
  if (knownChanges(slot)) writeKnownChanges(slot, { tree, included, leftAt: Date.now() + 1 });
}

export function changedAfter(slot: Slot, path: string, time: number): boolean {
  const file = join(slot.path, path);
  return isPresent(file) && lstatSync(file).ctimeMs > time;
}
