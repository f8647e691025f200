import { openOnes } from '../../artifacts/ledger.ts';
import { describeSettled } from '../../artifacts/report.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { oneLine } from '../../lib/format.ts';
import { missingLines } from '../shared/missing.ts';
import { isSound } from '../shared/prove.ts';
import { accountForWork, isFullyProven, seal } from '../shared/seal.ts';
import { hasCommits } from '../shared/work.ts';
import { writeCriteria } from './criteria.ts';
import { isDelivered } from './delivery.ts';
import { measureDiff, promisedFiles } from './diff.ts';
import { type Feature, isFromFirstRelease } from './feature.ts';
import { proveFeature } from './fix.ts';
import { describeFiles } from './gate-content.ts';
import { moveReports } from './progress.ts';
import { handOverOf, report } from './report.ts';
import { fixPass } from './review-loop.ts';

export async function conclude(run: Run, feature: Feature, outcome: Outcome): Promise<Outcome> {
  await writeCriteria(run, feature);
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

function lastScreen(feature: Feature, proven: string[]): string[] {
  const { summary, added, fixed, left } = handOverOf(feature);
  return [
    ...(summary ? [summary] : []),
    `Changed: ${describeFiles(feature.facts.changes ?? [], 8)}`,
    ...added.map((text) => `You added: ${oneLine(text)}`),
    ...proven,
    ...fixed.map(({ id, description }) => `Fixed on the way: ${id} ${oneLine(description, 100)}`),
    ...left.map(describeSettled),
  ];
}

export async function sealFeature(run: Run, feature: Feature): Promise<Outcome> {
  const { work } = feature;
  if (!hasCommits(work)) {
    const lines = [
      'No code was changed.',
      ...feature.decisions.left.map(describeSettled),
      ...missingLines(work),
      ...work.notes,
    ];
    return conclude(run, feature, { result: 'reported', lines, findings: !isSound(work) });
  }
  const unsealed = work.head;
  const { subject, kind, why } = feature.story ?? {};
  const isUnmeasured = work.touched.some((path) => !feature.facts.written.includes(path));
  if (isUnmeasured || !isFromFirstRelease(feature)) await measureDiff(run, feature);
  const outcome = await seal(run, work, { subject, kind, body: why });
  // The receipt gave the same tree a new commit.
  moveReports(feature, unsealed);
  return conclude(run, feature, { ...outcome, lines: lastScreen(feature, outcome.lines) });
}
