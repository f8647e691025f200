import { describeCriterion, numberCriteria } from '../../artifacts/artifact.ts';
import type { Run } from '../../engine/flow.ts';
import { isProductionPath } from '../../lib/file-kinds.ts';
import { takeEditedCriteria } from './criteria.ts';
import { architectureDocument, requirementsDocument } from './documents.ts';
import { analysisBrief, briefOf, type Feature, foldsGates, isDue, isQuickFix, isRework } from './feature.ts';
import { approveDocument, describeRevision, type Phase } from './phase.ts';
import { adoptCriteria, describeChange, finishRole, keepDocument, learn } from './progress.ts';
import { gatePolicy } from './rules/gate-policy.ts';

/** Where a plan follows, its gate shows the requirements and the design too. */
const shownWithPlan = (feature: Feature) =>
  isDue(feature, 'implementer') && !isQuickFix(feature) ? 'plan' : undefined;

async function requirements(run: Run, feature: Feature): Promise<void> {
  const { text, author, edited } = await approveDocument(run, feature, {
    role: 'pm',
    after: 'pm',
    task: 'requirements',
    file: '01-requirements.md',
    brief: () => analysisBrief(feature, 'context', 'analysis', 'triage', 'impact'),
    absorb({ criteria, summary }) {
      adoptCriteria(feature, numberCriteria(criteria));
      describeChange(feature, { why: summary });
    },
    document: (draft) => requirementsDocument(draft, feature.work.criteria),
    gate: ({ result, signals }) => ({
      id: 'requirements',
      title: 'Requirements',
      shownAt: shownWithPlan(feature),
      showsCriteria: true,
      showsDecisionsOf: ['pm'],
      decided:
        foldsGates(feature) && shownWithPlan(feature)
          ? []
          : [result.summary, ...feature.work.criteria.map(describeCriterion)],
      ...gatePolicy('requirements', {
        ...signals,
        rework: isRework(feature),
        scopeDecision: result.decisions.some(({ text }) => /^scope:/i.test(text)),
      }),
    }),
  });
  keepDocument(feature, 'requirements', edited ? takeEditedCriteria(feature, text) : text, author);
  finishRole(feature, 'pm');
}

/** `concerns` are what a later phase sends back to the architect. */
export async function architecture(
  run: Run,
  feature: Feature,
  concerns: string[] = [],
  redo?: Phase<'architecture'>['redo'],
): Promise<void> {
  const { domains, hasEndpoints } = feature.facts;
  const { text, author } = await approveDocument(run, feature, {
    redo,
    topics: domains && [...domains, ...(hasEndpoints ? ['api'] : [])],
    role: 'architect',
    after: 'architect',
    task: 'architecture',
    file: '02-architecture.md',
    brief: () => [
      ...briefOf(
        feature,
        'context',
        'analysis',
        'triage',
        'impact',
        'requirements',
        ...(redo ? [] : (['architecture'] as const)),
      ),
      { title: 'Sent back to you, to settle in the design', text: concerns.join('\n') },
      { files: feature.planned.filter(isProductionPath), author: feature.authors?.impact },
    ],
    absorb({ domains, contract_change, test_first, threats, behaviour_delta }) {
      const design = { testFirst: test_first, threats: threats.length, behaviourDelta: behaviour_delta.trim() !== '' };
      learn(feature, { domains, contractChange: contract_change, design });
    },
    document: architectureDocument,
    gate: ({ result }) => ({
      id: 'architecture',
      title: 'Design',
      shownAt: shownWithPlan(feature),
      details: Object.entries({
        Interface: result.api_contracts,
        Errors: result.errors,
        'Data model': result.data_model,
      }).flatMap(([title, text]) => (text.trim() ? { title, text } : [])),
      showsDecisionsOf: ['architect'],
      decided: [`Design: ${result.summary}`],
      attention: result.gaps.map((gap) => `Left for the implementer to guess: ${gap}`),
      clear: result.gaps.length === 0,
    }),
  });
  keepDocument(feature, 'architecture', text, author);
  finishRole(feature, 'architect');
}

export const isAnalysisDue = (feature: Feature): boolean => isDue(feature, 'pm') || isDue(feature, 'architect');

/** The requirements and the design. A correction at either gate may add the other. */
export async function analyse(run: Run, feature: Feature): Promise<void> {
  while (isAnalysisDue(feature)) {
    if (isDue(feature, 'pm')) await requirements(run.scope('requirements'), feature);
    else await architecture(run.scope('architecture'), feature);
  }
}

/** Where the plan's gate shows the design, the architect acts on the person's requests before the planner does. */
export async function redoDesign(run: Run, feature: Feature, requests: string[]): Promise<string[]> {
  const previous = feature.documents.architecture;
  if (!previous || !foldsGates(feature)) return [];
  await architecture(run.scope('architecture'), feature, [], { previous, requests });
  return [describeRevision('design', previous, feature.documents.architecture ?? '')];
}
