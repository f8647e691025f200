import { openOnes } from '../../artifacts/ledger.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { missingLines } from '../shared/missing.ts';
import { isSound } from '../shared/prove.ts';
import { accountForWork, isFullyProven, seal } from '../shared/seal.ts';
import { documentation, qaPlan, releasePlan } from './delivery.ts';
import { measureDiff, promisedFiles } from './diff.ts';
import { type Feature, isDue } from './feature.ts';
import { proveFeature } from './fix.ts';
import { report } from './report.ts';
import { review } from './review.ts';
import { activeReviewers, fixPass } from './review-loop.ts';

const DELIVERY = [
  ['qa-plan', 'qa-plan', qaPlan],
  ['release-planner', 'release-plan', releasePlan],
  ['documentation', 'documentation', documentation],
] as const;

const isReviewed = (feature: Feature) =>
  feature.reviewed === feature.work.head && activeReviewers(feature).every((reviewer) => feature.review[reviewer]);

export async function conclude(run: Run, feature: Feature, outcome: Outcome): Promise<Outcome> {
  await report(run, feature);
  const questions = openOnes(feature.ledger.questions).map(({ id, text }) => `Still open: ${id} ${text}`);
  return { ...outcome, lines: [...outcome.lines, ...questions], carried: feature };
}

async function sealFeature(run: Run, feature: Feature): Promise<Outcome> {
  const { work } = feature;
  const unsealed = work.head;
  if (work.touched.some((path) => !feature.facts.written.includes(path))) await measureDiff(run, feature);
  const outcome = await seal(run, work);
  // The receipt gave the same tree a new commit.
  for (const report of Object.values(feature.review)) if (report.commit === unsealed) report.commit = work.head;
  return conclude(run, feature, outcome);
}

/** Review, delivery and the final proof. Whenever the code changes, the review and the proof are due again. */
export async function finish(run: Run, feature: Feature): Promise<Outcome> {
  const { work } = feature;
  const final = run.scope('final');
  for (;;) {
    const hasWork = work.head !== work.base;
    const delivery = DELIVERY.find(([role]) => isDue(feature, role));
    if (!isReviewed(feature)) {
      const phase = run.scope(run.next('review'));
      if (hasWork && work.proof?.commit !== work.head) await proveFeature(phase, feature, 'related');
      await review(phase, feature);
    } else if (delivery) {
      const [role, phase, perform] = delivery;
      await perform(run.scope(run.next(phase)), feature);
      feature.finished.push(role);
    } else if (!hasWork) {
      return conclude(final, feature, {
        result: 'reported',
        lines: ['No code was changed.', ...missingLines(work), ...work.notes],
        findings: !isSound(work),
      });
    } else if (!isFullyProven(work)) await proveFeature(final, feature, 'full');
    else {
      await accountForWork(final, work, promisedFiles(feature), (request) => fixPass(final, feature, [], request));
      if (isFullyProven(work)) return sealFeature(final, feature);
    }
  }
}
