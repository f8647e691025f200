import { excerpt } from '../findings.ts';
import { testId } from '../runners/types.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import { failures, passed, type CheckRun } from './run.ts';

export { foundNoTests } from '../runners/no-tests.ts';

/** As in `--- FAIL: TestAdd` and `FAILED (errors=1)`. */
const FAILED_TEST = /^(--- )?(FAIL(?!:? +0\b)[:\s]|FAILED (\(|\S+::))/;
/** A line of nothing but counts, as in `Tests: 3 passed, 1 failed`. */
const FAILED_COUNT = /^(Tests:? +)?(\d+ \w+, )*[1-9]\d* fail(ed|ing)(, \d+ \w+)*( in [\d.]+ ?m?s)?$/;

/** Where the exit code is all that a runner gives, a script around it may have lost that. Says so if the output disagrees. */
export function hiddenFailure(run: CheckRun): string | undefined {
  const lines = !run.tests && passed(run) ? run.output.split('\n').map((line) => line.trim()) : [];
  const line = lines.find((text) => FAILED_TEST.test(text) || FAILED_COUNT.test(text));
  return line && `"${run.command}" exits with 0, but prints "${excerpt(line, 80)}". Make it fail when a test does.`;
}

export function summarise(run: CheckRun): CheckResult {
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
