import { KairosError } from '../lib/errors.ts';
import { brainFlows } from './brain/flows.ts';
import type { Flow } from '../engine/flow.ts';
import { trackFlows } from './track/flows.ts';

/** Every flow, by the name that its journal records. Each is loaded only when it runs. */
const FLOWS = {
  feature: async () => (await import('./feature/flow.ts')).featureFlow,
  revise: async () => (await import('./feature/revise.ts')).reviseFlow,
  review: async () => (await import('./standalone/review.ts')).reviewFlow,
  context: async () => (await import('./standalone/survey.ts')).contextFlow,
  impact: async () => (await import('./standalone/survey.ts')).impactFlow,
  triage: async () => (await import('./standalone/survey.ts')).triageFlow,
  retro: async () => (await import('./standalone/lessons.ts')).retroFlow,
  improve: async () => (await import('./standalone/lessons.ts')).improveFlow,
  audit: async () => (await import('./standalone/audit.ts')).auditFlow,
  ...brainFlows,
  ...trackFlows,
} satisfies Record<string, () => Promise<Flow>>;

export type FlowName = keyof typeof FLOWS;
export type FlowInput<Name extends FlowName> = Parameters<Awaited<ReturnType<(typeof FLOWS)[Name]>>>[1];

export function loadFlow(name: string): Promise<Flow> {
  if (Object.hasOwn(FLOWS, name)) return FLOWS[name as FlowName]();
  throw new KairosError(`This version of Kairos has no flow "${name}".`, 'Upgrade Kairos to go on with this run.');
}
