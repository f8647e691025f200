import * as z from 'zod';
import { constraintsMet, findings, listOf, projectPath, prose, strings, summary, written } from './result-fields.ts';

const review = z.object({ summary, findings, checked: prose, constraints_met: constraintsMet });

const securityReview = review.extend({
  unenforced: strings.describe('Controls that the design promises and the code lacks'),
  compliance: prose,
});

const testVerification = review.extend({
  gaps: listOf(z.object({ criterion: z.string(), missing: z.string() })),
  uncovered: listOf(
    z.object({ file: z.string(), lines: z.string(), reason: z.string(), route: z.enum(['QA', 'Dev', 'none']) }),
  ),
});

/** The tasks that every flow can give. */
export const SHARED_RESULTS = {
  red: written,
  'close-gaps': z.object({
    summary: written.shape.summary,
    reasons: listOf(z.object({ gap: z.string().describe('G1'), reason: z.string().describe('Why it needs no test') })),
  }),
  review,
  'security-review': securityReview,
  'test-verification': testVerification,
};

/** For each task that a role can be given, the result that it must hand back. Each flow adds its own. */
export interface Results extends Readonly<typeof SHARED_RESULTS> {}

export type Task = keyof Results;
export type TaskResult<T extends Task> = z.output<Results[T]>;

const blockedReader = z.object({ reason: z.string() });
const blockedWriter = blockedReader.extend({ paths: listOf(projectPath), packages: strings, test_changes: strings });

/** Why an agent gave up, and for a writer, what it asks the person to allow. */
export type Blocked = { reason: string } & Partial<z.output<typeof blockedWriter>>;

export type ReplySchema = z.ZodType<{ result?: unknown; blocked?: Blocked }>;

/** A role can always give up: a model with no way to do so fakes success more often. */
export function replySchema(result: z.ZodType, writes: boolean): ReplySchema {
  return z
    .object({ result: result.optional(), blocked: (writes ? blockedWriter : blockedReader).optional() })
    .refine(({ result, blocked }) => result !== undefined || blocked !== undefined, 'give either result or blocked');
}
