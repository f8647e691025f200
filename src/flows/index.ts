import { KairosError } from '../lib/errors.ts';
import { brain } from './brain/index.ts';
import { featureFlows } from './feature/index.ts';
import type { FlowDefinition, FlowHooks } from './shared/definition.ts';
import { standaloneFlows } from './standalone/index.ts';
import { track } from './track/index.ts';

/** Every flow, by the name that its journal records. */
const FLOWS = { ...featureFlows, ...standaloneFlows, brain, track } satisfies Record<string, FlowDefinition>;

export type FlowName = keyof typeof FLOWS;
export type FlowInput<Name extends FlowName> = Parameters<Awaited<ReturnType<(typeof FLOWS)[Name]['flow']>>>[1];

export function definitionOf(name: string): FlowDefinition {
  if (Object.hasOwn(FLOWS, name)) return FLOWS[name as FlowName];
  throw new KairosError(`This version of Kairos has no flow "${name}".`, 'Upgrade Kairos to go on with this run.');
}

export const hooksOf = async (name: string): Promise<FlowHooks> => (await definitionOf(name).hooks()).hooks;
