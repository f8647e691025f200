// The only use of Valibot. `track status` runs in hooks and loads no zod, whose `zod/mini` would add about a third
// of a bare Node start to it (loading these schemas and parsing 2,000 items).
import * as v from 'valibot';
import { ACTIONS, GROUND_KINDS, PLAIN_NAME } from './layout.ts';

const text = v.string();
const textThat = (holds: (value: string) => boolean, message: string) =>
  v.custom<string>((value) => typeof value === 'string' && holds(value), message);
const words = textThat((value) => value.trim() !== '', 'give some text');
/** It is also part of a file's name, or of a step's. */
const plainName = textThat((value) => PLAIN_NAME.test(value), 'use only letters, digits, - and _');
const path = textThat(
  (value) => /^[^/~!]/.test(value) && !/(^|\/)\.\.(\/|$)/.test(value),
  'must be relative to the project root',
);

const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);
const file = <const Version extends number, Shape extends v.ObjectEntries>(versions: Version[], shape: Shape) =>
  v.object({
    schema_version: v.picklist(versions, `Kairos reads only version ${versions.join(' or ')}, as a number`),
    ...shape,
  });

const references = listOf(v.object({ file: text, anchor: text }));
const informalGrounds = listOf(v.object({ kind: v.picklist(GROUND_KINDS), summary: words }));

const item = v.object({
  id: plainName,
  text: words,
  adr_refs: references,
  informal_grounds: informalGrounds,
  /** For a criterion that the code meets before the track, so that its test need not fail first. */
  holds_today: v.optional(v.boolean()),
});

const entry = v.object({
  name: words,
  file: path,
  action: v.picklist(ACTIONS),
  signature: v.optional(text),
  docs: v.optional(text),
  /** With no `file`, the track's own spec. */
  spec_refs: listOf(v.object({ file: v.optional(text), anchor: text })),
  informal_grounds: informalGrounds,
});

const task = v.object({
  id: plainName,
  description: words,
  status: v.picklist(['todo', 'done']),
  depends_on: listOf(text),
  scope: plainName,
  paths: v.array(path),
  /** The ids of its spec items, and of its entries. */
  covers: listOf(text),
  entries: listOf(text),
  production_lines: v.optional(v.number(), 0),
  test_lines: v.optional(v.number(), 0),
  oversize_justification: v.nullish(text),
  /** For a task that is done, the hash of what it was built from. */
  built_from: v.optional(text),
});

const estimate = v.object({
  task_id: text,
  scope_estimates: v.array(v.object({ scope: text, production_lines: v.number(), test_lines: v.number() })),
  oversize_justification: v.nullish(text),
});

const binding = v.object({ tests: listOf(v.object({ file: path, name: words })), waiver: v.optional(words) });

const verdict = v.object({
  link: text,
  id: text,
  /** Of the judge's name, the claim and the evidence. */
  hash: text,
  verdict: v.picklist(['pass', 'fail', 'pending']),
  /** Only in version 1. Since then a quotation is checked when it is given, and not kept. */
  quote: v.optional(text),
  reason: v.optional(text),
  /** The person who signed the waiver or overruled the judge, and why. */
  signed: v.optional(v.object({ by: text, reason: v.optional(text) })),
});

const taskIds = v.optional(v.record(text, v.array(text)), {});

const FORMATS = {
  about: file([1], {
    title: words,
    request: text,
    adr: words,
    /** The commit that the track began at. */
    base: textThat((value) => /^[\da-f]{40,64}$/.test(value), 'give a whole commit id'),
  }),
  spec: file([2], {
    title: words,
    goal: listOf(item),
    scope: v.strictObject({ in_scope: listOf(item), out_of_scope: listOf(item) }, 'it has in_scope and out_of_scope'),
    constraints: listOf(item),
    acceptance_criteria: listOf(item),
  }),
  catalogue: file([1, 2], { layer: plainName, entries: v.array(entry) }),
  plan: file([2, 3], {
    tasks: v.array(task),
    plan: v.object({ summary: listOf(text) }),
    packages: listOf(text),
    test_changes: listOf(text),
  }),
  coverage: file([1], { in_scope: taskIds, out_of_scope: taskIds, constraints: taskIds, acceptance_criteria: taskIds }),
  contract: file([1], { track_id: text, entries: v.record(text, v.array(v.object({ layer: text, entry_key: text }))) }),
  batches: file([1], {
    track_id: text,
    task_estimates: v.array(estimate),
    batches: v.array(v.object({ id: text, task_ids: v.array(text) })),
  }),
  bindings: file([1], { criteria: v.record(text, binding) }),
  verdicts: file([1, 2], { verdicts: v.array(verdict) }),
  /** Version 1 holds the text too. Otherwise that is found in the file's history. */
  approval: file([1, 2], { source: text, sha256: text, approved_by: text, text: v.optional(text) }),
};

export type FormatName = keyof typeof FORMATS;
export type Format<Name extends FormatName> = v.InferOutput<(typeof FORMATS)[Name]>;
export type Item = v.InferOutput<typeof item>;
export type Entry = v.InferOutput<typeof entry>;
export type PlanTask = v.InferOutput<typeof task>;
export type Verdict = v.InferOutput<typeof verdict>;

/** Other keys of a spec are left out, as SoTOHE has more. But items under a mistyped name must not drop out unseen. */
function refuseStrayItems(spec: object): void {
  const isStray = ([key, value]: [string, unknown]) =>
    !Object.hasOwn(FORMATS.spec.entries, key) && Array.isArray(value) && value.some((each) => v.is(item, each));
  const [key] = Object.entries(spec).find(isStray) ?? [];
  if (key) throw new Error(`${key}: items go in goal, scope, constraints or acceptance_criteria`);
}

/** A file's value with its defaults filled in. Throws at the first thing that is wrong, and names where. */
export function parseFormat<Name extends FormatName>(name: Name, value: unknown): Format<Name> {
  const { output, issues } = v.safeParse(FORMATS[name], value, { abortEarly: true });
  if (!issues && name === 'spec') refuseStrayItems(value as object);
  if (!issues) return output as Format<Name>;
  const [issue] = issues;
  const problem = issue.input === undefined ? 'this key is missing' : issue.message;
  throw new Error([v.getDotPath(issue), problem].filter(Boolean).join(': '));
}
