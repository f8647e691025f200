import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../workspace/repo.ts';
import type { CheckName, Need, Workspace } from '../workspace/types.ts';

export interface ProofContext {
  repo: Repo;
  workspace: Workspace;
  settings: Settings;
  signal?: AbortSignal;
  onProgress?(text: string): void;
  /** Runs every check again, whatever the cache holds. */
  fresh?: boolean;
}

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

export interface Baseline {
  /** `none`: nothing to run. `failing`: checks ran and some failed. `broken`: the suite can't run here. */
  state: 'none' | 'passing' | 'failing' | 'broken';
  checks: CheckResult[];
}

export interface Finding {
  /** The same for the same finding on a later tree, so that a waiver holds. */
  id: string;
  kind: string;
  file: string;
  line: number;
  evidence: string;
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

export interface ProofRequest {
  base: string;
  commit: string;
  /** Globs of the paths that may change. Absent: any. */
  allow?: string[];
  /** Globs of test files, or `file::title`, whose expectations may change. */
  mayChangeTests: string[];
  /** Failures of the baseline that a person waived: test ids, or a check's name. */
  waivedFailures: string[];
  criteria: Criterion[];
  /** `related` may run only the tests near the change; the final tree always gets `full`. */
  scope: 'related' | 'full';
}

export interface Proof {
  tree: string;
  /** `unverified`: nothing failed, but the project has no test to run. Findings don't change the state. */
  state: 'passed' | 'failed' | 'unverified';
  /** What was in fact run: `full` also where `related` was asked for and all of it ran. */
  scope: 'related' | 'full';
  checks: CheckResult[];
  findings: Finding[];
  criteria: CriterionEvidence[];
  flaky: string[];
  /** The share of lines, in percent, that the project's own settings require its tests to cover. */
  requiredCoverage?: number;
  /** What the proof could not do, such as results per test from an unknown runner. */
  notes: string[];
}

/** What a test-first writer's tests do before the code exists. */
export interface RedResult {
  /** Whether the suite fails in a way that the baseline did not. */
  red: boolean;
  failing: string[];
  output: string;
}

export interface Receipt {
  version: 1;
  run: string;
  base: string;
  tree: string;
  result: 'verified' | 'unverified';
  checks: Omit<CheckResult, 'output' | 'need'>[];
  criteria: CriterionEvidence[];
  /** What the proof was allowed, so that `verify --rerun` can repeat it. */
  terms: Pick<ProofRequest, 'allow' | 'mayChangeTests' | 'waivedFailures'>;
  waivers: { finding: Finding; reason: string; by: string }[];
  /** `by` is a person, or `rule`; `via` is the channel, or the rule itself. */
  gates: { gate: string; choice: string; by: string; via: string; subject: string }[];
  models: { role: string; model: string; costUsd?: number }[];
  costUsd: number;
}
