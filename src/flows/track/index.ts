import type { FlowDefinition } from '../shared/definition.ts';
import type { TrackInput } from './track.ts';

export const track: FlowDefinition<TrackInput> = {
  flow: async () => (await import('./flow.ts')).trackFlow,
  hooks: () => import('./steps/index.ts'),
  hasChain: true,
  phases: [{ name: 'implementation', roles: ['implementer'] }],
};
