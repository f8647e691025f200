import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listDirectory, readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';

/** The file that names the checkout where a run started. Dot files are not sent to other machines. */
export const checkoutNote = (repo: Repo, id: string): string => join(repo.gitDirectory, 'kairos/runs', id, '.checkout');

function isCheckoutOf({ gitDirectory }: Repo, root: string): boolean {
  const dotGit = join(root, '.git');
  if (!statSync(dotGit, { throwIfNoEntry: false })?.isFile()) return dotGit === gitDirectory;
  const target = resolve(root, (readText(dotGit) ?? '').replace(/^gitdir:/, '').trim());
  return target === gitDirectory || dirname(target) === join(gitDirectory, 'worktrees');
}

/**
 * The checkout that a run belongs to, whichever linked worktree a command is typed in: the run's artifacts, settings
 * and dependencies are there. If it was moved, it is found by the run's folder. If it is gone, this one takes over.
 */
export function checkoutOfRun(repo: Repo, id: string): Repo {
  const note = checkoutNote(repo, id);
  if (!id || !existsSync(dirname(note))) return repo;
  const noted = readText(note);
  if (noted === repo.root) return repo;
  if (noted && isCheckoutOf(repo, noted)) return { ...repo, root: noted };
  const worktrees = join(repo.gitDirectory, 'worktrees');
  const linked = listDirectory(worktrees).map((name) =>
    dirname(resolve(worktrees, name, (readText(join(worktrees, name, 'gitdir')) ?? '').trim())),
  );
  const roots = [repo.root, ...[dirname(repo.gitDirectory), ...linked].filter((root) => isCheckoutOf(repo, root))];
  return { ...repo, root: roots.find((root) => existsSync(join(root, '.kairos', id))) ?? repo.root };
}

/** The folder of a run's artifacts. Without a run, the folder that holds those of all runs. */
export const artifactDirectory = (repo: Repo, id = ''): string => join(checkoutOfRun(repo, id).root, '.kairos', id);
