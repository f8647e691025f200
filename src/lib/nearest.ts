import { closest, distance } from 'fastest-levenshtein';

/** The valid name that a mistyped one most likely stands for, if any is close enough. */
export function nearest(typed: string, valid: readonly string[]): string | undefined {
  if (valid.length === 0) return undefined;
  const candidate = closest(typed, valid);
  return distance(typed, candidate) <= Math.max(2, typed.length / 3) ? candidate : undefined;
}

/** A sentence for an error: the nearest valid name, or else all of them. */
export function suggest(typed: string, valid: readonly string[]): string {
  const candidate = nearest(typed, valid);
  return candidate ? `Did you mean "${candidate}"?` : `Valid values: ${valid.join(', ')}.`;
}
