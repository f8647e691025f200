import { mitigationOf, resolveConstraints } from '../../artifacts/ledger.ts';
import { REVIEWERS, type ReviewRow, rowsOf } from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { isAsked, isSerious, type Row } from '../../engine/rows.ts';
import { listSome } from '../../lib/format.ts';
import { describeFinding } from '../../proof/describe.ts';
import { unheard } from '../shared/instructions.ts';
import { isSound, openFindings } from '../shared/prove.ts';
import { evidenceOf, grant, hasCommits, union } from '../shared/work.ts';
import { dispose, markFixed, preselect } from './decisions.ts';
import { deliver } from './delivery.ts';
import { measureDiff } from './diff.ts';
import { type Feature, foldsGates, isFromFirstRelease, isQuickFix, runs } from './feature.ts';
import { proveFeature } from './fix.ts';
import { describeFiles, type PhaseGate } from './gate-content.ts';
import { passGate, type Verdict } from './gate.ts';
import { requestsIn } from './phase.ts';
import { changeReports, learn, reach, recordReview } from './progress.ts';
import { pipelineLines } from './report.ts';
import {
  activeReviewers,
  autoFix,
  awaitsWriter,
  countFixed,
  fixPass,
  isReviewed,
  reviewChanges,
} from './review-loop.ts';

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
  const { work, review, decisions, story, facts } = feature;
  const { rows } = preselect(feature, { id: 'review', rows: rowsOf(review) });
  const toFix = rows.filter(({ recommended }) => recommended === 'mitigate');
  // Where an issue's section passed the Start Gate, this is the one gate that asks.
  const wasApproved = feature.implementer !== undefined && decisions.seenCriteria !== undefined;
  const isSmall = foldsGates(feature) && isQuickFix(feature) && wasApproved;
  return {
    id: 'review',
    title: foldsGates(feature) && feature.implementer ? 'Result' : 'Review',
    ...since,
    decided: [
      ...(story?.subject ? [story.subject] : []),
      `Changed: ${describeFiles(facts.changes ?? [], 12)}`,
      ...Object.entries(review).map(([reviewer, { result }]) => `${reviewer}: ${result.summary}`),
      ...decisions.fixed.map(({ id, description }) => `Fixed on the way: ${id} ${description}`),
      ...(rows.some(isSerious) ? feature.loops : []),
    ],
    more: [...feature.loops, ...pipelineLines(feature)],
    attention: openFindings(work).map(describeFinding),
    ...evidenceOf(work, feature.reviewBase),
    rows,
    artifacts: filesOf(feature),
    options: asksManualQa(feature) ? MANUAL_QA_OPTIONS : undefined,
    choices: { approve: toFix.length > 0 ? `fix ${toFix.map(({ id }) => id).join(', ')}, and go on` : 'go on' },
    // An unattended run gets one fix pass, so that a reviewer and the implementer can't go on for ever.
    clear:
      isSound(work) && work.notes.length === 0 && !(isRecheck && toFix.length > 0) && !rows.some((row) => row.dispute),
    unlessNeeded:
      isRecheck && (foldsGates(feature) || rows.length === 0)
        ? 'the recheck is clean'
        : isSmall
          ? 'the review left nothing to decide'
          : undefined,
  };
}

/** With few gates, the docs and the other deliveries come before the gate, which shows the whole result, proven. */
async function completeResult(outer: Run, run: Run, feature: Feature): Promise<void> {
  const { work } = feature;
  const before = work.head;
  if (foldsGates(feature)) {
    recordReview(feature, { reviewed: before });
    await deliver(outer, feature, 'review');
  }
  if (!hasCommits(work) || work.proof?.commit === work.head || isFromFirstRelease(feature)) return;
  await proveFeature(run, feature, 'full');
  if (work.head === before) return;
  await measureDiff(run, feature);
  await reviewChanges(run, feature, 'all');
}

/** Records an approval, and gives the rows to fix. They stay with their reviewers, for the recheck. */
async function takeApproval(run: Run, feature: Feature, verdict: Verdict): Promise<ReviewRow[]> {
  const rows = rowsOf(feature.review);
  const picked = rows.filter(({ id }) => verdict.chosen[id] === 'mitigate');
  await dispose(run, feature, 'review', rows, verdict, filesOf(feature));
  changeReports(feature, ({ rows }) => ({ rows: rows.filter((row) => picked.includes(row)) }));
  if (verdict.option) {
    learn(feature, { manualQa: verdict.option === 'manual-qa' });
    await run.step(run.next('remember'), 'remember', {
      values: { 'manual-qa': feature.facts.manualQa ? 'yes' : 'no' },
    });
  }
  return picked;
}

