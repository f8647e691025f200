import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { realPath } from '../disk.ts';

export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
export const dataHome = (): string => process.env.XDG_DATA_HOME || join(homedir(), '.local/share');
export const stateHome = (): string => process.env.XDG_STATE_HOME || join(homedir(), '.local/state');
export const cacheHome = (): string => process.env.XDG_CACHE_HOME || join(homedir(), '.cache');

/** Those that exist, each with its real path. */
export const realPathsOf = (paths: string[]): Map<string, string> =>
  new Map([...new Set(paths)].filter((path) => existsSync(path)).map((path) => [path, realPath(path)]));

/** The real paths of those that exist. */
export const existing = (paths: string[]): string[] => [...new Set(realPathsOf(paths).values())];

/** A folder that can't be listed has no entries that a command could use. */
export function entriesOf(folder: string): string[] {
  try {
    return listDirectory(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The paths that a list of names, separated by white space, gives under a folder. `*` stands for any one name. */
export function under(folder: string, names: string): string[] {
  const step = (paths: string[], part: string) =>
    part === '*' ? paths.flatMap(entriesOf) : paths.map((path) => join(path, part));
  return names
    .trim()
    .split(/\s+/)
    .flatMap((name) => name.split('/').reduce(step, [folder]));
}

/** The absolute paths in the environment variables whose names match. */
export function namedBy(variables: RegExp): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    variables.test(name) ? value.split(':').filter(isAbsolute) : [],
  );
}

/** The home folder, and the parts of it that may be kept elsewhere. */
export function personalFolders(): string[] {
  const parts = [
    configHome(),
    dataHome(),
    stateHome(),
    cacheHome(),
    ...under(homedir(), 'Documents Downloads Desktop'),
  ];
  // A container's user may have the root as their home.
  const home = homedir() === '/' ? entriesOf('/').filter((path) => path.startsWith('/.')) : [homedir()];
  return existing([...home, ...parts, '/mnt/c/Users']).filter((path) => path !== '/');
}

/** Folders that hold the files of many programs, and so are never opened as one toolchain. */
export function sharedFolders(): string[] {
  const names = ['.local', 'Library/Caches', 'Library/Application Support'];
  return [...personalFolders(), ...existing(names.map((name) => join(homedir(), name)))];
}
