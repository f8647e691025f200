import type { FlowDefinition } from '../shared/definition.ts';
import type { BrainInput } from './job.ts';

export const brain: FlowDefinition<BrainInput> = {
  flow: async () => (await import('./flow.ts')).brainFlow,
  hooks: () => import('./steps/index.ts'),
};
