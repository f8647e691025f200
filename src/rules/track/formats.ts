import * as z from 'zod';
import { listOf, projectPath, strings } from '../../roles/results/common.ts';

const words = z.string().trim().min(1);
const version = (number: number) => z.literal(number, `Kairos reads only version ${number}`);

/** A name that is also part of a file's name, or of a step's. */
export const plainName = z.string().regex(/^\w[\w-]*$/, 'use only letters, digits, - and _');

const references = listOf(z.object({ file: words, anchor: words }));

const informalGrounds = listOf(
  z.object({ kind: z.enum(['discussion', 'feedback', 'memory', 'user_directive']), summary: words }),
);

const item = z.object({ id: plainName, text: words, adr_refs: references, informal_grounds: informalGrounds });

export const specBody = {
  title: words,
  goal: listOf(item),
  scope: z.object({ in_scope: listOf(item), out_of_scope: listOf(item) }),
  constraints: listOf(item),
  acceptance_criteria: listOf(item.extend({ holds_today: z.boolean().optional() })),
};

export const entry = z.object({
  name: words,
  file: projectPath,
  action: z.enum(['add', 'modify', 'reference', 'delete']),
  signature: z.string().optional(),
  docs: z.string().optional(),
  spec_refs: references,
  informal_grounds: informalGrounds,
});

export const boundTests = z.array(z.object({ file: projectPath, name: words })).min(1);

const taskIds = z.record(z.string(), z.array(z.string())).default({});

export const FORMATS = {
  about: z.object({
    schema_version: version(1),
    title: words,
    request: z.string(),
    adr: words,
    /** The commit that the track began at. */
    base: z.string().regex(/^[\da-f]{40,64}$/, 'give a whole commit id'),
  }),
  spec: z.object({ schema_version: version(2), ...specBody }),
  catalogue: z.object({ schema_version: version(1), layer: plainName, entries: z.array(entry) }),
  plan: z.object({
    schema_version: version(2),
    tasks: z.array(
      z.object({
        id: plainName,
        description: words,
        status: z.enum(['todo', 'done']),
        depends_on: strings,
        scope: plainName,
        paths: z.array(projectPath),
        /** For a task that is done, the hash of what it was built from. */
        built_from: z.string().optional(),
      }),
    ),
    plan: z.object({ summary: strings }),
    packages: strings,
    test_changes: strings,
  }),
  coverage: z.object({
    schema_version: version(1),
    in_scope: taskIds,
    out_of_scope: taskIds,
    constraints: taskIds,
    acceptance_criteria: taskIds,
  }),
  contract: z.object({
    schema_version: version(1),
    track_id: z.string(),
    entries: z.record(z.string(), z.array(z.object({ layer: z.string(), entry_key: z.string() }))),
  }),
  batches: z.object({
    schema_version: version(1),
    track_id: z.string(),
    task_estimates: z.array(
      z.object({
        task_id: z.string(),
        scope_estimates: z.array(z.object({ scope: z.string(), production_lines: z.int(), test_lines: z.int() })),
        oversize_justification: z.string().nullish(),
      }),
    ),
    batches: z.array(z.object({ id: z.string(), task_ids: z.array(z.string()) })),
  }),
  bindings: z.object({
    schema_version: version(1),
    criteria: z.record(z.string(), z.union([z.object({ tests: boundTests }), z.object({ waiver: words })])),
  }),
  verdicts: z.object({
    schema_version: version(1),
    verdicts: z.array(
      z.object({
        link: z.string(),
        id: z.string(),
        /** Of the judge's name, the claim and the evidence. */
        hash: z.string(),
        verdict: z.enum(['pass', 'fail', 'pending']),
        quote: z.string().optional(),
        reason: z.string().optional(),
        /** The person who signed the waiver or overruled the judge, and why. */
        signed: z.object({ by: z.string(), reason: z.string().optional() }).optional(),
      }),
    ),
  }),
  approval: z.object({
    schema_version: version(1),
    source: z.string(),
    sha256: z.string(),
    approved_by: z.string(),
    /** To show what has changed, and to restore it. */
    text: z.string(),
  }),
};

export type Format<Name extends keyof typeof FORMATS> = z.output<(typeof FORMATS)[Name]>;
export type Item = z.output<typeof item>;
export type Entry = z.output<typeof entry>;
export type PlanTask = Format<'plan'>['tasks'][number];
export type Verdict = Format<'verdicts'>['verdicts'][number];
