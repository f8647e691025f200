import type { Observed } from './index.ts';

const NO_TESTS =
  /^(ℹ|#) tests 0$|no tests (ran|(were )?found|to run|executed)|No (examples|specs) found|^0 runs, |no test files|Ran 0 tests|Found 0 test|^running 0 tests|^0 passing|^Could not find '.*test/im;

const SOME_RAN =
  /^\s*(not )?ok \d+(?!.*# SKIP)|\b[1-9]\d* pass(ed|ing)\b|\bpass:? +[1-9]|^ok\s+\S+\s+(\d|\(cached\))(?!.*no tests)/im;

const MAKE_DID_NOTHING = /^make: (.*is up to date|Nothing to be done for.*)\.$/;

/** Whether the runner started, and found nothing to run. Several of them call that a failure. */
export function foundNoTests(run: Observed): boolean {
  if (run.tests) return run.tests.every(({ status }) => status === 'skipped');
  if (MAKE_DID_NOTHING.test(run.output.trim())) return true;
  return (
    !run.timedOut &&
    NO_TESTS.test(run.output) &&
    !SOME_RAN.test(run.output) &&
    !/\berror\b(?!: No test)|FAIL/i.test(run.output.replace(/^npm error.*|.*fail 0$|.*0 failed.*/gm, ''))
  );
}
