import type { RunSummary } from '../../engine/summary.ts';
import { KairosError } from '../../lib/errors.ts';
import { listSome } from '../../lib/format.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import { TrackerError } from '../../trackers/http.ts';
import { findDestination } from '../../trackers/pulls/destination.ts';
import { mergeBase } from '../../trackers/pulls/git.ts';
import { openRun, readPullLink } from '../../trackers/pulls/link.ts';
import { sendPull } from '../../trackers/pulls/send.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { foreignCommits } from '../../workspace/transplant.ts';
import { requireProven } from '../merge.ts';
import type { Pass, WatchedIssue } from './state.ts';
import type { Standing } from './status.ts';

const RETRY_MS = 15 * 60_000;

export const isCiFile = (path: string): boolean =>
  /^\.(github|gitea|forgejo)\/(workflows|actions)\/|^\.gitlab\/ci\/|\.gitlab-ci\.ya?ml$/.test(path);

/** Says whether it pushed. A change to CI's own files waits for a person. */
async function push(pass: Pass, issue: WatchedIssue, summary: RunSummary): Promise<boolean> {
  const { repo, signal } = pass;
  const proven = await requireProven(repo, summary);
  const { commit, receipt } = proven;
  const run = { ...(await openRun(repo, summary.id)), signal };
  const to = await findDestination(run);
  if (to.tip && !(await isAncestor(repo, to.tip, commit)))
    throw new KairosError(
      'The remote branch has commits that the run lacks, and watch never forces a push.',
      `Take them in: kairos revise ${summary.id}`,
    );
  const foreign = await foreignCommits(repo, { commit, bases: [receipt.base] }, [to.base.commit, to.tip ?? []].flat());
  if (foreign.length > 0)
    throw new KairosError(
      `${to.base.name} no longer has ${listSome(foreign)}.`,
      `Leave them out: kairos pr ${summary.id} --update`,
    );

  // What came in with a merge of the base is not the run's edit.
  const from = (await mergeBase(repo, to.base.commit, commit)) ?? receipt.base;
  const own = pathsOf(await changedFiles(repo, from, commit)).filter(isCiFile);
  const unpushed = own.length > 0 && to.tip ? pathsOf(await changedFiles(repo, to.tip, commit)) : own;
  const files = own.filter((path) => unpushed.includes(path));
  if (files.length > 0 && !(issue.held?.commit === commit && issue.held.isAllowed)) {
    issue.held = { commit, from, files };
    return false;
  }
  const { posts } = await sendPull(run, to, proven);
  if (posts.error) throw new TrackerError(posts.error, undefined, 400);
  return true;
}

/** Pushes a finished run's commit with its pull request. Gives the standing if that has not happened. */
export async function sendResult(
  pass: Pass,
  issue: WatchedIssue,
  run: RunSummary,
  commit: string,
): Promise<Standing | undefined> {
  const waiting = { lines: ['waiting for you'] };
  const failed = (detail: string) => ({
    lines: ['the work is done, and could not be pushed', 'To try again now: `/kairos resume`'],
    detail,
  });
  const { held, sendFailure } = issue;
  if (sendFailure?.commit === commit && Date.now() < sendFailure.at + RETRY_MS) return failed(sendFailure.message);
  // A person may have pushed it with `kairos pr`.
  if (held?.commit === commit && !held.isAllowed && readPullLink(pass.repo, run.id)?.pushed !== commit) return waiting;
  try {
    if (!(await push(pass, issue, run))) return waiting;
  } catch (error) {
    if (!(error instanceof KairosError) || (error instanceof TrackerError && error.isOutage)) throw error;
    issue.sendFailure = { commit, at: Date.now(), message: [error.message, error.hint].filter(Boolean).join('\n') };
    return failed(issue.sendFailure.message);
  }
  Object.assign(issue, { sent: { commit, at: Date.now() }, held: undefined, sendFailure: undefined });
  await pass.save(issue);
  return undefined;
}
