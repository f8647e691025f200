import type { Section } from '../../contracts/brief.ts';
import { chooseImplementer } from './rules/derivation.ts';
import { plural } from '../../lib/format.ts';
import type { Implementer } from './rules/pipeline.ts';
import { editedTasks, type WaveTask, wavesSection } from '../shared/plan.ts';
import { taskProblems, wavesOf } from '../shared/tasks.ts';
import { offerLayers } from './layered/offer.ts';
import { planLayers } from './layered/plan.ts';
import type { Run } from '../../engine/flow.ts';
import { type Feature, factsOf, namesLead } from './feature.ts';
import { approveDocument } from './phase.ts';
import {
  absorbPlan,
  approvedTerms,
  mendingBrief,
  PLAN_FILE,
  planDocument,
  planGate,
  plannerBrief,
  termsOfPlan,
} from './plan-parts.ts';
import { allow } from './terms.ts';

const STYLES = { 'implementer-tdd': 'tests first', 'implementer-coder': 'code first, then its tests' };

const describeWaves = (tasks: WaveTask[]): string[] =>
  tasks.length > 1 ? [`${tasks.length} tasks in ${plural(wavesOf(tasks).length, 'wave')}`] : [];

async function planAlone(run: Run, feature: Feature, mending: Section[] = []): Promise<void> {
  const chosen = () => chooseImplementer(factsOf(feature), feature.pipeline);
  const planner = chosen().role;
  let warnings: string[] = [];
  const approved = await approveDocument(run, feature, {
    role: planner,
    after: 'architect',
    task: 'plan',
    file: PLAN_FILE,
    brief: () => [...plannerBrief(feature), ...mending],
    async absorb(result) {
      warnings = await absorbPlan(run, feature, result);
    },
    document(draft) {
      const { tasks } = draft.result;
      return planDocument(draft, planner, {
        head: { total_waves: wavesOf(tasks).length || 1 },
        body: wavesSection(tasks),
      });
    },
    gate({ result }) {
      const { role, rule } = chosen();
      const options = Object.entries(STYLES).map(([id, style]) => ({
        id,
        label: `${id}: ${style}${id === role ? ` (${rule})` : ''}`,
      }));
      const gate = planGate(feature, result, describeWaves(result.tasks), warnings);
      if (role === 'implementer-lead') return { ...gate, choices: { approve: 'decide on Layered Mode' } };
      return { ...gate, options: options.toSorted((a, b) => Number(b.id === role) - Number(a.id === role)) };
    },
  });
  // A correction at the gate may have named the lead.
  if (namesLead(feature) && (await offerLayers(run, feature))) return planLayers(run, feature);

  const { result, text, edited, verdict } = approved;
  const terms = approvedTerms(approved);
  const { paths, tasks } = edited
    ? editedTasks(text, terms.paths, termsOfPlan(result).paths)
    : { paths: terms.paths, tasks: result.tasks };
  const problems = taskProblems(tasks);
  if (problems.length > 0) {
    feature.work.notes.push(`Your edit went back to the planner. ${problems.join(' ')}`);
    return planAlone(run, feature, mendingBrief(text, problems));
  }
  allow(feature, { ...terms, paths });
  feature.planned = paths;
  feature.tasks = tasks.length > 1 ? tasks : undefined;
  feature.layered = undefined;
  feature.documents.plan = text;
  feature.implementer = (verdict.option as Implementer | undefined) ?? chosen().role;
}

/** The implementation plan and its gate, which approves the paths, the test changes and the packages. */
export async function plan(run: Run, feature: Feature): Promise<void> {
  // A plan that is made again keeps the answer that was given for the first.
  const isAnswered = feature.documents.plan && namesLead(feature) === (feature.layered !== undefined);
  const isLayered = isAnswered ? namesLead(feature) : await offerLayers(run, feature);
  await (isLayered ? planLayers(run, feature) : planAlone(run, feature));
}
