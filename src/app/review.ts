import { refuseAgents } from '../engine/answer.ts';
import { carriedBy } from '../engine/record.ts';
import { openStore } from '../engine/store.ts';
import type { ReviewInput } from '../flows/standalone/review.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { chooseBase } from '../proof/check.ts';
import { loadSettings } from '../settings/settings.ts';
import { namesPull } from '../trackers/reference.ts';
import { git, resolveCommit } from '../workspace/git.ts';
import { createRunRecord } from './create.ts';
import { type Move, moveRun } from './drive.ts';
import { nameFrom } from './name.ts';
import { budgetOf, type StartingOptions } from './options.ts';
import type { Output } from './text/output.ts';

export interface ReviewOptions extends StartingOptions {
  post?: string;
  follow: (move: Move) => Promise<Output>;
  /** Shows the report, and asks which findings to post. Absent where nobody can be asked. */
  pickFindings?: (report: string) => Promise<string | undefined>;
}

async function startReview(repo: Repo, subject: string, input: ReviewInput, options: ReviewOptions): Promise<string> {
  const { base, commit } = input;
  if (base === commit)
    throw new UsageError(
      `${subject} has no commits of its own to review.`,
      'Name what to compare it with: --base <rev>',
    );
  return createRunRecord(repo, loadSettings(repo), {
    flow: 'review',
    input,
    name: `review_${nameFrom(subject)}`,
    title: `Review of ${subject}`,
    base,
    budgetUsd: budgetOf(options),
  });
}

async function reviewPull(repo: Repo, typed: string, options: ReviewOptions): Promise<Output> {
  const input = await (await import('../trackers/pulls/review.ts')).fetchPull(repo, loadSettings(repo), typed);
  if (options.base) input.base = await chooseBase(repo, input.commit, options.base);
  const id = await startReview(repo, `pull request ${input.pull.number}`, input, options);
  const output = await options.follow(moveRun(repo, id));
  const rows = carriedBy(await openStore(repo).record(id), 'review');
  if (rows?.length === 0) return output;
  const asks = rows && options.post === undefined && options.pickFindings;
  const picks = asks ? await asks(output.text ?? '') : options.post;
  const withLine = (line = '') => (asks ? line : `${output.text}\n${line}`);
  if (!rows || !picks)
    return {
      ...output,
      text: withLine(`To post findings on the pull request: kairos post ${id} --findings <ids or all>`),
    };
  const posted = await (await import('./post.ts')).postFindings(repo, id, picks);
  return {
    json: { ...(output.json as object), posts: posted.json },
    text: withLine(posted.text),
    exitCode: output.exitCode || posted.exitCode,
  };
}

/** Reviews a branch, a commit or a pull request. */
export async function reviewChange(repo: Repo, branch: string, options: ReviewOptions): Promise<Output> {
  if (options.post !== undefined) refuseAgents();
  if (namesPull(branch)) return reviewPull(repo, branch, options);
  const commit = (await resolveCommit(repo.root, branch)) ?? (await resolveCommit(repo.root, `origin/${branch}`));
  if (!commit && /^\d+$/.test(branch)) return reviewPull(repo, `#${branch}`, options);
  if (!commit) throw new UsageError(`"${branch}" is no branch or commit here.`, 'Fetch it first: git fetch');
  if (options.post !== undefined)
    throw new UsageError(`--post: ${branch} is not a pull request.`, "Name one: kairos review '#12'");
  const base = await chooseBase(repo, commit, options.base);
  const description = await git(repo.root, ['log', '--max-count=30', '--format=%B', `${base}..${commit}`]);
  return options.follow(moveRun(repo, await startReview(repo, branch, { base, commit, description }, options)));
}
