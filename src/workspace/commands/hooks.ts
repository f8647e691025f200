import { isUtf8 } from 'node:buffer';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { splitNul } from '../changes.ts';
import type { Slot } from '../checkout/slot.ts';
import { usersCheckouts } from '../checkout/users-checkouts.ts';
import { isFile, isFolder, isPresent, isWithin, placeFile, realPath, staysWithin } from '../disk.ts';
import { git } from '../git.ts';
import { sharedFolders } from '../sandbox/home.ts';
import { quote } from './quote.ts';

// The user's pre-commit hook, in a checkout of ours with the files beside it where it expects them.

const HUSKY = '.husky/_';
/** Starts a hook that the commit does not hold. */
const LAUNCHER = '.git/pre-commit';

const isExecutable = (path: string) => existsSync(path) && (statSync(path).mode & 0o111) !== 0;
const isEnvFile = (path: string) => /^\.env\b/.test(basename(path));

async function hooksFolder({ context }: Slot): Promise<string> {
  const { root, gitDirectory } = context.repo;
  const chosen = (await context.gitConfig()).get('core.hookspath')?.replace(/^~(?=\/)/, homedir());
  return resolve(root, chosen ?? join(gitDirectory, 'hooks'));
}

/** The user's folders that a checkout of ours stands for, the innermost first, each with its place in ours. */
function counterparts({ context: { repo } }: Slot): [string, string][] {
  const checkouts = usersCheckouts(repo).map((folder): [string, string] => [folder, '.']);
  return [[repo.gitDirectory, '.git'] as [string, string], ...checkouts].sort(([a], [b]) => b.length - a.length);
}

/** Where a path of the user's belongs in our checkout; undefined for one outside the repo. */
function placeOf(slot: Slot, path: string): string | undefined {
  const found = counterparts(slot).find(([folder]) => isWithin(folder, path));
  return found && join(found[1], relative(found[0], path));
}

export async function hookCommand(slot: Slot): Promise<string | undefined> {
  const folder = await hooksFolder(slot);
  const place = placeOf(slot, folder);
  // Husky generates this folder, which only calls the script that the repo holds.
  if (place === HUSKY && isFile(join(slot.path, '.husky/pre-commit'))) return 'sh -e .husky/pre-commit';
  if (place === HUSKY || !isExecutable(join(folder, 'pre-commit'))) return undefined;
  const committed = place !== undefined && !isWithin('.git', place) && isFile(join(slot.path, place, 'pre-commit'));
  return committed ? quote(`./${join(place, 'pre-commit')}`) : LAUNCHER;
}

/** A script's paths into the user's checkouts are made to lead into ours. */
function relocated(slot: Slot, content: Buffer): Buffer | string {
  if (!isUtf8(content)) return content;
  const places = new Map(counterparts(slot));
  const folders = [...places.keys()].map((folder) => folder.replace(/[^\w/]/g, '\\$&'));
  const paths = new RegExp(`(${folders.join('|')})(?![\\w.-])`, 'g');
  return content.toString().replace(paths, (folder) => join(slot.path, places.get(folder) ?? ''));
}

/** The files of a checkout of the user's under `path` that no commit holds. */
async function uncommitted(slot: Slot, path: string, ignoredOnly: boolean): Promise<string[]> {
  const [checkout] = counterparts(slot).find(([folder]) => isWithin(folder, path)) ?? [];
  // The top of a checkout holds much more than hooks.
  if (!checkout || checkout === path) return [];
  const only = ignoredOnly ? ['--ignored', '--exclude-standard'] : [];
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--others', ...only, '--', path];
  return splitNul(await git(checkout, args)).map((file) => join(checkout, file));
}

/** A file that a hook is linked to, or its whole folder where that is one for hooks. */
function withNeighbours(path: string): string {
  const folder = dirname(path);
  return !isFolder(path) && /hook/i.test(basename(folder)) ? folder : path;
}

/**
 * Brings in the hooks and the files beside them, and gives the paths outside the repo that they must read. An agent's
 * worktree gets only files that git ignores, since any other would enter its commit.
 */
export async function placeHooks(slot: Slot, clean: boolean): Promise<string[]> {
  const { gitDirectory } = slot.context.repo;
  const readable: string[] = [];
  const seen = new Set<string>();

  function copy(source: string, place: string): void {
    placeFile(slot.path, place, relocated(slot, readFileSync(source)), statSync(source).mode);
    if (clean) appendFileSync(join(slot.path, '.git/info/exclude'), `/${place.replace(/[*?[\]\\]/g, '\\$&')}\n`);
  }

  async function link(source: string, place: string): Promise<void> {
    const target = realPath(source);
    const ours = join(slot.path, place);
    if (!staysWithin(slot.path, place)) return;
    mkdirSync(dirname(ours), { recursive: true });
    rmSync(ours, { recursive: true, force: true });
    const targetPlace = placeOf(slot, target);
    symlinkSync(targetPlace === undefined ? target : join(slot.path, targetPlace), ours);
    await bring(withNeighbours(target));
  }

  async function bring(source: string, isKnownUncommitted = false): Promise<void> {
    const place = placeOf(slot, source);
    if (!existsSync(source) || isEnvFile(source) || source.endsWith('.sample')) return;
    if (place === undefined) return void readable.push(source);
    if (!isKnownUncommitted && !isWithin('.git', place)) {
      for (const file of await uncommitted(slot, source, !clean)) await bring(file, true);
      return;
    }
    // The commit's own files stay as they are.
    if (seen.has(source) || (isKnownUncommitted && isPresent(join(slot.path, place)))) return;
    seen.add(source);
    if (isFile(source)) return copy(source, place);
    if (!isFolder(source)) return link(source, place);
    if (!isWithin('.git', place) || place === '.git') return;
    for (const name of listDirectory(source)) await bring(join(source, name));
  }

  const folder = await hooksFolder(slot);
  const place = placeOf(slot, folder);
  const hook = join(folder, 'pre-commit');
  // A hook from `core.hooksPath` often goes on to call the repo's own.
  await bring(join(gitDirectory, 'hooks'));
  await bring(place === HUSKY ? dirname(folder) : place === '.' ? hook : folder);
  if (place === undefined) {
    for (const name of listDirectory(folder))
      readable.push(withNeighbours(realPath(join(folder, name))), join(folder, name));
  }
  const start = place === undefined ? hook : `./${join(place, 'pre-commit')}`;
  placeFile(slot.path, LAUNCHER, `#!/bin/sh\nexec ${quote(start)}\n`, 0o755);
  return readable.filter((path) => !sharedFolders().includes(realPath(path)) && !isEnvFile(path));
}
