import type { Run } from '../../../engine/flow.ts';
import { factsOf, type Feature, foldsGates } from '../feature.ts';
import { passGate } from '../gate.ts';
import { addToRequest, choose } from '../progress.ts';
import { chooseImplementer } from '../rules/derivation.ts';
import { layersOf, MOST_FIX_ROUNDS } from './rules.ts';

const OPTIONS = [
  { id: 'single', label: 'a single agent: implementer-tdd' },
  { id: 'layered', label: 'Layered Mode: a lead, a tests agent, and one agent for each layer' },
];

const LEAD = 'implementer-lead';

const suitsLayers = (feature: Feature) =>
  chooseImplementer(factsOf(feature), feature.pipeline).role === 'implementer-tdd' &&
  layersOf(feature.facts.domains).length >= 2 &&
  !feature.pipeline.skip.includes(LEAD);

export const layersHint = (feature: Feature): string[] =>
  foldsGates(feature) && suitsLayers(feature)
    ? [`This change spans several layers. For Layered Mode, reply "add ${LEAD}".`]
    : [];

function settleLayers(feature: Feature, isLayered: boolean): boolean {
  const { autoFix } = feature.pipeline;
  if (isLayered && autoFix) choose(feature, { autoFix: Math.min(autoFix, MOST_FIX_ROUNDS) });
  return isLayered;
}

/** Asks whether to build in layers, where the rule offers it or a person has named the lead. */
export async function offerLayers(run: Run, feature: Feature): Promise<boolean> {
  const role = () => chooseImplementer(factsOf(feature), feature.pipeline).role;
  const layers = layersOf(feature.facts.domains);
  // With few gates, naming the lead is the answer, and the plan's gate only mentions the offer.
  if (foldsGates(feature)) return settleLayers(feature, role() === LEAD);
  if (!suitsLayers(feature) && role() !== LEAD) return false;

  const { option, feedback } = await passGate(run, feature, 'architect', () => ({
    id: 'layered',
    title: 'Build this in layers?',
    decided: [
      role() === LEAD
        ? `The pipeline names ${LEAD}.`
        : `Offered because the change is test-first and spans ${layers.join(', ')}.`,
      'It pays where the layers must agree on binding contracts. It makes more calls, of which the lead’s are the dear ones.',
    ],
    options: role() === LEAD ? OPTIONS.toReversed() : OPTIONS,
    next: 'the plan',
    choices: { approve: 'plan it so', changes: 'correct the pipeline, or advise the planner', skip: undefined },
    // An unattended run takes the single agent, but waits for a yes if the pipeline names the lead.
    clear: role() !== LEAD,
  }));
  if (feedback) {
    addToRequest(feature, feedback);
    return offerLayers(run, feature);
  }
  const isLayered = option ? option === 'layered' : role() === LEAD;
  if (isLayered !== (role() === LEAD)) choose(feature, { add: [isLayered ? LEAD : 'implementer-tdd'] });
  return settleLayers(feature, isLayered);
}
