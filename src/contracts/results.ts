import * as z from 'zod';
import { projectPath, strings, listOf } from './result-fields.ts';
import { featureResults } from '../flows/feature/results.ts';
import { planResults } from '../flows/shared/plan-results.ts';
import { standaloneResults } from '../flows/standalone/results.ts';
import { teamsResults } from '../flows/brain/results.ts';
import { trackResults } from '../flows/track/results.ts';

/** Every task that a role can be given, with the result that it must hand back. */
const RESULTS = { ...featureResults, ...planResults, ...standaloneResults, ...teamsResults, ...trackResults };

export type Task = keyof typeof RESULTS;
export type TaskResult<T extends Task> = z.output<(typeof RESULTS)[T]>;

const blockedReader = z.object({ reason: z.string() });
const blockedWriter = blockedReader.extend({ paths: listOf(projectPath), packages: strings, test_changes: strings });

/** Why an agent gave up, and for a writer, what it asks the person to allow. */
export type Blocked = { reason: string } & Partial<z.output<typeof blockedWriter>>;

/** A role can always give up: a model with no way to do so fakes success more often. */
export function replySchema(task: Task, writes: boolean): z.ZodType<{ result?: unknown; blocked?: Blocked }> {
  return z
    .object({ result: RESULTS[task].optional(), blocked: (writes ? blockedWriter : blockedReader).optional() })
    .refine(({ result, blocked }) => result !== undefined || blocked !== undefined, 'give either result or blocked');
}
