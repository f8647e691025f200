import * as z from 'zod';
import { SEVERITIES } from '../engine/rows.ts';

/** A list that the agent may leave out. */
export const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

export const strings = listOf(z.string());

/** Markdown for one section of an artifact. */
export const prose = z.string().default('');

export const summary = z.string().min(1).describe('One sentence');

export const severity = z.enum(SEVERITIES);

/** A path or glob inside the project. */
export const projectPath = z
  .string()
  .min(1)
  .refine((path) => !/^[/~!]/.test(path) && !path.split('/').includes('..'), 'must be relative to the project root')
  .overwrite((path) => path.replace(/^(\.\/)+/, ''));

export const risks = listOf(z.object({ description: z.string(), impact: severity, fix: z.string().optional() }));

export const findings = z.array(
  z.object({
    id: z.string().optional().describe('In a recheck, the id of the earlier finding that still stands'),
    file: z.string(),
    line: z.int().positive(),
    impact: severity,
    description: z.string().describe('What goes wrong, and for which input'),
    fix: z.string(),
    security: z.boolean().optional().describe('True if an attacker could use it'),
    test: z
      .object({ path: projectPath, content: z.string() })
      .optional()
      .describe('A new test file that fails because of it'),
  }),
);

export const questions = strings.describe('Only what the person alone can decide');

export const CONSTRAINT_CATEGORIES = [
  'PERFORMANCE',
  'SCALE',
  'SECURITY',
  'PRIVACY',
  'COMPLIANCE',
  'ACCESSIBILITY',
  'I18N',
  'TEAM',
  'TIMELINE',
  'COMPATIBILITY',
  'VERIFICATION',
  'OTHER',
] as const;

export const constraints = listOf(z.object({ text: z.string(), category: z.enum(CONSTRAINT_CATEGORIES) }));

export const decisions = listOf(z.object({ text: z.string(), rationale: z.string() }));

export const constraintsMet = strings.describe('Ledger constraint ids that you saw met');

export const criteria = z.array(
  z.object({
    text: z.string(),
    kind: z
      .enum(['new', 'kept', 'manual'])
      .describe('new: a test fails today. kept: holds today. manual: no test can tell'),
  }),
);

export const testChanges = strings.describe('Existing tests whose expectations must change: file or file::title');

export const domains = z.array(z.enum(['backend', 'frontend', 'db', 'auth', 'integrations']));

export const plannedFiles = z.array(
  z.object({ path: projectPath, kind: z.enum(['code', 'test', 'docs']), change: z.string() }),
);

/** What every writer hands back. */
export const written = z.object({
  summary: summary.describe("A commit subject for this task's work: imperative, under 70 characters"),
  tests: listOf(
    z.object({
      criterion: z.string().describe('AC-1'),
      titles: z
        .array(z.string())
        .describe('As the runner prints them. One with placeholders, as written, stands for all its cases'),
    }),
  ),
  risks,
  questions,
  constraints,
});

/** For a role that acts on the person's words, or may find a criterion wrong. */
export const responding = {
  reply: prose.describe('To each thing that the person asked for since your last turn: what you did, or why not'),
  criteria_changes: listOf(
    criteria.element.extend({
      id: z.string().describe('AC-5 to reword that one, or the next free id to add one'),
      remove: z.boolean().optional(),
    }),
  ).describe(
    "Whenever the person's words change the behaviour, so that the criteria say all of it and nothing against it",
  ),
  overturned: z.array(z.string()).optional().describe("Ledger decisions that the person's words go against: D2"),
};
