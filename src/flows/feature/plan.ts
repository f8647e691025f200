import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { plural } from '../../lib/format.ts';
import { editedTasks, wavesSection, type WaveTask } from '../shared/plan.ts';
import { taskProblems, wavesOf } from '../shared/tasks.ts';
import { addNotes, grant } from '../shared/work.ts';
import { analyse, isAnalysisDue, redoDesign } from './analysis.ts';
import { factsOf, type Feature, isQuickFix, namesLead } from './feature.ts';
import { layersHint, offerLayers, planLayers } from './layered/plan.ts';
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
import { describeChange, keepDocument, recordPlan } from './progress.ts';
import { chooseImplementer } from './rules/derivation.ts';
import type { Implementer } from './rules/pipeline.ts';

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
    beforeRedo: (requests) => redoDesign(run, feature, requests),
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
      return {
        ...gate,
        more: layersHint(feature),
        options: options.toSorted((a, b) => Number(b.id === role) - Number(a.id === role)),
      };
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
    addNotes(feature.work, `Your edit went back to the planner. ${problems.join(' ')}`);
    return planAlone(run, feature, mendingBrief(text, problems));
  }
  grant(feature.work, { ...terms, paths });
  keepDocument(feature, 'plan', text, approved.author);
  if (tasks.length > 1) describeChange(feature, { subject: result.summary });
  const implementer = (verdict.option as Implementer | undefined) ?? chosen().role;
  recordPlan(feature, { planned: paths, tasks: tasks.length > 1 ? tasks : undefined, layered: undefined, implementer });
}

/** The implementation plan and its gate, which approves the paths, the test changes and the packages. */
async function makePlan(run: Run, feature: Feature): Promise<void> {
  // A plan that is made again keeps the answer that was given for the first.
  const isAnswered = feature.documents.plan && namesLead(feature) === (feature.layered !== undefined);
  const isLayered = isAnswered ? namesLead(feature) : await offerLayers(run, feature);
  await (isLayered ? planLayers(run, feature) : planAlone(run, feature));
}

/** Decides who writes what. A quick fix needs no plan, since the Start Gate has approved its paths. */
export async function plan(run: Run, feature: Feature, approvedAsQuickFix: boolean): Promise<void> {
  if (approvedAsQuickFix && isQuickFix(feature))
    recordPlan(feature, { implementer: chooseImplementer(factsOf(feature), feature.pipeline).role });
  else await makePlan(run.scope('plan'), feature);
  // A correction at the plan gate may add an analysis, which the plan must then follow.
  while (isAnalysisDue(feature)) {
    await analyse(run, feature);
    await makePlan(run.scope('plan'), feature);
  }
}
