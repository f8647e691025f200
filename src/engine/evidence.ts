import type { CheckName, Need } from '../workspace/types.ts';

// What a gate shows of a proof.

export interface CheckResult {
  name: CheckName;
  command: string;
  passed: boolean;
  exitCode: number;
  timedOut: boolean;
  durationMs: number;
  cached: boolean;
  /** Whether only the tests related to the change ran. */
  partial: boolean;
  /** Set on a done command that passed before any work too, and so does not show the work by itself. */
  passedBefore?: boolean;
  /** Absent where the runner is unknown, and only the exit code counts. */
  tests?: { passed: number; failed: number; skipped: number };
  /** Ids of the tests that failed. */
  failing: string[];
  /** Covered lines in percent, where the project produces coverage. */
  coverage?: number;
  /** The trimmed output of a failed check. */
  output?: string;
  need?: Need;
}

export interface Criterion {
  id: string;
  text: string;
  /** `new`: its tests must fail without the change. `kept`: they need only pass. `manual`: a person checks it. */
  kind: 'new' | 'kept' | 'manual';
  /** Test titles as the writer names them, optionally as `file::title`. */
  tests: string[];
}

export interface CriterionEvidence extends Criterion {
  /** `unproven`: the runner gives no results per test. `unmet` comes with a finding that says why. */
  state: 'proven' | 'manual' | 'unproven' | 'unmet';
  results: { test: string; without: 'failed' | 'passed' | 'not-run'; with: 'failed' | 'passed' | 'missing' }[];
}

/**
 * `not-run`: no test executes it. `test-only`: only tests use it. `unfinished`: its other half is missing. The others
 * name a wrong version that passes.
 */
export const GAP_KINDS = [
  'not-run',
  'test-only',
  'unfinished',
  'boundary',
  'condition',
  'effect',
  'field',
  'default',
  'order',
  'loop',
  'error-type',
  'value',
] as const;

/** Something about the changed lines that the tests leave open. It is advice, and fails nothing. */
export interface Gap {
  kind: (typeof GAP_KINDS)[number];
  file: string;
  line: number;
  /** The line, its wrong version where there is one, and on a last line what a test would have to tell apart. */
  evidence: string;
  /** Why the writer holds that it needs no test. */
  reason?: string;
}

/** What a test that was allowed to change said before, and says now. */
export interface ChangedExpectation {
  file: string;
  line: number;
  /** Empty for lines outside any test, such as a table of cases or a snapshot. */
  title: string;
  old: string[];
  new: string[];
}
