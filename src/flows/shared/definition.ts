import type { Program, Reopening } from '../../engine/attempt.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import type { Flow } from '../../engine/flow.ts';
import type { RunRecord } from '../../engine/record.ts';
import type { GivenCommand } from '../../proof/checks/given.ts';
import type { ProofContext } from '../../proof/types.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Revision } from './revision.ts';
import type { Work } from './work.ts';

export interface Reopenable {
  work: Work;
  reopening: (revision: Revision) => Reopening;
}

/** What the rest of Kairos may ask of a flow's runs. A flow leaves out what does not apply to it. */
export interface FlowHooks {
  handlers: Program['handlers'];
  /** How `kairos revise` takes up a finished run. */
  reopen?(repo: Repo, record: RunRecord): Reopenable | Promise<Reopenable>;
  /** The command that a person gave or approved as the proof of this run. */
  doneCommand?(record: RunRecord): GivenCommand | undefined;
  /** What no longer holds once the run's work is joined with newer commits. `checks` have just run there. */
  problemsAt?(context: ProofContext, record: RunRecord, commit: string, checks: CheckResult[]): Promise<string[]>;
}

/** One kind of run. Its code is loaded on demand, and in two parts, because Temporal's sandbox can hold only the flow. */
export interface FlowDefinition<Input = never> {
  flow(): Promise<Flow<Input>>;
  hooks(): Promise<{ hooks: FlowHooks }>;
  /** Whether its runs have a chain of signals to show. */
  hasChain?: boolean;
  /** Whether its runs end in findings that `kairos post --findings` can post. */
  isReview?: boolean;
  /** In order, with the roles whose names `kairos back` takes for each. */
  phases?: { name: string; roles: string[] }[];
}
