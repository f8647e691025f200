import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { checkOut } from '../checkout/checkout.ts';
import { readNote, type Slot, slotAt, writeNote } from '../checkout/slot.ts';
import type { Context } from '../context.ts';
import { modifiedAt, removePaths } from '../disk.ts';
import { withLock } from '../lock.ts';
import type { CommandResult } from '../types.ts';
import { type Installer, openInstaller } from './installer.ts';
import type { Project } from './projects.ts';

// The engine's own installs, one for each set of manifests that differs from the user's. Checkouts get copies.

const ALWAYS_KEPT = 3;
const KEPT_FOR_MS = 24 * 3600_000;

const storeFolder = ({ state }: Context) => join(state, 'installs');
const installs = (context: Context) =>
  listDirectory(storeFolder(context)).map((name) => slotAt(context, join(storeFolder(context), name)));

export function findInstall(context: Context, key: string): Slot | undefined {
  const found = installs(context).find((slot) => readNote(slot, 'key') === key);
  if (found) utimesSync(found.folder, new Date(), new Date());
  return found;
}

async function prune(context: Context): Promise<void> {
  const age = ({ folder }: Slot) => Date.now() - (modifiedAt(folder) ?? 0);
  const newestFirst = installs(context).sort((a, b) => age(a) - age(b));
  const unused = newestFirst.filter(
    (slot, index) => !readNote(slot, 'key') || (index >= ALWAYS_KEPT && age(slot) > KEPT_FOR_MS),
  );
  for (const slot of unused) writeNote(slot, 'key', undefined);
  await removePaths(unused.map(({ folder }) => folder));
}

export const withStore = <T>(context: Context, signal: AbortSignal, work: () => Promise<T>): Promise<T> =>
  withLock(`${storeFolder(context)}.lock`, work, signal);

/** Call within `withStore`. The install is kept, under the key that `work` gives, only if it succeeds. */
export async function createInstall(
  context: Context,
  { commit, project, signal }: { commit: string; project: Project; signal: AbortSignal },
  work: (installer: Installer, slot: Slot) => Promise<{ result: CommandResult; key: string }>,
): Promise<CommandResult> {
  await prune(context);
  const slot = slotAt(context, join(storeFolder(context), randomUUID().slice(0, 8)));
  await checkOut(slot, commit);
  const installer = await openInstaller(slot, project, signal);
  const { result, key } = await work(installer, slot);
  if (result.exitCode !== 0) {
    await removePaths([slot.folder]);
    return result;
  }
  // Many packages work without their script, which often only fetches an optional binary.
  const scripts = await installer.runScripts();
  writeNote(slot, 'key', key);
  return scripts ? { ...result, output: `${result.output}\n${scripts.output}`, need: scripts.need } : result;
}
