import { UsageError } from '../lib/errors.ts';
import { requireIdentity } from '../workspace/commits.ts';
import { git, resolveCommit } from '../workspace/git.ts';
import type { Repo } from '../lib/repo.ts';

/** The commit that a run starts from. In a repo with no commit, an empty commit is made for the run's branch. */
export async function baseCommit(repo: Repo, revision?: string): Promise<string> {
  const commit = await resolveCommit(repo.root, revision ?? 'HEAD');
  if (commit) return commit;
  if (revision !== undefined)
    throw new UsageError(
      `--base: "${revision}" is no commit here.`,
      'Name a branch, a tag or a commit: git branch --all',
    );
  if (
    await git(repo.root, ['ls-files', '--cached', '--others', '--exclude-standard', '--', ':!.kairos', ':!.kairos-cfg'])
  ) {
    throw new UsageError(
      'This repo has files but no commit, and agents see only what is committed.',
      'Commit them first: git add -A && git commit -m "Start"',
    );
  }
  await requireIdentity(repo);
  return git(repo.root, ['commit-tree', '-m', 'Start', await git(repo.root, ['mktree'])]);
}
