import * as z from 'zod';
import { plannedFiles, prose, questions, risks, strings, summary, testChanges } from './common.ts';

export const planResults = {
  plan: z.object({
    summary,
    approach: z.string(),
    files: z.array(plannedFiles.element.extend({ new: z.boolean().default(false) })).min(1),
    tests: strings.describe('Each test to write, led by its criterion id'),
    test_changes: testChanges,
    packages: strings.describe('New dependencies, as the package manager names them'),
    stack: prose.describe('Only for an empty project: the stack, and its test, lint and type-check commands'),
    risks,
    questions,
  }),
};
