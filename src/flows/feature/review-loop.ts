import { resolveConstraints } from '../../artifacts/ledger.ts';
import type { TaskResult } from '../../contracts/results.ts';
import {
  blockingIn,
  describeRow,
  mustRecheck,
  type Reviewer,
  REVIEWER_ROLES,
  type ReviewRow,
  rowsOf,
} from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import type { Row } from '../../engine/rows.ts';
import { isDocPath } from '../../lib/file-kinds.ts';
import { plural } from '../../lib/format.ts';
import { settleBaseline } from '../shared/baseline.ts';
import { markHeard, unheard } from '../shared/instructions.ts';
import { reviewersTestsBrief, settleFindings } from '../shared/reproduced.ts';
import { reviewWave } from '../shared/review-wave.ts';
import { addNotes } from '../shared/work.ts';
import type { Written } from '../shared/write.ts';
import { markFixed, raiseAtReview } from './decisions.ts';
import { measureDiff } from './diff.ts';
import { briefOf, factsOf, type Feature, isFromFirstRelease, runs } from './feature.ts';
import { fix, proveFeature } from './fix.ts';
import { learn, recordBaseline, recordReview } from './progress.ts';
import { autoFixBudget } from './rules/size.ts';

export const activeReviewers = (feature: Feature): Reviewer[] =>
  REVIEWER_ROLES.filter((reviewer) => runs(feature, reviewer));

async function callReviewers(run: Run, feature: Feature, reviewers: Reviewer[]): Promise<void> {
  const { work, ledger } = feature;
  const brief = [
    ...briefOf(feature, 'triage', 'requirements', 'architecture'),
    { title: 'Risks that the person has accepted', text: ledger.acceptedRisks.join('\n') },
  ];
  const subject = {
    base: feature.reviewBase,
    commit: work.head,
    brief,
    proof: work.proof,
    settled: isFromFirstRelease(feature) ? undefined : feature.decisions.left,
  };
  const review = await reviewWave(run, subject, reviewers, feature.review);
  recordReview(feature, { review });
  for (const reviewer of reviewers)
    resolveConstraints(ledger, review[reviewer]?.result.constraints_met ?? [], reviewer, rowsOf(review));
  learn(feature, { uncoveredForQa: review['test-verifier']?.result.uncovered?.some(({ route }) => route === 'QA') });
}

/**
 * Brings the review up to the work's last commit. A reviewer that has not looked yet always runs. The others look
 * again at any change if `whom` is `all`, and otherwise only at one that concerns them.
 */
export async function reviewChanges(
  run: Run,
  feature: Feature,
  whom: 'all' | 'concerned',
  fixed: ReviewRow[] = [],
): Promise<void> {
  const due: Reviewer[] = [];
  for (const reviewer of activeReviewers(feature)) {
    const report = feature.review[reviewer];
    if (report?.commit === feature.work.head) continue;
    const changes = report
      ? await run.step(run.next('changes'), 'changes', { from: report.commit, to: feature.work.head })
      : [];
    const paths = changes.map(({ path }) => path);
    // Documents can't make a test weaker.
    const skipsDocs = reviewer === 'test-verifier' && !isFromFirstRelease(feature);
    const concerns = (path: string) => !skipsDocs || !isDocPath(path);
    if (!report || (whom === 'all' ? paths.some(concerns) : mustRecheck(reviewer, report, paths, fixed)))
      due.push(reviewer);
  }
  await callReviewers(run, feature, due);
}

