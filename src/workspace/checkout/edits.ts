import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { splitNul } from '../changes.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';

/** What installs and test runs leave behind. It is no part of a change even where the repo does not ignore it. */
const JUNK = [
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
  '/venv/',
  '.tox/',
  '.hypothesis/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.coverage',
  '.gradle/',
  '/target/',
];

export function isEnvFile({ context }: Slot, path: string): boolean {
  return context.settings.get('env-files').some((file) => file.toLowerCase() === path.toLowerCase());
}

/** The paths that differ from the engine's index. Unlike `git add`, this starts no git inside a nested repo. */
export async function editedPaths(slot: Slot): Promise<string[]> {
  const args = [
    'ls-files',
    '-z',
    '--modified',
    '--others',
    '--exclude-standard',
    ...JUNK.map((glob) => `--exclude=${glob}`),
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

/** Stores the edits in the user's repo, and gives the resulting tree. */
export async function storeEdits(slot: Slot, paths: string[]): Promise<string> {
  const input = paths.map((path) => `${path}\0`).join('');
  await slotGit(slot, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  return slotGit(slot, ['write-tree']);
}
