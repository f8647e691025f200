import type { Tree } from '../change/trees.ts';
import { type TestResult, testId } from '../runners/types.ts';
import type { ProofContext } from '../types.ts';
import { runFiles } from './narrow.ts';
import { failures, finished, passed, type CheckRun, runCheck } from './run.ts';
import { asUnsteady, madeUnsteady } from './unsteady.ts';

function passedIn(run: CheckRun, failed: TestResult[]): Set<string> {
  const passing = new Set(run.tests?.filter(({ status }) => status === 'passed').map(testId));
  for (const test of failures(run)) passing.delete(testId(test));
  return new Set(failed.filter((test) => passing.has(testId(test)) || (test.unloadable && passed(run))).map(testId));
}

/**
 * Runs what failed again, and counts what passes then as flaky. A test that passes only without the other files may
 * be broken by one of them, so a pass counts only with the same files as the failure: `again` repeats that run.
 */
async function retried(
  context: ProofContext,
  run: CheckRun,
  tree: Tree,
  again: () => Promise<CheckRun>,
): Promise<CheckRun> {
  if (passed(run) || !finished(run)) return run;
  await context.stopOtherTests?.();
  const failed = failures(run);
  const files = [...new Set(failed.map(({ file }) => file))];
  context.onProgress?.('Running what failed again, to tell a flaky test from a broken one');
  let probe =
    run.partial || files.length === 0 ? await again() : await runFiles(context, run, tree, files, { probe: true });
  if (failed.length === 0) return passed(probe) ? { ...probe, flaky: [run.command] } : run;
  if (probe.partial && !run.partial && passedIn(probe, failed).size > 0) probe = await again();

  const flaky = passedIn(probe, failed);
  if (flaky.size === 0) return run;
  // The first failure may have ended a chain of commands early, so the second run's results are the ones to keep.
  for (const id of passedIn(run, failures(probe))) flaky.add(id);
  const tests = probe.tests?.map(
    (test): TestResult => (flaky.has(testId(test)) ? { ...test, status: 'passed' } : test),
  );
  const onlyFlakesFail = failures(probe).length > 0 && failures(probe).every((test) => flaky.has(testId(test)));
  return { ...probe, tests, exitCode: onlyFlakesFail ? 0 : probe.exitCode, flaky: [...flaky] };
}

/** A run with its flaky failures counted as passed. With a `base`, a test that the change made flaky still fails. */
export async function withoutFlakes(
  context: ProofContext,
  run: CheckRun,
  { base, head }: { base?: Tree; head: Tree },
  again: () => Promise<CheckRun> = () => runCheck(context, run, head, { probe: true }),
): Promise<CheckRun> {
  const settled = await retried(context, run, head, again);
  if (!base || settled === run) return settled;
  const flaky = settled.flaky ?? [];
  // Some may have failed only in the second run.
  const tests = run.tests?.map(
    (test): TestResult => (flaky.includes(testId(test)) ? { ...test, status: 'failed' } : test),
  );
  const failed = { ...run, tests };
  const blamed = await madeUnsteady(context, failed, { base, head }, flaky);
  const excused = flaky.filter((id) => !blamed.includes(id));
  return blamed.length > 0 ? asUnsteady(failed, blamed, excused) : settled;
}
