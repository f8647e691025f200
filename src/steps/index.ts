import { ZodObject, type ZodType } from 'zod';
import { replySchema, SHARED_RESULTS, type Task } from '../contracts/results.ts';
import type { Handler, StepContext } from '../engine/context.ts';
import { runAgent } from './agent/agent.ts';
import type { AgentInput, AgentResult } from './agent/types.ts';
import { artifactSteps } from './artifacts.ts';
import { codeSteps } from './code.ts';
import { proofSteps } from './proof.ts';
import { setupSteps } from './setup.ts';
import { testSteps } from './tests.ts';
import { trackersSteps } from './trackers.ts';

const STEPS = {
  ...artifactSteps,
  ...codeSteps,
  ...proofSteps,
  ...setupSteps,
  ...testSteps,
  ...trackersSteps,
};

declare module '../engine/flow.ts' {
  interface Steps extends Readonly<typeof STEPS> {
    agent: (input: AgentInput, context: StepContext) => Promise<AgentResult>;
  }
}

/**
 * The steps that every flow has, given the results of its own tasks. A handler may run twice, when a crash comes
 * between its work and its record.
 */
export function sharedSteps(ownResults: Partial<Record<Task, ZodType>>): Record<string, Handler> {
  const results: typeof ownResults = { ...SHARED_RESULTS, ...ownResults };
  async function agent(input: AgentInput, context: StepContext) {
    const result = results[input.task];
    if (!result) throw new Error(`This flow defines no result for the task "${input.task}".`);
    const fields = result instanceof ZodObject ? result.shape : {};
    const brief = input.brief.filter((section) => !('field' in section && section.field) || section.field in fields);
    const reply = await runAgent({ ...input, brief }, replySchema(result, input.paths !== undefined), context);
    const { corrections } = context.session.record;
    return corrections.length > 0 ? { told: [...corrections], ...reply } : reply;
  }
  return { ...STEPS, agent };
}
