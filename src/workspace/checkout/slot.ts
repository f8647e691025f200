import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listDirectory, readText } from '../../lib/files.ts';
import { writeFile } from '../../lib/write-file.ts';
import { programFolders } from '../commands/environment.ts';
import type { Context } from '../context.ts';
import { git, type GitOptions } from '../git.ts';

/** A folder that holds one checkout, and beside it the engine's records about it, which no command can write. */
export interface Slot {
  context: Context;
  folder: string;
  /** The checkout. It has the repo's name, which some tests look for. */
  path: string;
  /** The engine's index. The checkout's `.git` gets a copy, and is never read back. */
  index: string;
  /** A run's own checkout, where a person may work too. The others are in the pool. */
  ofRun?: boolean;
}

export function slotAt(context: Context, folder: string): Slot {
  // The sandbox would read these characters as a pattern, and PATH is split at colons.
  const name = basename(context.repo.root).replace(/[*?[\]:]/g, '_') || 'repo';
  return { context, folder, path: join(folder, name), index: join(folder, '.kairos-index') };
}

/** A run's checkout keeps the name that it was made with, also after the repo's folder is renamed. */
export function runSlotAt(context: Context, folder: string): Slot {
  const slot = slotAt(context, folder);
  const others = listDirectory(folder).filter((name) => !name.startsWith('.kairos-'));
  const made = [slot.path, ...others.map((name) => join(folder, name))].find((path) => existsSync(join(path, '.git')));
  return { ...slot, path: made ?? slot.path, ofRun: true };
}

export const slotFile = (slot: Slot, name: string): string => join(slot.folder, `.kairos-${name}`);

/** Reads one of the slot's records. They can be rebuilt, so a half-written one counts as absent. */
export function readNote<T>(slot: Slot, name: string): T | undefined {
  try {
    return JSON.parse(readText(slotFile(slot, name)) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeNote(slot: Slot, name: string, value: unknown): void {
  writeFile(slotFile(slot, name), JSON.stringify(value ?? null), { durable: false });
}

const WHOLE_CHECKOUT = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.safecrlf=false',
  'submodule.recurse=false',
];

/** Settings that switch off all filters but LFS and git-crypt, since any other could run a file that an agent wrote. */
function filtersOff(config: Map<string, string>): string[] {
  return [...config].flatMap(([key, command]) => {
    const filter = /^(filter\..+)\.(clean|smudge|process)$/.exec(key)?.[1];
    return filter && !/^"?(\/\S*\/)?git-(lfs|crypt)\b/.test(command) ? [`${key}=`, `${filter}.required=false`] : [];
  });
}

/** Git on the slot's files, with the user's repo as its store and its settings. The user's index and HEAD are not used. */
export async function slotGit(slot: Slot, args: string[], options?: GitOptions): Promise<string> {
  const config = [...WHOLE_CHECKOUT, ...filtersOff(await slot.context.gitConfig())].map((entry) =>
    entry.split(/=(?=[^=]*$)/),
  );
  const env: Record<string, string> = {
    PATH: programFolders().join(':'),
    GIT_DIR: slot.context.repo.gitDirectory,
    GIT_WORK_TREE: slot.path,
    GIT_INDEX_FILE: slot.index,
  };
  let count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  for (const [key = '', value = ''] of config) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return git(slot.path, args, { ...options, env: { ...env, GIT_CONFIG_COUNT: String(count) } });
}
