import { UsageError } from '../lib/errors.ts';
import { suggest } from '../lib/nearest.ts';

/**
 * Who may set a key. A repo's settings are untrusted: it may set a `project` key, can only propose a
 * `confirmed` one (each person confirms the value once), and can't set a `personal` one at all.
 */
export type Trust = 'project' | 'confirmed' | 'personal';

export interface SettingKey<T> {
  /** Throws a `UsageError` that says what is wrong with the value; the reader adds the file and line. */
  parse(value: string): T;
  fallback: T;
  trust: Trust;
}

export function key<T>(parse: (value: string) => T, fallback: NoInfer<T>, trust: Trust = 'project'): SettingKey<T> {
  return { parse, fallback, trust };
}

export function optionalKey<T>(parse: (value: string) => T, trust: Trust = 'project'): SettingKey<T | undefined> {
  return { parse, fallback: undefined, trust };
}

export const text = (value: string): string => value;

export const list = (value: string): string[] => value.split(/[\s,]+/).filter(Boolean);

export function oneOf<const T extends string>(...choices: T[]): (value: string) => T {
  return (value) => {
    const choice = choices.find((candidate) => candidate.toLowerCase() === value.toLowerCase());
    if (!choice) throw new UsageError(`"${value}" is not a valid value. ${suggest(value.toLowerCase(), choices)}`);
    return choice;
  };
}

export function yesNo(value: string): boolean {
  return ['yes', 'on', 'true'].includes(oneOf('yes', 'no', 'on', 'off', 'true', 'false')(value));
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new UsageError(`"${value}" is not a whole number above 0.`);
  return Number(value);
}

export function dollars(value: string): number {
  const amount = Number(/^\$?\s*(\d+(?:\.\d+)?|\.\d+)\s*(?:\$|usd)?$/i.exec(value)?.[1]);
  if (!(amount > 0)) throw new UsageError(`"${value}" is not an amount of dollars above 0, such as 25 or 7.50.`);
  return amount;
}