async function fixPicked(
  run: Run,
  feature: Feature,
  picked: ReviewRow[],
  request: string | undefined,
  risks: Row[],
): Promise<void> {
  const { work, ledger } = feature;
  const open = rowsOf(feature.review);
  // Asking for a fix is the person's yes to a change in the row's file, and in the files under review.
  const files = picked.flatMap(({ file, misplaced }) => (file && !misplaced ? file : []));
  grant(work, { paths: union(feature.facts.written, files) });
  if (!(await fixPass(run, feature, [...picked, ...risks], request))) return;
  const raisedAgain = feature.decisions.postponed.implementation?.rows ?? [];
  const gone = risks.filter(({ id }) => !raisedAgain.some((row) => row.id === id));
  markFixed(feature.decisions, ...gone);
  await reviewChanges(run, feature, request ? 'all' : 'concerned', picked);
  // A reviewer that was skipped meanwhile will not look again, so its rows would come back for ever.
  const isDropped = (role: string) => picked.some(({ reviewer }) => reviewer === role && !runs(feature, reviewer));
  recordReview(feature, {
    review: Object.fromEntries(Object.entries(feature.review).filter(([role]) => !isDropped(role))),
  });
  countFixed(feature, request ? open : picked);
  const cleared = picked.filter(({ reviewer }) => !feature.review[reviewer]?.rows.some((row) => isAsked(row, false)));
  const fixed = [...cleared, ...gone].map(mitigationOf);
  const met = ledger.constraints.flatMap(({ id, text }) => (fixed.includes(text) ? id : []));
  resolveConstraints(ledger, met, 'the recheck', []);
}

/** The review wave, the auto-fix loop and their one gate. It ends with the gate passed for the work's last commit. */
export async function review(outer: Run, feature: Feature): Promise<void> {
  if (isReviewed(feature)) return;
  const { work } = feature;
  const run = outer.scope(outer.next('review'));
  if (hasCommits(work) && work.proof?.commit !== work.head) await proveFeature(run, feature, 'related');
  let changed =
    Object.keys(feature.review).length > 0 ? ['What has changed since the last review was reviewed too.'] : [];
  let redoneFor = awaitsWriter(feature) ? unheard(work).join('\n') : undefined;
  let isRecheck = false;
  await measureDiff(run, feature);
  if (redoneFor) await fixPass(run, feature, [], redoneFor);
  await reviewChanges(run, feature, 'all');
  await autoFix(run, feature);
  reach(feature, 'review gate');
  while (Object.keys(feature.review).length > 0) {
    await completeResult(outer, run, feature);
    const verdict = await passGate(run, feature, 'test-verifier', () =>
      reviewGate(feature, { changed, redoneFor }, isRecheck),
    );
    const { edited, risksToFix } = verdict;
    const picked = verdict.feedback ? [] : await takeApproval(run, feature, verdict);
    // An answer or an edited requirement needs the implementer, as a request for changes does.
    const said = awaitsWriter(feature) ? unheard(work) : requestsIn(verdict, feature.ledger.questions);
    const feedback = isFromFirstRelease(feature) ? verdict.feedback : said.join('\n') || undefined;
    const fixes = [...picked, ...risksToFix];
    const added = activeReviewers(feature).filter((reviewer) => !feature.review[reviewer]);
    if (edited.length + fixes.length + added.length === 0 && !feedback) break;
    redoneFor = feedback;
    isRecheck = !feedback && edited.length === 0 && added.length === 0;
    if (edited.length > 0) {
      await proveFeature(run, feature, 'related');
      await measureDiff(run, feature);
    }
    const unfixed = work.head;
    if (feedback || fixes.length > 0) await fixPicked(run, feature, picked, feedback, risksToFix);
    await reviewChanges(run, feature, edited.length > 0 ? 'all' : 'concerned');
    const isRechecked =
      work.head !== unfixed && Object.values(feature.review).some(({ commit }) => commit === work.head);
    const fixLine = `A fix pass for ${fixes.map(({ id }) => id).join(', ')}${isRechecked ? ', and its recheck' : ''}.`;
    changed = [
      ...(edited.length > 0 ? [`You changed ${listSome(edited)}, so it was checked again.`] : []),
      ...(fixes.length > 0 ? [fixLine] : []),
      ...added.map((reviewer) => `${reviewer} has now reviewed too.`),
    ];
  }
  recordReview(feature, { reviewed: work.head });
}
