import type { CheckResult } from '../../engine/evidence.ts';
import { DOC_GLOBS, isDependencyFile } from '../../lib/file-kinds.ts';
import { matcher, pathsOf } from '../../lib/writable-paths.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import type { FileChange } from '../../workspace/types.ts';
import type { Run } from '../../engine/flow.ts';
import { noteUnwritten } from '../shared/missing.ts';
import { type Feature, isDue } from './feature.ts';

/** The planned files that should be changed by now. Documents may be left to the documentation role. */
export function promisedFiles(feature: Feature): string[] {
  if (!feature.implementer || feature.stage === 'start') return [];
  const isLeftForLater = matcher(isDue(feature, 'documentation') ? DOC_GLOBS : []);
  return feature.planned.filter((path) => !isLeftForLater(path));
}

/** Reads which files the change now holds, since the later rules rest on that. */
export async function measureDiff(run: Run, feature: Feature): Promise<FileChange[]> {
  const changes = await run.step(run.next('changes'), 'changes', { from: feature.reviewBase, to: feature.work.head });
  feature.facts.written = changes.map(({ path }) => path);
  noteUnwritten(feature.work, promisedFiles(feature), pathsOf(changes));
  return changes;
}

function testCount(checks: CheckResult[] = []): number | undefined {
  const suite = checks.find(({ name }) => name === 'test');
  return suite?.tests && !suite.partial ? suite.tests.passed + suite.tests.failed : undefined;
}

/** An approved change to existing tests explains a drop. */
export function hasFewerTests({ work, baseline }: Feature): boolean {
  return (
    work.mayChangeTests.length === 0 && (testCount(work.proof?.checks) ?? Infinity) < (testCount(baseline?.checks) ?? 0)
  );
}

export function unplannedFiles({ planned, facts, work }: Feature): string[] {
  const isPlanned = matcher(planned);
  return facts.written.filter(
    (path) => !isPlanned(path) && !isTestPath(path) && !(work.packages.length > 0 && isDependencyFile(path)),
  );
}
