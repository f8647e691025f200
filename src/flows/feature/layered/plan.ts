import { recordAnswers } from '../../../artifacts/ledger.ts';
import type { Section } from '../../../contracts/brief.ts';
import { describeRow } from '../../../contracts/review.ts';
import type { Run } from '../../../engine/flow.ts';
import type { Risk, Row } from '../../../engine/rows.ts';
import { addNotes, grant, union } from '../../shared/work.ts';
import { architecture, redoDesign } from '../analysis.ts';
import { factsOf, type Feature, foldsGates } from '../feature.ts';
import { passGate } from '../gate.ts';
import { approveDocument } from '../phase.ts';
import {
  absorbPlan,
  approvedTerms,
  mendingBrief,
  PLAN_FILE,
  planDocument,
  planGate,
  plannerBrief,
  termsOfPlan,
} from '../plan-parts.ts';
import { addToRequest, choose, describeChange, keepDocument, recordPlan } from '../progress.ts';
import { chooseImplementer } from '../rules/derivation.ts';
import { CONTRACTS_FILE, contractsDocument } from './documents.ts';
import { handoff } from './layers.ts';
import { codeLayers, editedOwnership, layersOf, MOST_FIX_ROUNDS, ownershipOf, ownershipSection } from './rules.ts';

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
    choices: { approve: 'plan it so', changes: 'add or skip an agent, or advise the planner', skip: undefined },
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

const asDivergence = (risk: Risk) => ({
  ...risk,
  description: `Contract divergence: ${risk.description}`,
  divergence: true,
});

async function returnToArchitect(run: Run, feature: Feature, rows: Row[]): Promise<void> {
  const { ledger } = feature;
  await architecture(run.scope(run.next('architecture')), feature, rows.map(describeRow));
  const raised = ledger.questions.filter(({ text }) => rows.some(({ description }) => description === text));
  recordAnswers(ledger, Object.fromEntries(raised.map(({ id }) => [id, 'See the revised design.'])), 'architect');
}

/** The lead's contracts and plan, and their gate. */
export async function planLayers(run: Run, feature: Feature, mending: Section[] = []): Promise<void> {
  const role = 'implementer-lead';
  const teammates = ['tests', 'database', 'backend', 'frontend'].map((layer) => `teammate-${layer}`);
  await run.step(run.next('setup'), 'setup', { roles: [role, ...teammates] });
  let warnings: string[] = [];
  const approved = await approveDocument(run, feature, {
    role,
    after: 'architect',
    task: 'contracts',
    file: PLAN_FILE,
    brief: async () => [...plannerBrief(feature), ...(await handoff(run, CONTRACTS_FILE)), ...mending],
    beforeRedo: (requests) => redoDesign(run, feature, requests),
    async absorb(result) {
      const { mismatches, contracts } = result;
      result.risks.push(...mismatches.map(asDivergence));
      warnings = await absorbPlan(run, feature, result);
      await run.step(run.next('artifacts'), 'artifacts', { texts: { [CONTRACTS_FILE]: contractsDocument(contracts) } });
    },
    document(draft) {
      const owned = ownershipOf(draft.result.files);
      const head = { total_waves: 1, layers_in_scope: codeLayers(owned) };
      return planDocument(draft, role, { head, body: ownershipSection(owned) });
    },
    gate({ result, rows }) {
      const gate = planGate(feature, result, [`Layers: ${codeLayers(ownershipOf(result.files)).join(', ')}`], warnings);
      const diverges = rows.some(({ divergence }) => divergence);
      return {
        ...gate,
        title: 'Contracts and plan',
        attention: union(
          gate.attention,
          diverges ? ['Escalating a contract divergence returns it to the architect.'] : [],
        ),
        artifacts: [PLAN_FILE, CONTRACTS_FILE],
        clear: gate.clear && !diverges,
      };
    },
  });

  const { result, text, edited, rows, verdict } = approved;
  const escalated = rows.filter((row) => row.divergence && verdict.chosen[row.id] === 'escalate');
  if (escalated.length > 0) {
    await returnToArchitect(run, feature, escalated);
    return planLayers(run, feature, [{ title: 'Your last plan, from before the design was revised', text }]);
  }
  const terms = approvedTerms(approved);
  const { owned, problems } = edited
    ? editedOwnership(text, terms.paths, termsOfPlan(result).paths)
    : { owned: ownershipOf(result.files), problems: [] };
  if (problems.length > 0) {
    addNotes(feature.work, `Your edit went back to the lead. ${problems.join(' ')}`);
    return planLayers(run, feature, mendingBrief(text, problems));
  }
  const paths = union(...Object.values(owned));
  grant(feature.work, { ...terms, paths });
  // A correction at the gate may have given the work to a single agent after all.
  const { role: implementer } = chooseImplementer(factsOf(feature), feature.pipeline);
  const layered = implementer === role ? { owned, misses: {}, accepted: [] } : undefined;
  recordPlan(feature, { planned: paths, tasks: undefined, implementer, layered });
  keepDocument(feature, 'plan', text);
  if (layered) describeChange(feature, { subject: result.summary });
}