/** One pass of the implementer over rows or a request, proven. False if it changed nothing. */
export async function fixPass(run: Run, feature: Feature, rows: Row[], request?: string): Promise<boolean> {
  const { work } = feature;
  const pass = run.scope(run.next('fix'));
  const before = work.head;
  if (!feature.baseline) recordBaseline(feature, await settleBaseline(pass, work));
  const hasDocs = feature.finished.includes('documentation') || feature.facts.written.some(isDocPath);
  const list = (title: string, listed: Row[]) => ({ title, text: listed.map(describeRow).join('\n') });
  const written: Written & Pick<TaskResult<'fix'>, 'disputes'> = await fix(
    pass,
    feature,
    [
      ...(request && hasDocs ? [{ say: 'Keep the docs in this change true.' }] : []),
      // A request may name findings by their ids.
      ...(request
        ? [list('Open findings, to fix only if the person asks', rowsOf(feature.review)), { person: request }]
        : []),
      ...(rows.length > 0 ? [{ say: 'Fix these findings.' }, list('Findings', rows)] : []),
      ...reviewersTestsBrief(rows),
    ],
    rows,
  );
  const { summary, risks, questions, disputes } = written;
  await settleFindings(pass, work, rows, disputes);
  markHeard(work);
  const notable = risks.filter(({ impact }) => impact !== 'low');
  const isReviewedAgain = work.head !== before && activeReviewers(feature).length > 0 && !isFromFirstRelease(feature);
  if (isReviewedAgain) raiseAtReview(feature, notable);
  addNotes(
    work,
    ...(isReviewedAgain ? [] : notable).map(
      ({ impact, description }) => `The fix raises a ${impact} risk: ${description}`,
    ),
    ...questions.map((text) => `The implementer asks: ${text}`),
  );
  if (work.head === before) {
    if (!disputes?.length) addNotes(work, `The fix pass changed nothing. It says: ${summary}`);
    return false;
  }
  await proveFeature(pass, feature, 'related');
  await measureDiff(pass, feature);
  return true;
}

/** Credits each reviewer with those of its rows that a recheck no longer raises. */
export function countFixed(feature: Feature, rows: ReviewRow[]): void {
  const open = rowsOf(feature.review);
  const fixedBy = { ...feature.fixedBy };
  for (const fixed of rows) {
    const { id, reviewer, file, description } = fixed;
    const isSame = (row: ReviewRow) =>
      row.reviewer === reviewer && row.file === file && row.description === description;
    if (open.some((row) => row.id === id || isSame(row))) continue;
    fixedBy[reviewer] = (fixedBy[reviewer] ?? 0) + 1;
    markFixed(feature.decisions, fixed);
  }
  recordReview(feature, { fixedBy });
}

/** Fixes what the reviewers block on, until nothing blocks, nothing improves or the budget is spent. */
export async function autoFix(run: Run, feature: Feature): Promise<void> {
  // In a review-only run, nobody has approved any writing yet.
  const budget = feature.finished.includes('implementer')
    ? autoFixBudget(feature.pipeline, factsOf(feature).effort)
    : 0;
  let blocking = blockingIn(feature.review);
  while (blocking.length > 0 && feature.autoFixesUsed < budget) {
    const before = blocking;
    const round = feature.autoFixesUsed + 1;
    if (await fixPass(run, feature, before)) {
      const blockers = activeReviewers(feature).filter((role) => before.some(({ reviewer }) => reviewer === role));
      await callReviewers(run, feature, blockers);
      countFixed(feature, before);
    }
    blocking = blockingIn(feature.review);
    const stalled = blocking.length >= before.length;
    const isLast = blocking.length > 0 && round === budget;
    const ending = stalled ? ', so it stopped' : isLast ? ', and no round is left' : '';
    const line = `Automatic fix ${round} of ${budget} began with ${plural(before.length, 'blocking finding')} and left ${blocking.length}${ending}`;
    recordReview(feature, { autoFixesUsed: round, loops: [...feature.loops, line] });
    if (stalled) break;
  }
  await reviewChanges(run, feature, 'all');
}

/** Whether the person has said something since the code was written that no writer has had. */
export const awaitsWriter = (feature: Feature): boolean =>
  feature.finished.includes('implementer') && !isFromFirstRelease(feature) && unheard(feature.work).length > 0;

export const isReviewed = (feature: Feature): boolean =>
  feature.reviewed === feature.work.head &&
  !awaitsWriter(feature) &&
  activeReviewers(feature).every((reviewer) => feature.review[reviewer]);
