import * as z from 'zod';
import { isOneChain, teamProblems } from './rules.ts';
import { LAYERS, ownershipOf, ownershipProblems } from '../feature/layered/rules.ts';
import {
  constraints,
  findings,
  listOf,
  projectPath,
  prose,
  questions,
  risks,
  strings,
  summary,
  testChanges,
  written,
} from '../../contracts/result-fields.ts';
import { MOST_TASKS, planFile, plannedTask, singlePlan, taskId, withoutProblems } from '../shared/plan-results.ts';

const layer = z.enum(LAYERS);
const clauses = z.array(z.string());

const contracts = singlePlan
  .extend({
    files: z.array(planFile.extend({ layer })).min(1),
    contracts: z.object({ api: strings, database: strings, test: clauses.min(1), pattern: clauses.min(1) }),
    mismatches: risks.describe('Where the design, the requirements and the code disagree'),
  })
  .superRefine(
    withoutProblems(({ files, contracts: { api, database } }) => {
      const owned = ownershipOf(files);
      return [
        ...ownershipProblems(owned),
        ...(owned.backend && api.length === 0 ? ['The backend is in scope, so it needs an api contract.'] : []),
        ...(owned.database && database.length === 0 ? ['The database is in scope, so it needs a contract.'] : []),
      ];
    }),
  );

const layerTasks = listOf(
  z.object({ layer, task: z.string(), paths: listOf(projectPath).describe('Only files that no layer owns yet') }),
);

const layered = {
  contracts,
  layer: z.object({
    summary: written.shape.summary,
    notes: prose,
    requests: listOf(z.object({ layer, change: z.string() })).describe("What you need in another layer's files"),
    risks,
    questions,
  }),
  verify: z.object({
    summary,
    mismatches: listOf(
      z.object({ layer, field: z.string().describe('The clause: API-2'), expected: z.string(), found: z.string() }),
    ),
    fixes: layerTasks,
    tidy: layerTasks,
    needs_human: strings,
    risks,
    constraints,
  }),
  scope: z.object({ summary: written.shape.summary, fixes: layerTasks, risks, questions }),
};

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

const team = z.object({
  summary,
  contract: prose.describe('CONTRACT.md, whole. In a later round, empty keeps it'),
  parts: z.array(plannedTask.extend({ check: z.string().min(1).describe('A shell command') })).max(MOST_TASKS),
  chores: listOf(chore),
  done_files: listOf(projectPath).describe('The scripts, tests and fixtures that make up the done check'),
  test_changes: testChanges,
  packages: strings,
  questions,
});

const firstPlanProblems = (plan: z.output<typeof team>) => [
  ...teamProblems(plan),
  ...(plan.contract.trim() || isOneChain(plan.parts) ? [] : ['Parts are built side by side, so write the contract.']),
];

const brain = {
  'brain-plan': team.superRefine(withoutProblems(firstPlanProblems)),
  'brain-propose': team
    .extend({ done: z.string().min(1).describe('The shell command whose success proves the job') })
    .superRefine(withoutProblems(firstPlanProblems)),
  'brain-replan': team.superRefine(withoutProblems(teamProblems)),
  part: z.object({ summary: written.shape.summary, unfinished: prose }),
  items: z.object({
    results: listOf(z.object({ item: z.int(), result: z.string() })),
    unclear: listOf(z.object({ item: z.int(), why: z.string() })),
  }),
  'check-job': z.object({
    summary,
    cases: z.array(z.object({ tried: z.string(), saw: z.string(), holds: z.boolean() })).min(1),
    findings,
  }),
  advice: z.object({ summary, concerns: strings.describe('Only what should change the course') }),
};

export const teamsResults = { ...layered, ...brain };
