import { refuseAgents } from '../../engine/answer.ts';
import { createRunRecord } from '../../app/create.ts';
import { openStore } from '../../engine/store.ts';
import { UsageError } from '../../lib/errors.ts';
import type { ReviewInput } from '../../flows/standalone/review.ts';
import { chooseBase } from '../../proof/check.ts';
import { slugOf } from '../../lib/slug.ts';
import { loadSettings } from '../../settings/settings.ts';
import { namesPull } from '../../trackers/reference.ts';
import { git, resolveCommit } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { showRun } from '../show.ts';
import type { Output } from '../../app/text/output.ts';
import { budgetOf, type StartingOptions } from '../../app/options.ts';
import { askLine, discardTypeAhead, hasTerminal } from '../terminal/ask.ts';

interface ReviewOptions extends StartingOptions {
  post?: string;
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
    name: `review_${slugOf(subject)}`,
    title: `Review of ${subject}`,
    base,
    budgetUsd: budgetOf(options),
  });
}

async function askForFindings(report: string): Promise<string | undefined> {
  console.error(report);
  await discardTypeAhead();
  const typed = await askLine('Post which findings on the pull request? Their ids, "all", or Enter for none: ');
  return /^(no?|none)$/i.test(typed ?? '') ? undefined : typed;
}

async function reviewPull(repo: Repo, typed: string, options: ReviewOptions): Promise<Output> {
  const input = await (await import('../../trackers/pulls/review.ts')).fetchPull(repo, loadSettings(repo), typed);
  if (options.base) input.base = await chooseBase(repo, input.commit, options.base);
  const id = await startReview(repo, `pull request ${input.pull.number}`, input, options);
  const output = await showRun(repo, id, options);
  const rows = (await openStore(repo).record(id)).outcome?.carried as unknown[] | undefined;
  if (rows?.length === 0) return output;
  const asks = rows && options.post === undefined && hasTerminal();
  const picks = asks ? await askForFindings(output.text ?? '') : options.post;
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

export async function review(options: ReviewOptions, branch: string): Promise<Output> {
  if (options.post !== undefined) refuseAgents();
  const repo = await findRepo();
  if (namesPull(branch)) return reviewPull(repo, branch, options);
  const commit = (await resolveCommit(repo.root, branch)) ?? (await resolveCommit(repo.root, `origin/${branch}`));
  if (!commit && /^\d+$/.test(branch)) return reviewPull(repo, `#${branch}`, options);
  if (!commit) throw new UsageError(`"${branch}" is no branch or commit here.`, 'Fetch it first: git fetch');
  if (options.post !== undefined)
    throw new UsageError(`--post: ${branch} is not a pull request.`, "Name one: kairos review '#12'");
  const base = await chooseBase(repo, commit, options.base);
  const description = await git(repo.root, ['log', '--max-count=30', '--format=%B', `${base}..${commit}`]);
  return showRun(repo, await startReview(repo, branch, { base, commit, description }, options), options);
}
