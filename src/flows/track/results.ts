import * as z from 'zod';
import { listOf, projectPath, prose, strings, summary, testChanges, written } from '../../contracts/result-fields.ts';
import { withoutProblems } from '../shared/plan-results.ts';
import { taskProblems } from '../shared/tasks.ts';
import { ACTIONS, GROUND_KINDS, PLAIN_NAME } from './rules/layout.ts';

const research = strings.describe(
  'Questions of fact that you could not settle. A researcher answers them, and you are called again',
);

const words = z.string().trim().min(1);
const plainName = z.string().regex(PLAIN_NAME);
const informalGrounds = listOf(z.object({ kind: z.enum(GROUND_KINDS), summary: words }));

const item = z.object({
  id: plainName,
  text: words,
  adr_refs: listOf(z.object({ file: projectPath, anchor: words })),
  informal_grounds: informalGrounds,
});

const entry = z.object({
  name: words,
  file: projectPath,
  action: z.enum(ACTIONS),
  signature: z.string().optional(),
  docs: z.string().optional(),
  spec_refs: strings.describe('Spec item ids'),
  informal_grounds: informalGrounds,
});

const boundTests = z.array(z.object({ file: projectPath, name: words })).min(1);

const plannedTask = z.object({
  id: plainName.describe('T1'),
  description: words,
  scope: plainName,
  paths: z.array(projectPath).min(1),
  depends_on: strings,
  covers: strings.describe('Spec item ids'),
  entries: strings.describe('Entry ids: layer/name'),
  production_lines: z.int().nonnegative(),
  test_lines: z.int().nonnegative(),
  oversize_justification: z.string().optional(),
});

export const trackResults = {
  adr: z.object({ summary, text: z.string().min(1), assumed: strings, research }),
  'adr-diagnosis': z.object({
    verdict: z.enum(['decision-preserved', 'decision-breaking']),
    reason: z.string(),
    alternative: prose,
  }),
  spec: z.object({
    title: words,
    goal: listOf(item),
    scope: z.object({ in_scope: z.array(item).min(1), out_of_scope: listOf(item) }),
    constraints: listOf(item),
    acceptance_criteria: z.array(item.extend({ holds_today: z.boolean().optional() })).min(1),
    research,
  }),
  types: z.object({
    layers: z
      .array(z.object({ layer: plainName.toLowerCase(), entries: z.array(entry) }))
      .min(1)
      .refine((layers) => new Set(layers.map(({ layer }) => layer)).size === layers.length, 'give each layer once'),
    single_task: z
      .object({
        description: words,
        paths: listOf(projectPath).describe("What it must write besides the entries' files and tests: callers, docs"),
        packages: strings,
        test_changes: testChanges,
      })
      .optional()
      .describe('If the whole is one task under the ceiling'),
    over_ceiling: z.boolean().optional().describe('True if it is not'),
    research,
  }),
  'impl-plan': z.object({
    summary,
    tasks: z
      .array(plannedTask)
      .min(1)
      .superRefine(
        withoutProblems((tasks) => taskProblems(tasks.map((task) => ({ ...task, needs: task.depends_on })))),
      ),
    packages: strings.describe('New dependencies, as the package manager names them'),
    test_changes: testChanges,
    research,
  }),
  'track-task': z.object({
    summary: written.shape.summary,
    bindings: listOf(z.object({ criterion: z.string().describe('AC-01'), tests: boundTests })),
    waivers: listOf(z.object({ criterion: z.string(), reason: words })),
    research,
  }),
  'track-fix': z.object({ summary: written.shape.summary, disputed: strings }),
  judge: z.object({
    verdicts: z.array(
      z.object({ id: z.string(), reason: prose, quote: prose, verdict: z.enum(['pass', 'fail', 'pending']) }),
    ),
  }),
  research: z.object({ answer: z.string().min(1), evidence: strings, doubts: strings, advice: prose }),
  rollback: z.object({
    reason: z.string(),
    routing_target: z.enum(['adr', 'spec', 'type', 'impl_plan', 'impl']),
    recommended_next_action: z.string(),
  }),
};
