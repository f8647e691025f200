import { KairosError } from '../../lib/errors.ts';
import { splitNul } from '../../workspace/changes.ts';
import { git, resolveCommit, tryGit } from '../../workspace/git.ts';
import { digest } from '../../workspace/names.ts';
import { remoteEnv as env } from '../../workspace/push.ts';
import type { Repo } from '../../lib/repo.ts';

/** The commit that a ref of a remote holds now, or undefined where it has no such ref. */
export async function fetchRef(
  repo: Repo,
  remote: string,
  ref: string,
  signal?: AbortSignal,
  options: string[] = [],
): Promise<string | undefined> {
  const kept = `refs/kairos/fetched/${digest([remote, ref])}`;
  const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  const { exitCode, stderr } = await tryGit(repo.root, [...args, ...options, '--', remote, `+${ref}:${kept}`], {
    env,
    signal,
  });
  if (exitCode === 0) return resolveCommit(repo.root, kept);
  if (stderr.includes("couldn't find remote ref")) return undefined;
  throw new KairosError(`Could not fetch ${ref}: ${stderr.trim()}`);
}

export const fetchBranch = (repo: Repo, remote: string, branch: string, signal?: AbortSignal) =>
  fetchRef(repo, remote, `refs/heads/${branch}`, signal);

export async function mergeBase(repo: Repo, ...commits: string[]): Promise<string | undefined> {
  return (await tryGit(repo.root, ['merge-base', ...commits])).stdout.toString().trim() || undefined;
}

export const countCommits = async (repo: Repo, from: string, to: string): Promise<number> =>
  Number(await git(repo.root, ['rev-list', '--count', `${from}..${to}`]));

/** The number that a line of `to` had in `from`, or undefined if the change wrote it. */
export async function oldLineOf(
  repo: Repo,
  from: string,
  to: string,
  file: string,
  line: number,
): Promise<number | undefined> {
  const patch = await git(repo.root, ['diff-tree', '-p', '-U0', from, to, '--', `:(literal)${file}`]);
  let shift = 0;
  for (const [, removed = '1', first, added = '1'] of patch.matchAll(/^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)) {
    // A hunk that adds nothing names the line before it.
    const start = Number(first) + (added === '0' ? 1 : 0);
    if (line < start) break;
    if (line < start + Number(added)) return undefined;
    shift += Number(removed) - Number(added);
  }
  return line + shift;
}

/** Those of `paths` that hold git's conflict markers in a tree or a commit. */
export async function filesWithMarkers(repo: Repo, tree: string, paths: string[]): Promise<string[]> {
  const args = ['--literal-pathspecs', 'grep', '-zIlE', '^(<{7}|>{7}) ', tree, '--', ...paths];
  return splitNul((await tryGit(repo.root, args)).stdout.toString()).map((found) => found.slice(tree.length + 1));
}
