import { testId } from '../runners/types.ts';
import type { CheckResult } from '../types.ts';
import { failures, passed, type Run } from './run.ts';

export function summarise(run: Run): CheckResult {
  const { name, command, exitCode, timedOut, durationMs, tests, coverage, need } = run;
  const count = (status: string) => tests?.filter((test) => test.status === status).length ?? 0;
  return {
    name,
    command,
    passed: passed(run),
    exitCode,
    timedOut,
    durationMs,
    cached: Boolean(run.cached),
    partial: Boolean(run.partial),
    ...(tests && { tests: { passed: count('passed'), failed: count('failed'), skipped: count('skipped') } }),
    failing: [...new Set(failures(run).map(testId))],
    ...(coverage !== undefined && { coverage }),
    ...(!passed(run) && { output: run.output, ...(need && { need }) }),
  };
}

const NO_TESTS =
  /^(ℹ|#) tests 0$|no tests (ran|found|to run)|no test files|Ran 0 tests|Found 0 test|^running 0 tests|^0 passing|^Could not find '.*test/im;

const SOME_RAN =
  /^\s*(not )?ok \d+(?!.*# SKIP)|\b[1-9]\d* pass(ed|ing)\b|\bpass:? +[1-9]|^ok\s+\S+\s+(\d|\(cached\))(?!.*no tests)/im;

/** Whether the runner started, and found nothing to run. Several of them call that a failure. */
export function foundNoTests(run: Run): boolean {
  if (run.tests) return run.tests.every(({ status }) => status === 'skipped');
  return (
    !run.timedOut &&
    NO_TESTS.test(run.output) &&
    !SOME_RAN.test(run.output) &&
    !/\berror\b(?!: No test)|FAIL/i.test(run.output.replace(/^npm error.*|.*fail 0$|.*0 failed.*/gm, ''))
  );
}
