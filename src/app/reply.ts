import type { Gate } from '../engine/gate.ts';
import { UsageError } from '../lib/errors.ts';
import type { Disposition } from '../engine/rows.ts';

/** `R1=defer` as an id and its value. */
export function pairOf(typed: string, example: string): [string, string] {
  const [, id, value] = /^\s*([\w.-]+)\s*[=: ]\s*(\S.*)$/s.exec(typed) ?? [];
  if (!id || !value) throw new UsageError(`"${typed}" is not a name with its value, such as ${example}.`);
  return [id, value.trim()];
}

/** Parses a list such as "R1=defer, r2 Mitigate now". `checkReply` checks it against the gate. */
export function parseDispositions(typed: string[]): Record<string, Disposition> {
  const pairs = typed
    .flatMap((list) => list.split(','))
    .filter((part) => part.trim())
    .map((part) => pairOf(part, 'R1=defer'));
  return Object.fromEntries(
    pairs.map(([id, value]) => [id.toUpperCase(), value.toLowerCase().replace(/ (now|premise)$/, '') as Disposition]),
  );
}

export const optionOf = (gate: Gate, typed: string): string =>
  (/^\d+$/.test(typed) && gate.options?.[Number(typed) - 1]?.id) || typed;

/** KAIROS's way to ask about a row, such as `explain I1`. */
export const asksToExplain = (text: string): boolean =>
  /^\s*explain(,?\s+(and\s+)?[a-z]{1,2}-?\d+)+[.?]?\s*$/i.test(text);
