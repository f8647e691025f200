import type { StepContext } from '../engine/context.ts';
import type { ReviewersTest } from '../proof/reproduce.ts';
import type { GapReport } from '../proof/types.ts';
import { proofContext } from './proof.ts';

/** The steps that ask how good the tests are. Their code is large, and is loaded only when one runs. */
export const testSteps = {
  /** Gaps that were `found` beside the proof only become this step's result, where screens look for them. */
  gaps: async ({ base, commit, found }: { base: string; commit: string; found?: GapReport }, context: StepContext) =>
    found ?? (await import('../proof/gaps/index.ts')).gapsOfCommit(proofContext(context), base, commit),

  reproduce: async (
    { commit, test, isNew }: { commit: string; test: ReviewersTest; isNew: boolean },
    context: StepContext,
  ) => (await import('../proof/reproduce.ts')).reproduce(proofContext(context), commit, test, isNew),
};
