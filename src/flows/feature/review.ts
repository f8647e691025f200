import { mitigationOf, resolveConstraints } from '../../artifacts/ledger.ts';
import { REVIEWERS, type ReviewRow, rowsOf } from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { isAsked } from '../../engine/rows.ts';
import { listSome } from '../../lib/format.ts';
import { describeFinding } from '../../proof/describe.ts';
import { isSound, openFindings } from '../shared/prove.ts';
import { evidenceOf, grant, hasCommits, union } from '../shared/work.ts';
import { measureDiff } from './diff.ts';
import { type Feature, runs } from './feature.ts';
import { proveFeature } from './fix.ts';
import { dispose, passGate, type PhaseGate, type Verdict } from './gate.ts';
import { learn, reach, recordReview } from './progress.ts';
import { pipelineLines } from './report.ts';
import { activeReviewers, autoFix, countFixed, fixPass, reviewChanges } from './review-loop.ts';

const MANUAL_QA_OPTIONS = [
  { id: 'no-manual-qa', label: 'no QA plan' },
  { id: 'manual-qa', label: 'this team does manual QA: write a QA plan now, and whenever a change calls for one' },
];

const filesOf = ({ review }: Feature) =>
  Object.entries(REVIEWERS).flatMap(([reviewer, { file }]) => (reviewer in review ? file : []));

/** The gate asks about manual QA only where the answer decides whether a QA plan is written. */
function asksManualQa(feature: Feature): boolean {
  const withManualQa = { ...feature, facts: { ...feature.facts, manualQa: true } };
  return feature.facts.manualQa === undefined && !runs(feature, 'qa-plan') && runs(withManualQa, 'qa-plan');
}

function reviewGate(feature: Feature, since: Pick<PhaseGate, 'changed' | 'redoneFor'>, isRecheck: boolean): PhaseGate {
  const { work, review, pipeline } = feature;
  const rows = rowsOf(review);
  const clear = isSound(work) && work.notes.length === 0;
  return {
    id: 'review',
    title: 'Review',
    ...since,
    decided: [
      ...Object.entries(review).map(([reviewer, { result }]) => `${reviewer}: ${result.summary}`),
      ...feature.loops,
      ...pipelineLines(feature, 'review gate'),
    ],
    attention: openFindings(work).map(describeFinding),
    ...evidenceOf(work, feature.reviewBase),
    rows,
    artifacts: filesOf(feature),
    options: asksManualQa(feature) ? MANUAL_QA_OPTIONS : undefined,
    choices: { approve: rows.length > 0 ? 'fix the rows marked Mitigate now, and go on' : 'go on' },
    clear,
    continues: isRecheck && clear && rows.length === 0 && !pipeline.everyGate ? 'the recheck is clean' : undefined,
  };
}

/** Records an approval, and gives the rows to fix. They stay with their reviewers, for the recheck. */
async function takeApproval(run: Run, feature: Feature, verdict: Verdict): Promise<ReviewRow[]> {
  const rows = rowsOf(feature.review);
  const picked = rows.filter(({ id }) => verdict.chosen[id] === 'mitigate');
  await dispose(run, feature, 'review', rows, verdict, filesOf(feature));
  for (const report of Object.values(feature.review)) report.rows = report.rows.filter((row) => picked.includes(row));
  if (verdict.option) {
    learn(feature, { manualQa: verdict.option === 'manual-qa' });
    await run.step(run.next('remember'), 'remember', {
      values: { 'manual-qa': feature.facts.manualQa ? 'yes' : 'no' },
    });
  }
  return picked;
}

async function fixPicked(run: Run, feature: Feature, picked: ReviewRow[], request: string | undefined): Promise<void> {
  const { work, ledger } = feature;
  // Asking for a fix is the person's yes to a change in the row's file, and in the files under review.
  const files = picked.flatMap(({ file, misplaced }) => (file && !misplaced ? file : []));
  grant(work, { paths: union(feature.facts.written, files) });
  if (!(await fixPass(run, feature, picked, request))) return;
  await reviewChanges(run, feature, request ? 'all' : 'concerned', picked);
  // A reviewer that was skipped meanwhile will not look again, so its rows would come back for ever.
  const isDropped = (role: string) => picked.some(({ reviewer }) => reviewer === role && !runs(feature, reviewer));
  recordReview(feature, {
    review: Object.fromEntries(Object.entries(feature.review).filter(([role]) => !isDropped(role))),
  });
  countFixed(feature, picked);
  const cleared = picked.filter(({ reviewer }) => !feature.review[reviewer]?.rows.some((row) => isAsked(row, false)));
  const met = ledger.constraints.filter(({ text }) => cleared.map(mitigationOf).includes(text));
  resolveConstraints(
    ledger,
    met.map(({ id }) => id),
    'the recheck',
    [],
  );
}

/** The review wave, the auto-fix loop and their one gate. It ends with the gate passed for the work's last commit. */
export async function review(outer: Run, feature: Feature): Promise<void> {
  if (isReviewed(feature)) return;
  const { work } = feature;
  const run = outer.scope(outer.next('review'));
  if (hasCommits(work) && work.proof?.commit !== work.head) await proveFeature(run, feature, 'related');
  let changed =
    Object.keys(feature.review).length > 0 ? ['What has changed since the last review was reviewed too.'] : [];
  let redoneFor: string | undefined;
  let isRecheck = false;
  await measureDiff(run, feature);
  await reviewChanges(run, feature, 'all');
  await autoFix(run, feature);
  reach(feature, 'review gate');
  while (Object.keys(feature.review).length > 0) {
    const verdict = await passGate(run, feature, 'test-verifier', () =>
      reviewGate(feature, { changed, redoneFor }, isRecheck),
    );
    const { feedback, edited } = verdict;
    const picked = feedback ? [] : await takeApproval(run, feature, verdict);
    const added = activeReviewers(feature).filter((reviewer) => !feature.review[reviewer]);
    changed = [
      ...(edited.length > 0 ? [`You changed ${listSome(edited)}, so it was checked again.`] : []),
      ...(picked.length > 0 ? [`A fix pass for ${picked.map(({ id }) => id).join(', ')}, and its recheck.`] : []),
      ...added.map((reviewer) => `${reviewer} has now reviewed too.`),
    ];
    if (changed.length === 0 && !feedback) break;
    redoneFor = feedback;
    isRecheck = !feedback && edited.length === 0 && added.length === 0;
    if (edited.length > 0) {
      await proveFeature(run, feature, 'related');
      await measureDiff(run, feature);
    }
    if (feedback || picked.length > 0) await fixPicked(run, feature, picked, feedback);
    await reviewChanges(run, feature, edited.length > 0 ? 'all' : 'concerned');
  }
  recordReview(feature, { reviewed: work.head });
}

export const isReviewed = (feature: Feature): boolean =>
  feature.reviewed === feature.work.head && activeReviewers(feature).every((reviewer) => feature.review[reviewer]);
