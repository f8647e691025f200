import { type ParseError, parse, visit } from 'jsonc-parser';
import type * as z from 'zod';
import { UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import { placeOf } from '../engine/rows.ts';

export const CORRECT_IT = 'Correct it, then try again.';

/** Where a text stops being JSON. The parser's own message may give no place, and quotes the file, which may hold a key. */
export function faultIn(text: string): { line?: number; problem: string } {
  if (!text.trim()) return { problem: 'the file is empty.' };
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const lines = text.slice(0, errors[0]?.offset).split('\n');
  const isConflict = /^<{7} /m.test(text);
  const cause = isConflict
    ? 'it holds a merge conflict'
    : 'it allows no comments, no last comma and only double quotes';
  return { line: lines.length, problem: `this is not valid JSON: ${cause}.` };
}

export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const { line, problem } = faultIn(text);
    throw new UsageError(`${placeOf({ file, line })}: ${problem}`, CORRECT_IT);
  }
}

/** The path of each key that an object has twice, of which a parser would quietly keep the last. */
export function repeatedKeys(text: string): string[] {
  const seen = new Set<string>();
  const repeated: string[] = [];
  visit(text, {
    onObjectProperty(key, _offset, _length, _line, _column, above) {
      const path = [...above(), key].join('.');
      if (seen.has(path)) repeated.push(path);
      seen.add(path);
    },
  });
  return repeated;
}

/** Another program's settings file, or undefined where there is none. */
export function readJsonFile<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = readText(path);
  if (!text?.trim()) return undefined;
  const parsed = schema.safeParse(parseJson(text, path));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  throw new UsageError(`${path}: ${faults.join('; ')}`, CORRECT_IT);
}
