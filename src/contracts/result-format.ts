// A task's result is described in its brief and not in a tool's schema, so that the tool list is the same for every
// task and stays in the provider's cache.
import * as z from 'zod';
import { type BriefPart, sentOnce } from './brief.ts';

interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
  minItems?: number;
  maxItems?: number;
  pattern?: string;
}

const strings = { type: 'array', items: { type: 'string' } };

/** The schema of the tool that takes any task's result. */
export function resultToolSchema(writes: boolean): Record<string, unknown> {
  const requests = writes && { paths: strings, packages: strings, test_changes: strings };
  return {
    type: 'object',
    properties: {
      result: { type: ['object', 'null'], description: 'In the form that your latest task gives' },
      blocked: { type: ['object', 'null'], properties: { reason: { type: 'string' }, ...requests } },
    },
  };
}

function fieldOf(name: string, schema: JsonSchema, isRequired: boolean): string {
  const { description, minItems, maxItems, pattern } = schema;
  const notes = [description, minItems && `at least ${minItems}`, maxItems && `at most ${maxItems}`, pattern];
  const note = notes.filter(Boolean).join('; ');
  return `${name}${isRequired ? '' : '?'}: ${typeOf(schema)}${note && ` /* ${note} */`}`;
}

function typeOf(schema: JsonSchema): string {
  const { type = 'unknown', items = {}, properties, additionalProperties: values, required = [] } = schema;
  const literals = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  const choices = literals?.map((value) => JSON.stringify(value)) ?? (schema.anyOf ?? schema.oneOf)?.map(typeOf);
  if (choices) return choices.join('|');
  if (type === 'array')
    return (items.enum ?? items.anyOf ?? items.oneOf) ? `(${typeOf(items)})[]` : `${typeOf(items)}[]`;
  if (!properties) return typeof values === 'object' ? `Record<string, ${typeOf(values)}>` : type;
  return `{${Object.entries(properties)
    .map(([name, field]) => fieldOf(name, field, required.includes(name)))
    .join(', ')}}`;
}

/**
 * The form of a reply's `result` as a TypeScript type, which takes about half the tokens of its JSON schema. A field
 * that the conversation has had is only named.
 */
export function resultPart(reply: z.ZodType): BriefPart {
  const schema =
    (z.toJSONSchema(reply, { io: 'input', unrepresentable: 'any' }) as JsonSchema).properties?.result ?? {};
  const { properties = {}, required = [] } = schema;
  const fields = Object.entries(properties).map(([name, field]) => ({
    ...sentOnce(fieldOf(name, field, required.includes(name))),
    short: required.includes(name) ? name : `${name}?`,
  }));
  return {
    text: `Give \`result\` in this form: ${typeOf(schema)}`,
    pieces: fields.flatMap(({ key }) => key ?? []),
    shorten(isKnown) {
      const listed = fields.map(({ key = '', text, short }) => (isKnown(key) ? short : text));
      return `Give \`result\` in this form, where a bare field is as before: {${listed.join(', ')}}`;
    },
  };
}

const isBlank = (value: unknown) =>
  value === null || value === undefined || (typeof value === 'string' && !value.trim());

function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !isBlank(item)).map(withoutBlanks);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => (field === null ? [] : [[key, withoutBlanks(field)]])),
  );
}

/** Parses a reply. Some models fill every optional field with `null`, `""` or `{}`, and those count as left out. */
export function parseReply(schema: z.ZodType, given: unknown) {
  const { blocked, ...rest } = (withoutBlanks(given) ?? {}) as { blocked?: string | { reason?: string } };
  const isBlocked = !isBlank(typeof blocked === 'object' ? blocked.reason : blocked);
  return schema.safeParse(isBlocked ? { blocked } : rest);
}
