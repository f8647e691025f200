import { testId } from '../runners/types.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import { failures, passed, type CheckRun } from './run.ts';

export { foundNoTests } from '../runners/no-tests.ts';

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
