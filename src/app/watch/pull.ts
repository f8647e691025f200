import type { Reopening } from '../../engine/attempt.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { readPullLink } from '../../trackers/pulls/link.ts';
import { readPullRequest } from '../../trackers/pulls/remarks.ts';
import type { Pull } from '../../trackers/types.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { reopenable } from '../revise.ts';
import { findOurs, post } from './comments.ts';
import { examine, type Health, type Problem, threadId } from './problems.ts';
import { sendResult } from './send.ts';
import type { Pass, Repair, WatchedIssue } from './state.ts';
import type { Standing } from './status.ts';

export const MOST_ROUNDS = 3;
/** How long CI gets to report for the first time, in a project whose base has no checks. */
const NO_CI_MS = 10 * 60_000;
const RULE = 'kairos watch repairs failed checks, conflicts, and threads by people who can push';

export type PullStanding = Standing & { reopening?: Reopening };

const roundName = (pull: number, round: number) => `repair ${pull} ${round}`;
const listed = (problems: Problem[]) => [...new Set(problems.map(({ text }) => text))];

export const repairing = ({ round, reasons }: Repair): string =>
  `Repair ${round} of ${MOST_ROUNDS}, for ${reasons.join(' and ')}.`;

const countFlows = async ({ store }: Pass, id: string) =>
  (await store.events(id)).filter(({ type }) => type === 'flow-started').length;

/** The rounds are counted on the pull request too, so that an older copy of the state can't allow more. */
async function roundsSoFar(pass: Pass, issue: WatchedIssue, { number }: Pull): Promise<number> {
  const notes = await pass.watching.notes({ number });
  while (await findOurs(pass, notes, roundName(number, issue.rounds + 1))) issue.rounds++;
  return issue.rounds;
}

async function planRepair(
  pass: Pass,
  issue: WatchedIssue,
  run: RunSummary,
  health: Health,
  due: Problem[],
): Promise<Repair | undefined> {
  const { work, reopening } = await reopenable(pass.repo, run);
  const news = await readPullRequest(pass.repo, run.id, work);
  const has = (kind: Problem['kind']) => due.some((problem) => problem.kind === kind);
  const remarks = news.remarks?.filter((remark) =>
    remark.job === undefined
      ? due.some(({ id }) => id === threadId(remark))
      : has('ci') && !health.notOurs.includes(remark.job),
  );
  if (!remarks?.length && !has('conflict')) {
    // A thread was resolved, or a check was run again, since the last look.
    issue.threads = undefined;
    return undefined;
  }
  issue.tried.push(...due.map(({ id }) => id));
  return {
    round: ++issue.rounds,
    reasons: listed(due),
    from: work.head,
    flows: await countFlows(pass, run.id),
    reopening: reopening({ ...news, remarks, onto: has('conflict') ? health.baseTip : news.onto, unasked: RULE }),
  };
}

async function reportRepair(pass: Pass, run: RunSummary, number: number, repair: Repair): Promise<void> {
  const result =
    run.head === repair.from
      ? 'Nothing was changed, so this is left to a person.'
      : `The result is proven again, and pushed as ${run.head?.slice(0, 12)}.`;
  const comment = { name: roundName(number, repair.round), text: `${repairing(repair)} ${result}`, run: run.id };
  await post(pass, { number }, await pass.watching.notes({ number }), comment);
}

async function isGreen({ watching }: Pass, issue: WatchedIssue, { ci, baseTip }: Health): Promise<boolean> {
  if (ci !== 'none') return ci === 'passed';
  const hasWaited = Date.now() > (issue.sent?.at ?? 0) + NO_CI_MS;
  return hasWaited && baseTip !== undefined && (await watching.checks(baseTip)).length === 0;
}

async function followPull(
  pass: Pass,
  issue: WatchedIssue,
  run: RunSummary,
  pull: Pull & { isDraft: boolean },
  head: string,
): Promise<PullStanding> {
  const standing = (title: string, ...lines: string[]) => ({
    lines: [title, `The pull request: ${pull.url}`, ...lines],
  });
  // The forge has not caught up with the push yet.
  if (pull.commit !== head && (await isAncestor(pass.repo, pull.commit, head))) return standing('waiting for CI');
  const health = await examine(pass, issue, pull, head);
  const { problems, notOurs } = health;
  const due = problems.filter(({ id, needsPerson }) => !needsPerson && !issue.tried.includes(id));
  if (due.length > 0 && issue.rounds < MOST_ROUNDS && (await roundsSoFar(pass, issue, pull)) < MOST_ROUNDS) {
    issue.repair = await planRepair(pass, issue, run, health, due);
    await pass.save(issue);
    return issue.repair ? { lines: [], reopening: issue.repair.reopening } : standing('waiting for CI');
  }
  if (problems.length > 0) {
    const spent = issue.rounds >= MOST_ROUNDS ? `All ${MOST_ROUNDS} repairs are used. ` : '';
    return standing('the pull request needs a person', `${spent}Still open: ${listed(problems).join(', ')}.`);
  }
  if (notOurs.length > 0)
    return standing(
      'waiting for the base',
      `Not repaired, since it fails or is still running on ${pull.base} too: ${notOurs.join(', ')}.`,
    );
  if (pull.commit !== head)
    return standing('the pull request has newer commits', 'Kairos has not proven those. A repair would take them in.');
  if (!(await isGreen(pass, issue, health))) return standing('waiting for CI');
  // Only once, since a person may turn it back into a draft.
  if (pull.isDraft && !issue.wasMarkedReady) await pass.watching.markReady(pull);
  issue.wasMarkedReady = true;
  return standing('ready for review');
}

/** Takes a finished run one step nearer to a green pull request. */
export async function tendPull(pass: Pass, issue: WatchedIssue, run: RunSummary): Promise<PullStanding> {
  const { head, outcome } = run;
  const { repair } = issue;
  if (!head || outcome?.result === 'reported')
    return { lines: ['done, with no code to push'], detail: outcome?.lines.join('\n') };
  if (repair && repair.flows === (await countFlows(pass, run.id))) return { lines: [], reopening: repair.reopening };

  const linked = () => readPullLink(pass.repo, run.id)?.number;
  const known = linked();
  const pull = known === undefined ? undefined : (await pass.openPulls()).find(({ number }) => number === known);
  if (known !== undefined && !pull) return { lines: ['done', 'Its pull request is merged or closed.'] };
  const isNew = issue.sent?.commit !== head;
  const unsent = isNew ? await sendResult(pass, issue, run, head) : undefined;
  if (unsent) return unsent;
  if (repair && pull) await reportRepair(pass, run, pull.number, repair);
  issue.repair = undefined;
  if (pull && !isNew) return followPull(pass, issue, run, pull, head);
  const { url } = pull ?? (await pass.forge.readPull(linked() ?? 0));
  return { lines: ['waiting for CI', `The pull request: ${url}`] };
}
