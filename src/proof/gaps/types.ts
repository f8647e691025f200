import type { Gap } from '../../engine/evidence.ts';
import type { Change } from '../change/change.ts';
import type { CheckRun } from '../checks/run.ts';
import type { Splice } from '../syntax/embedded.ts';
import type { ProofContext } from '../types.ts';

/** Text to put around a part of a file. */
export interface Wrap {
  start: number;
  end: number;
  open: string;
  close: string;
}

/** Records that the tests came to a place. Its text holds `HIT` where the recording expression goes. */
export interface Probe extends Wrap {
  id: number;
}

/** A changed statement. */
export interface Statement {
  probe: number;
  /** The probe of the statement that holds it. */
  within?: number;
  /** Where its block starts. */
  block: number;
  line: number;
  endLine: number;
  text: string;
  /** The name of its function. */
  owner: string;
  /** Whether its function can't run without reaching its block. */
  isBody: boolean;
}

/** A small wrong version of a changed line. */
export interface Mutant {
  id: number;
  kind: Gap['kind'];
  /** The lower, the sooner it is tried. */
  rank: number;
  file: string;
  line: number;
  owner: string;
  splice: Splice;
  /** A second edit, which the compiler needs. */
  support?: Splice;
  /** Where the code that it leaves out ends, if that is a statement or a branch. */
  removesUpTo?: number;
  /** The line before and after, for a person. */
  diff: string;
  /** What a test would have to tell apart. */
  lesson: string;
  /** The probes that must all be hit for it to be worth a try. The first is at its own place, unless that is outside any function. */
  needs: number[];
  /** A probe that is hit whenever it would act differently. Where none was, no test can notice it. */
  differs?: number;
  /** A probe that is hit when a value is of the kind that it is made for. Where none was, it is not tried. */
  onlyIf?: number;
  /** If the tests do get to where it differs and still pass, it most likely means the same as the original. */
  mayBeEquivalent?: boolean;
  /** JavaScript only: the function body or default value that holds it, and the bodies of the loops in there. */
  unit?: { start: number; end: number; isBlock: boolean; loops: number[] };
}

/** All that is to be tried in one changed file. */
export interface Plan {
  path: string;
  text: string;
  /** Where a line can go before the file's code, after any header that must stay first. */
  top: number;
  probes: Probe[];
  statements: Statement[];
  mutants: Mutant[];
}

/** `unbuilt`: it did not compile or load, which says nothing about the tests. `moot`: not worth a run. */
export type Verdict = 'killed' | 'survived' | 'unbuilt' | 'moot';

/** One search for gaps. It is filled in as it goes, so that it can be stopped at any time. */
export interface Search {
  context: ProofContext;
  change: Change;
  /** The suite's run on the change. */
  suite: CheckRun;
  plans: Plan[];
  /** Whether the change is taken for a rewrite, in which little is tried. */
  isRewrite?: boolean;
  /** The test files to use, where the whole suite would take too long. */
  near?: string[];
  signal: AbortSignal;
  limitMs: number;
  /** For each probe that was hit, the tests that hit it, as the probe named them. */
  hits?: Map<number, string[]>;
  verdicts: Map<Mutant, Verdict>;
  /** Whether the tests reach the change through files that `prepare` builds. */
  rebuilds?: boolean;
  /** Why the tests could not run with probes. */
  obstacle?: string;
}
