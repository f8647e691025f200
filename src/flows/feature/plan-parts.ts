import { describeCriterion } from '../../artifacts/artifact.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { tally } from '../../engine/rows.ts';
import { isProductionPath } from '../../lib/file-kinds.ts';
import { listSome, plural } from '../../lib/format.ts';
import { bullets } from '../../lib/markdown.ts';
import { describeTerms, PACKAGES, type Terms, termsIn, TEST_CHANGES } from '../shared/plan.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { sharedPaths } from '../shared/tasks.ts';
import { draftDocument, fileTable } from './documents.ts';
import { briefOf, type Feature, foldsGates } from './feature.ts';
import type { PhaseGate } from './gate-content.ts';
import type { Approved, Draft } from './phase.ts';
import { outgrow, recordPlan } from './progress.ts';
import type { Implementer } from './rules/pipeline.ts';

// What a single implementer's plan and a lead's have in common.

export const PLAN_FILE = '03-implementation-plan.md';

type Plan = Omit<TaskResult<'plan'>, 'tasks'>;

export const plannerBrief = (feature: Feature) => [
  ...briefOf(feature, 'context', 'triage', 'impact', 'requirements', 'architecture'),
  { files: feature.planned.filter((path) => isProductionPath(path) || isTestPath(path)), testsAt: feature.work.head },
];

export const termsOfPlan = ({ files, test_changes, packages }: Plan): Terms => ({
  paths: files.map(({ path }) => path),
  testChanges: test_changes,
  packages,
});

export const approvedTerms = ({ edited, text, result }: Approved<Plan>): Terms =>
  edited ? termsIn(text, ['Files to Create', 'Files to Modify']) : termsOfPlan(result);

/** Takes in a draft's files, and gives what the person should know of them. */
export async function absorbPlan(run: Run, feature: Feature, plan: Plan): Promise<string[]> {
  recordPlan(feature, { planned: termsOfPlan(plan).paths });
  const others = await run.step(run.next('other-plans'), 'other-plans', {});
  const clashes = others.flatMap(({ id, paths }) => {
    const shared = sharedPaths(feature.planned, paths);
    return shared.length > 0 ? `The open run ${id} also plans to change ${listSome(shared)}` : [];
  });
  return [...outgrow(feature, 'plan', feature.planned), ...clashes];
}

export function planDocument(
  draft: Draft<Plan>,
  implementer: Implementer,
  split: { head: Record<string, unknown>; body: Record<string, string | undefined> },
): string {
  const { result } = draft;
  return draftDocument(draft, {
    head: {
      phase: 'implementer-plan',
      status: 'pending_approval',
      implementer: `${implementer}-agent`,
      risk_counts: tally(draft.rows),
      ...split.head,
    },
    decision: `${plural(result.files.length, 'file')}, ${plural(result.tests.length, 'test')}`,
    body: {
      Approach: result.approach,
      Stack: result.stack || undefined,
      'Files to Create': fileTable(result.files.filter((file) => file.new)),
      'Files to Modify': fileTable(result.files.filter((file) => !file.new)),
      ...split.body,
      [implementer === 'implementer-coder' ? 'Test Decision' : 'Test Cases']: bullets(result.tests),
      [TEST_CHANGES]: bullets(result.test_changes),
      [PACKAGES]: bullets(result.packages),
    },
  });
}

export function planGate(feature: Feature, plan: Plan, split: string[], warnings: string[]): PhaseGate {
  const { decided, attention } = describeTerms(termsOfPlan(plan));
  return {
    id: 'plan',
    title: foldsGates(feature) && feature.documents.architecture ? 'Design and plan' : 'Implementation plan',
    decided: [
      `Plan: ${plan.summary}`,
      ...(plan.stack ? [plan.stack] : []),
      ...split,
      ...decided,
      ...feature.work.criteria.map(describeCriterion),
    ],
    showsCriteria: true,
    showsDecisionsOf: foldsGates(feature) ? ['pm', 'architect'] : [],
    attention: [...attention, ...warnings],
    checks: feature.baseline?.checks,
    choices: { approve: 'write the code' },
    clear: attention.length === 0,
  };
}

/** For the planner, when a person's edit of the plan can't be carried out as it is. */
export const mendingBrief = (text: string, problems: string[]) => [
  { say: "The person edited the plan, and it can't be carried out so. Keep their edits, and mend only the problems." },
  { title: 'The edited plan', text },
  { title: 'Problems', text: problems.join('\n') },
];
