import type { CheckResult } from '../../engine/evidence.ts';
import type { Run } from '../../engine/flow.ts';
import { DOC_GLOBS, isDependencyFile } from '../../lib/file-kinds.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { matcher, pathsOf } from '../../lib/writable-paths.ts';
import type { FileChange } from '../../workspace/types.ts';
import { noteUnwritten } from '../shared/missing.ts';
import { addNotes } from '../shared/work.ts';
import { type Feature, isDue, isFromFirstRelease, runs } from './feature.ts';
import { learn, recordReview } from './progress.ts';

/** The planned files that should be changed by now. Documents may be left to the documentation role. */
export function promisedFiles(feature: Feature): string[] {
  if (!feature.implementer || feature.stage === 'start') return [];
  const isLeftForLater = matcher(isDue(feature, 'documentation') ? DOC_GLOBS : []);
  return feature.planned.filter((path) => !isLeftForLater(path));
}

/** Reads which files the change holds now, which decides the roles that run next. */
export async function measureDiff(run: Run, feature: Feature): Promise<FileChange[]> {
  const changes = await run.step(run.next('changes'), 'changes', { from: feature.reviewBase, to: feature.work.head });
  learn(feature, { written: changes.map(({ path }) => path), changes });
  noteUnwritten(feature.work, promisedFiles(feature), pathsOf(changes));
  return changes;
}

function testCount(checks: CheckResult[] = []): number | undefined {
  const suite = checks.find(({ name }) => name === 'test');
  return suite?.tests && !suite.partial ? suite.tests.passed + suite.tests.failed : undefined;
}

/** Whether the suite has shrunk, though no change to existing tests was approved. */
export function hasFewerTests({ work, baseline }: Feature): boolean {
  return (
    work.mayChangeTests.length === 0 && (testCount(work.proof?.checks) ?? Infinity) < (testCount(baseline?.checks) ?? 0)
  );
}

/** A path that the person allowed on the way counts as planned. */
export function unplannedFiles(feature: Feature): string[] {
  const { planned, facts, work } = feature;
  const isPlanned = matcher(isFromFirstRelease(feature) ? planned : [...planned, ...work.allow]);
  return facts.written.filter(
    (path) => !isPlanned(path) && !isTestPath(path) && !(work.packages.length > 0 && isDependencyFile(path)),
  );
}

/** In a run with no implementer, the reviewers read the commits of the person's current branch. */
export const reviewsBranch = (feature: Feature): boolean =>
  !runs(feature, 'implementer') && feature.facts.changesCode !== false && String(feature.pipeline.areas) !== 'analysis';

export async function takeBranchDiff(run: Run, feature: Feature): Promise<void> {
  recordReview(feature, { reviewBase: await run.step('fork-point', 'fork-point', { commit: feature.work.base }) });
  await measureDiff(run, feature);
  if (feature.facts.written.length === 0) addNotes(feature.work, 'This branch has no commits of its own to review.');
}
