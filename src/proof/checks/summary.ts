import { excerpt } from '../findings.ts';
import { testId } from '../runners/types.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import { failures, passed, type CheckRun } from './run.ts';

export { foundNoTests } from '../runners/no-tests.ts';

const FAILURE = /^[ \t]*(FAIL(ED)?\s.*|[1-9]\d* (failing|failed)\b.*)$/m;

/** Where the exit code is all that a runner gives, a script around it may have lost that. Says so if the output disagrees. */
export function hiddenFailure(run: CheckRun): string | undefined {
  const line = !run.tests && passed(run) ? FAILURE.exec(run.output)?.[1] : undefined;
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
