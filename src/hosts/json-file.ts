import type * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { readText } from '../files.ts';

export const CORRECT_IT = 'Correct it, then try again.';

export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold a key.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? `:${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new UsageError(
      `${file}${line}: this is not valid JSON, which allows no comments and no last comma.`,
      CORRECT_IT,
    );
  }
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
