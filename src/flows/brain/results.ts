import * as z from 'zod';
import { isOneChain, teamProblems } from './rules.ts';
import {
  findings,
  listOf,
  projectPath,
  prose,
  questions,
  strings,
  summary,
  testChanges,
  written,
} from '../../contracts/result-fields.ts';
import { MOST_TASKS, plannedTask, taskId, withoutProblems } from '../shared/plan-results.ts';

const chore = z.object({
  id: taskId,
  instructions: z.string(),
  items: strings,
  files: projectPath.optional().describe('A glob; each file that it matches is an item'),
  output: projectPath
    .refine((path) => /^[^*?]+\.json$/.test(path), 'must be one .json file')
    .optional()
    .describe('A .json file that the engine fills with the results'),
  needs: strings,
});

/** For a job that replaces a program with one that must behave the same. Commands name the project's folder as `$ROOT`. */
const port = z.object({
  old_files: z.array(projectPath).min(1).describe("Globs of the old program's own code"),
  old_build: z.string().optional(),
  old_command: z.string().min(1).describe('Starts it from any folder, before its arguments: python3 "$ROOT/tool.py"'),
  new_build: z.string().optional(),
  new_command: z.string().min(1),
});

const part = plannedTask.extend({ check: z.string().min(1).describe('A shell command') });

export type Chore = z.output<typeof chore>;
export type Port = z.output<typeof port>;
export type Part = z.output<typeof part>;

const team = z.object({
  summary,
  contract: prose.describe('CONTRACT.md, whole. In a later round, empty keeps it'),
  parts: z.array(part).max(MOST_TASKS),
  chores: listOf(chore),
  scaffold: listOf(z.object({ path: projectPath, text: z.string() })).describe(
    'Small files that every part needs first',
  ),
  port: port.optional().describe('Only where a new program replaces an old one. In a later round, absent keeps it'),
  done_files: listOf(projectPath).describe('The scripts, tests and fixtures that make up the done check'),
  test_changes: testChanges,
  packages: strings,
  questions,
});

const firstPlanProblems = (plan: z.output<typeof team>) => [
  ...teamProblems(plan),
  ...(plan.contract.trim() || isOneChain(plan.parts) ? [] : ['Parts are built side by side, so write the contract.']),
];

export const brainResults = {
  'brain-plan': team.superRefine(withoutProblems(firstPlanProblems)),
  'brain-propose': team
    .extend({ done: z.string().min(1).describe('The shell command whose success proves the job') })
    .superRefine(withoutProblems(firstPlanProblems)),
  'brain-replan': team
    .extend({
      disputes: listOf(z.object({ problem: z.int(), why: z.string() })).describe(
        "The checker's problems that you find mistaken, by number",
      ),
    })
    .superRefine(withoutProblems(teamProblems)),
  part: z.object({ summary: written.shape.summary, unfinished: prose }),
  items: z.object({
    results: listOf(z.object({ item: z.int(), result: z.string() })),
    unclear: listOf(z.object({ item: z.int(), why: z.string() })),
  }),
  'check-job': z
    .object({
      summary,
      cases: z.array(z.object({ tried: z.string(), saw: z.string(), holds: z.boolean() })),
      comparisons: listOf(z.string().regex(/\bprogram\b/, 'must call `program`')).describe(
        'For a port: shell text that calls `program`, which the engine runs with both programs',
      ),
      findings,
    })
    .refine(({ cases, comparisons }) => cases.length + comparisons.length > 0, 'try at least one case'),
  advice: z.object({ summary, concerns: strings.describe('Only what should change the course') }),
};
