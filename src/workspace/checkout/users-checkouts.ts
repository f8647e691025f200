import { dirname, join, resolve } from 'node:path';
import { listDirectory, readText } from '../../lib/files.ts';
import type { Repo } from '../../lib/repo.ts';

/** Every checkout of the repo that git knows: this one, the main one, and the linked worktrees. */
export function usersCheckouts({ root, gitDirectory }: Repo): string[] {
  const records = listDirectory(join(gitDirectory, 'worktrees')).map((name) => join(gitDirectory, 'worktrees', name));
  const linked = records.flatMap((folder) => {
    const gitFile = readText(join(folder, 'gitdir'))?.trim();
    return gitFile ? dirname(resolve(folder, gitFile)) : [];
  });
  const named = /^\s*worktree\s*=\s*"?(.*?)"?\s*$/m.exec(readText(join(gitDirectory, 'config')) ?? '')?.[1];
  // For a submodule this is the checkout that holds it.
  const main = /^(.+?)\/\.git(\/|$)/.exec(gitDirectory)?.[1];
  return [...new Set([root, ...linked, ...(named ? [resolve(gitDirectory, named)] : []), ...(main ? [main] : [])])];
}
