import { describeFinding } from '../../proof/describe.ts';
import { listSome } from '../../lib/format.ts';
import { resolveConstraints } from '../../artifacts/ledger.ts';
import { REVIEWERS, type ReviewRow, rowsOf } from '../../contracts/review.ts';
import { isAsked } from '../../engine/rows.ts';
import type { Run } from '../../engine/flow.ts';
import { isSound, openFindings } from '../shared/prove.ts';
import { evidenceOf, union } from '../shared/work.ts';
import { measureDiff } from './diff.ts';
import { type Feature, runs } from './feature.ts';
import { proveFeature } from './fix.ts';
import { dispose, type PhaseGate, passGate, redoneFor, type Verdict } from './gate.ts';
import { pipelineLines } from './report.ts';
import { activeReviewers, autoFix, countFixed, fixPass, reviewChanges } from './review-loop.ts';

const MANUAL_QA_OPTIONS = [
  { id: 'no-manual-qa', label: 'no QA plan' },
  { id: 'manual-qa', label: 'this team does manual QA: write a QA plan now, and whenever a change calls for one' },
];

const filesOf = ({ review }: Feature) =>
  Object.entries(REVIEWERS).flatMap(([reviewer, { file }]) => (reviewer in review ? file : []));

/** The question is put only where its answer decides whether a QA plan is written. */
function asksManualQa(feature: Feature): boolean {
  const withManualQa = { ...feature, facts: { ...feature.facts, manualQa: true } };
  return feature.facts.manualQa === undefined && !runs(feature, 'qa-plan') && runs(withManualQa, 'qa-plan');
}

function reviewGate(feature: Feature, changed: string[], isRecheck: boolean): PhaseGate {
  const { work, review, pipeline } = feature;
  const rows = rowsOf(review);
  const clear = isSound(work) && work.notes.length === 0;
  return {
    id: 'review',
    title: 'Review',
    changed,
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
    feature.facts.manualQa = verdict.option === 'manual-qa';
    await run.step(run.next('remember'), 'remember', {
      values: { 'manual-qa': feature.facts.manualQa ? 'yes' : 'no' },
    });
  }
  return picked;
}

async function fixPicked(run: Run, feature: Feature, picked: ReviewRow[], request: string | undefined): Promise<void> {
  const { work, ledger } = feature;
  // Asking for a fix is the person's yes to a change in the row's file, and in the files under review.
  work.allow = union(
    work.allow,
    feature.facts.written,
    picked.flatMap(({ file, misplaced }) => (file && !misplaced ? file : [])),
  );
  if (!(await fixPass(run, feature, picked, request))) return;
  await reviewChanges(run, feature, request ? 'all' : 'concerned', picked);
  // A reviewer that was skipped meanwhile will not look again, so its rows would come back for ever.
  for (const { reviewer } of picked) if (!runs(feature, reviewer)) delete feature.review[reviewer];
  countFixed(feature, picked);
  const cleared = picked.filter(({ reviewer }) => !feature.review[reviewer]?.rows.some((row) => isAsked(row, false)));
  const met = ledger.constraints.filter(({ note }) => cleared.some(({ id }) => note === `MUST — from review ${id}`));
  resolveConstraints(
    ledger,
    met.map(({ id }) => id),
    'the recheck',
    [],
  );
}

/** The review wave, the auto-fix loop and their one gate. It ends with the gate passed for the work's last commit. */
export async function review(run: Run, feature: Feature): Promise<void> {
  let changed =
    Object.keys(feature.review).length > 0 ? ['What has changed since the last review was reviewed too.'] : [];
  let isRecheck = false;
  await measureDiff(run, feature);
  await reviewChanges(run, feature, 'all');
  await autoFix(run, feature);
  feature.stage = 'review gate';
  while (Object.keys(feature.review).length > 0) {
    const verdict = await passGate(run, feature, 'test-verifier', () => reviewGate(feature, changed, isRecheck));
    const { feedback, edited } = verdict;
    const picked = feedback ? [] : await takeApproval(run, feature, verdict);
    const added = activeReviewers(feature).filter((reviewer) => !feature.review[reviewer]);
    changed = [
      ...(edited.length > 0 ? [`You changed ${listSome(edited)}, so it was checked again.`] : []),
      ...(feedback ? [redoneFor(feedback)] : []),
      ...(picked.length > 0 ? [`A fix pass for ${picked.map(({ id }) => id).join(', ')}, and its recheck.`] : []),
      ...added.map((reviewer) => `${reviewer} has now reviewed too.`),
    ];
    if (changed.length === 0) break;
    isRecheck = !feedback && edited.length === 0 && added.length === 0;
    if (edited.length > 0) {
      await proveFeature(run, feature, 'related');
      await measureDiff(run, feature);
    }
    if (feedback || picked.length > 0) await fixPicked(run, feature, picked, feedback);
    await reviewChanges(run, feature, edited.length > 0 ? 'all' : 'concerned');
  }
  feature.reviewed = feature.work.head;
}
