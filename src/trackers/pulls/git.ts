import { KairosError } from '../../errors.ts';
import { git, resolveCommit, tryGit } from '../../workspace/git.ts';
import { digest } from '../../workspace/names.ts';
import type { Repo } from '../../workspace/repo.ts';

// Git reaches a remote with the person's own credentials. It never sees a token of ours.
const env: Record<string, string> = process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: '0' };

/** The commit that a ref of a remote holds now, or undefined where it has no such ref. */
export async function fetchRef(
  repo: Repo,
  remote: string,
  ref: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const kept = `refs/kairos/fetched/${digest([remote, ref])}`;
  const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  const { exitCode, stderr } = await tryGit(repo.root, [...args, '--', remote, `+${ref}:${kept}`], { env, signal });
  if (exitCode === 0) return resolveCommit(repo.root, kept);
  if (stderr.includes("couldn't find remote ref")) return undefined;
  throw new KairosError(`Could not fetch ${ref}: ${stderr.trim()}`);
}

export const fetchBranch = (repo: Repo, remote: string, branch: string, signal?: AbortSignal) =>
  fetchRef(repo, remote, `refs/heads/${branch}`, signal);

/** Moves a remote branch to a commit, and only if it is still at `from`. */
export async function push(
  repo: Repo,
  remote: string,
  branch: string,
  from: string | undefined,
  commit: string,
  signal?: AbortSignal,
): Promise<void> {
  // Hooks are off, and it is the pre-push hook that uploads large files.
  const usesLfs = await tryGit(repo.root, ['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']);
  if (usesLfs.exitCode === 0) await git(repo.root, ['lfs', 'push', remote, commit], { env, signal });
  const ref = `refs/heads/${branch}`;
  const args = ['push', '--quiet', '--no-follow-tags', `--force-with-lease=${ref}:${from ?? ''}`];
  await git(repo.root, [...args, '--', remote, `${commit}:${ref}`], { env, signal });
}

export async function mergeBase(repo: Repo, ...commits: string[]): Promise<string | undefined> {
  return (await tryGit(repo.root, ['merge-base', ...commits])).stdout.toString().trim() || undefined;
}

export const countCommits = async (repo: Repo, from: string, to: string): Promise<number> =>
  Number(await git(repo.root, ['rev-list', '--count', `${from}..${to}`]));
