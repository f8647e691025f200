import { chooseImplementer } from './rules/derivation.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { settleBaseline, startBaseline } from '../shared/baseline.ts';
import { proveAsItIs } from '../shared/prove.ts';
import { analyse, isAnalysisDue } from './analysis.ts';
import { begin } from './begin.ts';
import { measureDiff } from './diff.ts';
import { type Feature, type FeatureInput, factsOf, isQuickFix, runs } from './feature.ts';
import { conclude, finish } from './finish.ts';
import { implement } from './implementation.ts';
import { plan } from './plan.ts';
import { start } from './start.ts';
import { triage, wantsTriage } from './triage.ts';

/** With nobody to write code, what is reviewed is the branch that the person is on. */
const reviewsBranch = (feature: Feature) =>
  !runs(feature, 'implementer') && feature.facts.changesCode !== false && String(feature.pipeline.areas) !== 'analysis';

async function takeBranchDiff(run: Run, feature: Feature): Promise<void> {
  feature.reviewBase = await run.step('fork-point', 'fork-point', { commit: feature.work.base });
  await measureDiff(run, feature);
  if (feature.facts.written.length === 0) feature.work.notes.push('This branch has no commits of its own to review.');
}

async function develop(run: Run, feature: Feature, approvedAsQuickFix: boolean): Promise<void> {
  if (approvedAsQuickFix && isQuickFix(feature))
    feature.implementer = chooseImplementer(factsOf(feature), feature.pipeline).role;
  else await plan(run.scope('plan'), feature);
  // A correction at the plan gate may add an analysis, which the plan must then follow, or skip the implementer.
  while (isAnalysisDue(feature)) {
    await analyse(run, feature);
    await plan(run.scope('plan'), feature);
  }
  if (runs(feature, 'implementer')) await implement(run.scope('implementation'), feature);
}

/** `kairos run`: from a request to a proven, reviewed branch. */
export async function featureFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  const beginning = await begin(run.scope('start'), input);
  const { feature } = beginning;
  const { work } = feature;
  const noDefect = () =>
    conclude(run.scope('final'), feature, { result: 'reported', lines: ['The triage found no defect.'] });

  const baseline = runs(feature, 'implementer') ? startBaseline(run.scope('baseline'), work) : undefined;
  void baseline?.then((result) => Object.assign(feature, { baseline: result }));
  const reviewsFromTheStart = reviewsBranch(feature);
  if (reviewsFromTheStart) await takeBranchDiff(run.scope('start'), feature);

  const earlierTriage = beginning.background.triage?.result;
  if ((wantsTriage(feature) || earlierTriage) && !(await triage(run.scope('triage'), feature, earlierTriage)))
    return noDefect();
  const { approvedAsQuickFix } = await start(run.scope('impact'), beginning);
  if (wantsTriage(feature) && !(await triage(run.scope('triage'), feature))) return noDefect();
  await analyse(run, feature);

  if (!reviewsFromTheStart && reviewsBranch(feature)) await takeBranchDiff(run.scope('start'), feature);
  if (runs(feature, 'implementer')) {
    feature.baseline = await settleBaseline(run.scope('baseline'), work, baseline);
    feature.facts.testSuite = feature.baseline.checks.some(({ name }) => name === 'test');
    await develop(run, feature, approvedAsQuickFix);
  } else if (feature.facts.written.length > 0) {
    work.proof = { ...(await proveAsItIs(run.scope('baseline'), feature.reviewBase, work.base)), commit: work.base };
  }
  return finish(run, feature);
}
