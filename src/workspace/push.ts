import { accessSync, constants } from 'node:fs';
import { resolve, sep } from 'node:path';
import { KairosError } from '../lib/errors.ts';
import { worktreesDirectory } from '../lib/paths.ts';
import { realPath } from './disk.ts';
import { type GitOptions, git, resolveCommit, tryGit } from './git.ts';
import type { Repo } from '../lib/repo.ts';

// A pre-push hook is often a secret scanner, so no commit of a run leaves the machine without passing it.

const HOOK_OUTPUT_CHARACTERS = 4000;

/** Git reaches a remote with the person's own credentials, and asks for them only on a terminal. */
export const remoteEnv: Record<string, string> = process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: '0' };

/** A hook may be a tracked file, so it is never taken from a run's worktree, where an agent could have written it. */
async function ownCheckout({ root }: Repo): Promise<string> {
  if (!realPath(root).startsWith(realPath(worktreesDirectory()) + sep)) return root;
  const [main = ''] = (await git(root, ['worktree', 'list', '--porcelain', '-z'])).split('\0');
  return main.slice('worktree '.length);
}

async function hasHook(checkout: string): Promise<boolean> {
  const path = await git(checkout, ['rev-parse', '--git-path', 'hooks/pre-push'], { asUser: true });
  try {
    accessSync(resolve(checkout, path), constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function pushAsUser(
  checkout: string,
  flags: string[],
  { remote, ref, commit }: { remote: string; ref: string; commit: string },
  options: GitOptions,
): Promise<void> {
  // Many hooks look only at what comes from a branch.
  const source = (await resolveCommit(checkout, ref)) === commit ? ref : commit;
  const args = ['push', '--quiet', '--no-follow-tags', ...flags, '--', remote, `${source}:${ref}`];
  const { exitCode, stdout, stderr } = await tryGit(checkout, args, { ...options, asUser: true });
  if (exitCode === 0) return;
  const output = `${stdout.toString()}${stderr}`.trim().slice(-HOOK_OUTPUT_CHARACTERS);
  const hint = (await hasHook(checkout)) ? 'Your pre-push hook runs on this push, as on your own.' : undefined;
  throw new KairosError(`git push failed: ${output}`, hint);
}

/** Moves a remote branch to a commit, and only if it is still at `from`. */
export async function pushBranch(
  repo: Repo,
  remote: string,
  branch: string,
  from: string | undefined,
  commit: string,
  signal?: AbortSignal,
): Promise<void> {
  const checkout = await ownCheckout(repo);
  const options = { env: remoteEnv, signal };
  const ref = `refs/heads/${branch}`;
  const usesLfs = await tryGit(checkout, ['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']);
  const uploadLargeFiles = async () =>
    usesLfs.exitCode === 0 && git(checkout, ['lfs', 'push', remote, commit], options);
  // A hook must see the push before any file goes out. It may not be one that uploads large files.
  const hooked = await hasHook(checkout);
  if (!hooked) await uploadLargeFiles();
  await pushAsUser(checkout, [`--force-with-lease=${ref}:${from ?? ''}`], { remote, ref, commit }, options);
  if (hooked) await uploadLargeFiles();
}

const hookRuns = new Map<string, Promise<void>>();

/**
 * Shows the hook commits that are about to travel inside some other ref, as a push of the branch `ref` that sends
 * nothing. Throws if it refuses. A commit that has passed is not shown again by this process.
 */
export async function passPrePushHook(repo: Repo, remote: string, ref: string, commits: string[]): Promise<void> {
  const checkout = await ownCheckout(repo);
  if (!(await hasHook(checkout))) return;
  const env = { GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_PUSH: '1' };
  for (const commit of (await git(checkout, ['merge-base', '--independent', ...commits])).split('\n')) {
    const key = [checkout, remote, commit].join('\0');
    const hookRun =
      hookRuns.get(key) ?? pushAsUser(checkout, ['--dry-run', '--force'], { remote, ref, commit }, { env });
    hookRuns.set(key, hookRun);
    await hookRun.catch((error) => {
      hookRuns.delete(key);
      throw error;
    });
  }
}
