import { lstatSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../changes.ts';
import { isPresent, realPath } from '../disk.ts';
import { maskInFile } from '../secrets.ts';
import { knownChanges } from './known-changes.ts';
import { isEnvFile } from './env-files.ts';
import { storeThroughFilters } from './filters.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';

/** What installs and test runs leave behind. It is no part of a change even where the repo does not ignore it. */
export const TOOL_OUTPUT = [
  '/.kairos/',
  '.DS_Store',
  'node_modules',
  '.pnpm-store/',
  '**/.yarn/install-state.gz',
  '.eslintcache',
  '*.tsbuildinfo',
  '.nyc_output/',
  '.turbo/',
  '/coverage/lcov*',
  '/coverage/coverage-*.json',
  '__pycache__/',
  '*.pyc',
  '*.egg-info/',
  '.venv',
  '.tox/',
  '.hypothesis/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.coverage',
  '.gradle/',
  '.cmake-build/',
  '.meson-build/',
  '.phpunit.cache/',
  '.phpunit.result.cache',
];

/** Folders with ordinary names, which are a tool's output only where one of these files shows that the tool is used. */
const TOOL_FOLDERS = {
  '/target/': ['Cargo.toml', 'pom.xml', 'build.sbt', 'project.clj'],
  '/venv/': ['venv/pyvenv.cfg'],
};

export function toolOutputIn(slot: Slot): string[] {
  const used = Object.entries(TOOL_FOLDERS).filter(([, signs]) =>
    signs.some((sign) => isPresent(join(slot.path, sign))),
  );
  return [...TOOL_OUTPUT, ...used.map(([folder]) => folder)];
}

/** The files that belong in the next commit even if they are ignored. */
export const includedIn = (slot: Slot): string[] =>
  knownChanges(slot)?.included?.filter((path) => !isEnvFile(slot, path) && isPresent(join(slot.path, path))) ?? [];

/** The paths that differ from the engine's index. Unlike `git add`, this starts no git inside a nested repo. */
export async function editedPaths(slot: Slot): Promise<string[]> {
  const args = [
    'ls-files',
    '-z',
    '--modified',
    '--others',
    '--exclude-standard',
    ...toolOutputIn(slot).map((glob) => `--exclude=${glob}`),
  ];
  const paths = splitNul(await slotGit(slot, args)).filter((path) => !isEnvFile(slot, path));
  const nestedRepos = paths.filter((path) => path.endsWith('/'));
  if (nestedRepos.length === 0) return paths;
  // A scaffolding tool ran `git init` in a folder, which would hide that folder's files from the commit.
  for (const [number, folder] of nestedRepos.entries()) {
    renameSync(join(slot.path, folder, '.git'), slotFile(slot, `nested-${Date.now()}-${number}`));
  }
  return editedPaths(slot);
}

/** Git refuses a path that is now behind a link, or is a pipe or a socket. Such a file counts as deleted. */
function isStorable(path: string): boolean {
  if (!isPresent(path) || realPath(dirname(path)) !== dirname(path)) return false;
  const found = lstatSync(path);
  return found.isFile() || found.isSymbolicLink() || found.isDirectory();
}

/** Stores the edits in the user's repo, and gives the resulting tree. */
export async function storeEdits(slot: Slot, paths: string[]): Promise<string> {
  const stored = new Set(paths.filter((path) => isStorable(join(slot.path, path))));
  const deleted = paths.filter((path) => !stored.has(path));
  const values = await slot.context.privateValues();
  for (const path of stored) maskInFile(join(slot.path, path), values);
  const update = (chosen: string[], ...flags: string[]) =>
    slotGit(slot, ['update-index', ...flags, '-z', '--stdin'], { input: chosen.map((path) => `${path}\0`).join('') });
  if (deleted.length > 0) await update(deleted, '--force-remove');
  await update(await storeThroughFilters(slot, [...stored]), '--add', '--remove', '--replace');
  return slotGit(slot, ['write-tree']);
}
