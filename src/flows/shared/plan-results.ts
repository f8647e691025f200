import * as z from 'zod';
import {
  listOf,
  plannedFiles,
  projectPath,
  prose,
  questions,
  responding,
  risks,
  strings,
  summary,
  testChanges,
} from '../../contracts/result-fields.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import { planProblems } from './plan.ts';

export const MOST_TASKS = 500;

export const taskId = z.string().regex(/^[A-Za-z0-9][\w-]{0,39}$/);

/** What the scheduler needs of any task. */
export const plannedTask = z.object({
  id: taskId,
  goal: z.string().min(1),
  paths: z.array(projectPath).min(1).describe('All that it writes, its tests included'),
  needs: strings.describe('Ids that must be done first'),
});

/** Refuses a result with problems, so that they go back to the agent that gave it. */
export const withoutProblems =
  <T>(problemsOf: (value: T) => string[]) =>
  (value: T, context: z.RefinementCtx): void => {
    for (const message of problemsOf(value)) context.addIssue({ code: 'custom', message });
  };

export const planFile = plannedFiles.element.extend({ new: z.boolean().default(false) });

export const singlePlan = z.object({
  summary,
  ...responding,
  approach: z.string(),
  files: z.array(planFile).min(1),
  tests: strings.describe('Each test to write, led by its criterion id'),
  test_changes: testChanges,
  packages: strings.describe('New dependencies, as the package manager names them'),
  stack: prose.describe('Only for an empty project: the stack, and its test, lint and type-check commands'),
  risks,
  questions,
});

const tasks = listOf(plannedTask.extend({ criteria: strings.describe('Those that its tests prove: AC-1') }));

export const planResults = {
  plan: singlePlan
    .extend({
      tasks: tasks
        .refine(({ length }) => length <= MOST_TASKS, `at most ${MOST_TASKS} tasks`)
        .describe('Only for a large plan'),
    })
    .superRefine(withoutProblems(({ files, tasks }) => planProblems(pathsOf(files), tasks))),
};
