import type { Outcome, Run } from '../../engine/flow.ts';
import { analyse } from './analysis.ts';
import { checkBase } from './baseline.ts';
import { begin, confirmIssue } from './begin.ts';
import { deliver } from './delivery.ts';
import { reviewsBranch, takeBranchDiff } from './diff.ts';
import { type Feature, type FeatureInput, runs } from './feature.ts';
import { conclude, isReadyToSeal, proveFinally, sealFeature } from './finish.ts';
import { implement } from './implementation.ts';
import { plan } from './plan.ts';
import { review } from './review.ts';
import { start } from './start.ts';
import { isNoDefect } from './triage.ts';

/** `kairos run`: from a request to a proven, reviewed branch. Each phase does nothing if the pipeline leaves it out. */
export async function featureFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  await confirmIssue(run.scope('issue'), input.issue);
  const beginning = await begin(run.scope('start'), input);
  const { feature } = beginning;
  const baseline = checkBase(run.scope('baseline'), feature);
  const noDefect = { result: 'reported' as const, lines: ['The triage found no defect.'] };
  const reviewsFromTheStart = reviewsBranch(feature);
  if (reviewsFromTheStart) await takeBranchDiff(run.scope('start'), feature);

  if (await isNoDefect(run, feature, beginning.background.triage?.result))
    return conclude(run.scope('final'), feature, noDefect);
  const { approvedAsQuickFix } = await start(run.scope('impact'), beginning);
  // The Start Gate may have added the triage, or left only the review.
  if (await isNoDefect(run, feature)) return conclude(run.scope('final'), feature, noDefect);
  await analyse(run, feature);
  if (!reviewsFromTheStart && reviewsBranch(feature)) await takeBranchDiff(run.scope('start'), feature);

  await baseline.settle();
  if (runs(feature, 'implementer')) await plan(run, feature, approvedAsQuickFix);
  if (runs(feature, 'implementer')) await implement(run.scope('implementation'), feature);
  return reviewAndSeal(run, feature);
}

/** The second half, which `revise` also runs. Whenever the code changes, the review and the proof are due again. */
export async function reviewAndSeal(run: Run, feature: Feature): Promise<Outcome> {
  do {
    await review(run, feature);
    await deliver(run, feature);
    await proveFinally(run.scope('final'), feature);
  } while (!isReadyToSeal(feature));
  return sealFeature(run.scope('final'), feature);
}
