import { createRunRecord } from '../../engine/create.ts';
import { UsageError } from '../../errors.ts';
import { chooseBase } from '../../proof/check.ts';
import { slugOf } from '../../rules/slug.ts';
import { loadSettings } from '../../settings/settings.ts';
import { git, resolveCommit } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../command.ts';
import { budgetOf, type StartingOptions } from '../request.ts';

export async function review(options: StartingOptions, branch: string): Promise<Output> {
  const repo = await findRepo();
  const commit = (await resolveCommit(repo.root, branch)) ?? (await resolveCommit(repo.root, `origin/${branch}`));
  if (!commit) throw new UsageError(`"${branch}" is no branch or commit here.`, 'Fetch it first: git fetch');
  const base = await chooseBase(repo, commit, options.base);
  if (base === commit)
    throw new UsageError(
      `${branch} has no commits of its own to review.`,
      'Name what to compare it with: --base <rev>',
    );
  const description = await git(repo.root, ['log', '--max-count=30', '--format=%B', `${base}..${commit}`]);
  const id = await createRunRecord(repo, loadSettings(repo), {
    flow: 'review',
    input: { base, commit, description },
    name: `review_${slugOf(branch)}`,
    title: `Review of ${branch}`,
    base,
    budgetUsd: budgetOf(options),
  });
  return attendRun(repo, id, options);
}
