import type { StepContext } from '../engine/context.ts';
import type { ReviewersTest } from '../proof/reproduce.ts';
import { proofContext } from './proof.ts';

/** The steps that ask how good the tests are. Their code is large, and is loaded only when one runs. */
export const testSteps = {
  gaps: async ({ base, commit }: { base: string; commit: string }, context: StepContext) =>
    (await import('../proof/gaps/index.ts')).gapsOfCommit(proofContext(context), base, commit),

  reproduce: async (
    { commit, test, isNew }: { commit: string; test: ReviewersTest; isNew: boolean },
    context: StepContext,
  ) => (await import('../proof/reproduce.ts')).reproduce(proofContext(context), commit, test, isNew),
};
