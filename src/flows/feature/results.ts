import * as z from 'zod';
import {
  constraints,
  constraintsMet,
  criteria,
  decisions,
  domains,
  listOf,
  plannedFiles,
  prose,
  questions,
  responding,
  risks,
  severity,
  strings,
  summary,
  testChanges,
  written,
} from '../../contracts/result-fields.ts';
import { TRAITS } from './rules/size.ts';

const { reply } = responding;
const built = written.extend(responding);

const impact = z.object({
  summary,
  reply,
  kind: z.enum(['feature', 'bug', 'refactor', 'docs', 'analysis']),
  files: plannedFiles,
  domains,
  endpoints: z.int().nonnegative().default(0).describe('Added or changed'),
  traits: listOf(z.enum(TRAITS)),
  test_suite: z.boolean().optional(),
  contract_change: z.boolean(),
  criteria,
  test_changes: testChanges,
  reusable: prose,
  gaps: prose,
  risks,
  questions,
});

const triage = z.object({
  summary,
  reproduced: z.enum(['yes', 'no', 'cannot-reproduce-here']),
  severity,
  reproduction: prose,
  root_cause: prose.describe('Empty unless you found it'),
  evidence: prose,
  recommended_entry: z.enum(['quick-fix', 'full-pipeline', 'not-a-defect']),
  questions,
});

const requirements = z.object({
  summary,
  reply,
  scope: z.string(),
  slices: prose,
  use_cases: prose,
  criteria: criteria.min(1),
  outcome: prose,
  integration_points: prose,
  constraints,
  decisions,
  risks,
  questions,
});

const architecture = z.object({
  summary,
  ...responding,
  options: prose,
  selected: z.string(),
  behaviour_delta: prose.describe('What users or callers will notice; empty if nothing'),
  technology: prose,
  integration_points: prose,
  data_model: prose,
  api_contracts: prose,
  errors: prose,
  performance: prose,
  threats: listOf(z.object({ threat: z.string(), control: z.string() })),
  gaps: strings.describe('What an implementer would still have to guess'),
  domains,
  contract_change: z.boolean(),
  test_first: z.boolean(),
  constraints,
  decisions,
  risks,
  questions,
});

const qaPlan = z.object({
  summary,
  complement: prose.describe('What the automated tests leave open'),
  cases: z
    .array(z.object({ title: z.string(), setup: z.string(), steps: z.array(z.string()), expected: z.string() }))
    .max(5),
  charters: strings,
  retests: strings,
  sign_off: strings,
  risks,
  questions,
});

const releasePlan = z.object({
  summary,
  steps: z.array(z.string()),
  rollback: z.string(),
  monitoring: prose,
  scope_gaps: strings,
  constraints_met: constraintsMet,
  risks,
  questions,
});

const documentation = z.object({
  summary: written.shape.summary,
  reply,
  readme: prose.describe('A note on what you changed there, as for the next two'),
  api_reference: prose,
  changelog: prose,
  gaps: risks,
});

export const featureResults = {
  impact,
  triage,
  requirements,
  architecture,
  implement: built,
  green: built.extend({ tidy: strings.describe('What is worth a refactoring pass; empty if nothing') }),
  refactor: written,
  fix: built.extend({
    disputes: z
      .array(z.object({ id: z.string(), reason: z.string() }))
      .optional()
      .describe('Findings that you hold to be wrong, and left as they are'),
  }),
  'qa-plan': qaPlan,
  'release-plan': releasePlan,
  documentation,
};
