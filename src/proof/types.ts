import type { ChangedExpectation, CheckResult, Criterion, CriterionEvidence, Gap } from '../engine/evidence.ts';
import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import type { Workspace } from '../workspace/types.ts';

export interface ProofContext {
  repo: Repo;
  workspace: Workspace;
  settings: Settings;
  signal?: AbortSignal;
  onProgress?(text: string): void;
  /** Runs every check again, whatever the cache holds. */
  fresh?: boolean;
  /** Set where other tests were started beside these. It ends them. */
  stopOtherTests?: () => Promise<unknown>;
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
  /** The id of the text rule that raised it. Absent where a run did. */
  rule?: string;
  file: string;
  line: number;
  evidence: string;
}

export interface GapReport {
  gaps: Gap[];
  /** What became of the wrong versions. `unbuilt` ones did not compile or load, and `untried` ones ran out of time. */
  mutants: { killed: number; survived: number; unbuilt: number; untried: number };
  notes: string[];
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
  expectations?: ChangedExpectation[];
  /** Whether the change has lines in which to look for gaps, and passing tests to do it with. */
  canHaveGaps?: boolean;
  /** Added once they have been looked for. */
  gaps?: Gap[];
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
  /** What the tests left open. Absent where that was not looked for. */
  gaps?: Gap[];
  /** What the proof was allowed, so that `verify --rerun` can repeat it. */
  terms: Pick<ProofRequest, 'allow' | 'mayChangeTests' | 'waivedFailures'>;
  waivers: { finding: Finding; reason: string; by: string }[];
  /** `by` is a person, or `rule`; `via` is the channel, or the rule itself. */
  gates: { gate: string; choice: string; by: string; via: string; subject: string }[];
  models: { role: string; model: string; costUsd?: number }[];
  costUsd: number;
}

/** A commit whose receipt has been checked against it. */
export interface Proven {
  commit: string;
  receipt: Receipt;
}
