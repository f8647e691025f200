import { openOnes } from '../../artifacts/ledger.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { missingLines } from '../shared/missing.ts';
import { isSound } from '../shared/prove.ts';
import { accountForWork, isFullyProven, seal } from '../shared/seal.ts';
import { hasCommits } from '../shared/work.ts';
import { isDelivered } from './delivery.ts';
import { measureDiff, promisedFiles } from './diff.ts';
import type { Feature } from './feature.ts';
import { proveFeature } from './fix.ts';
import { report } from './report.ts';
import { fixPass } from './review-loop.ts';

export async function conclude(run: Run, feature: Feature, outcome: Outcome): Promise<Outcome> {
  await report(run, feature);
  const questions = openOnes(feature.ledger.questions).map(({ id, text }) => `Still open: ${id} ${text}`);
  return { ...outcome, lines: [...outcome.lines, ...questions], carried: feature };
}

/** The whole suite on the last commit, and then a last look for work that is not on the branch. */
export async function proveFinally(run: Run, feature: Feature): Promise<void> {
  const { work } = feature;
  if (!hasCommits(work) || !isDelivered(feature)) return;
  if (!isFullyProven(work)) await proveFeature(run, feature, 'full');
  if (isDelivered(feature) && isFullyProven(work))
    await accountForWork(run, work, promisedFiles(feature), (request) => fixPass(run, feature, [], request));
}

export const isReadyToSeal = (feature: Feature): boolean =>
  isDelivered(feature) && (!hasCommits(feature.work) || isFullyProven(feature.work));

export async function sealFeature(run: Run, feature: Feature): Promise<Outcome> {
  const { work } = feature;
  if (!hasCommits(work)) {
    const lines = ['No code was changed.', ...missingLines(work), ...work.notes];
    return conclude(run, feature, { result: 'reported', lines, findings: !isSound(work) });
  }
  const unsealed = work.head;
  if (work.touched.some((path) => !feature.facts.written.includes(path))) await measureDiff(run, feature);
  const outcome = await seal(run, work);
  // The receipt gave the same tree a new commit.
  for (const report of Object.values(feature.review)) if (report.commit === unsealed) report.commit = work.head;
  return conclude(run, feature, outcome);
}
