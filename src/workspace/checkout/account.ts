import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isPresent } from '../disk.ts';
import { readNote, type Slot, writeNote } from './slot.ts';

/** What the engine and its agents did to a checkout since its last commit. Any other change is a person's. */
export interface Account {
  /** The files as they were left, where that differs from the commit. */
  tree?: string;
  /** When they were left, in milliseconds since 1970. */
  leftAt?: number;
  /** While a writer works, and so after a crash: when its file tools last wrote each path. */
  writing?: Record<string, number>;
  /** Ignored files that belong in the next commit. */
  included?: string[];
}

/** Undefined for a checkout that only runs commands, whose changes are nobody's work. */
export function accountOf(slot: Slot): Account | undefined {
  if (!slot.ofRun) return undefined;
  return readNote<Account>(slot, 'account') ?? (basename(slot.folder) === 'main' ? {} : undefined);
}

export const writeAccount = (slot: Slot, account: Account | undefined): void => writeNote(slot, 'account', account);

/** Records that every change so far is known. */
export function closeAccount(slot: Slot, { tree, included }: Account = {}): void {
  // File times have fractions of a millisecond.
  if (accountOf(slot)) writeAccount(slot, { tree, included, leftAt: Date.now() + 1 });
}

export function changedAfter(slot: Slot, path: string, time: number): boolean {
  const file = join(slot.path, path);
  return isPresent(file) && lstatSync(file).ctimeMs > time;
}
