import * as z from 'zod';
import {
  constraints,
  listOf,
  projectPath,
  prose,
  questions,
  responding,
  risks,
  strings,
  summary,
  written,
} from '../../../contracts/result-fields.ts';
import { planFile, singlePlan, withoutProblems } from '../../shared/plan-results.ts';
import { LAYERS, ownershipOf, ownershipProblems } from './rules.ts';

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

export const layeredResults = {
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
  scope: z.object({ ...responding, summary: written.shape.summary, fixes: layerTasks, risks, questions }),
};
