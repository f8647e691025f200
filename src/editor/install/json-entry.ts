import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../../lib/errors.ts';
import { CORRECT_IT } from '../../hosts/json-file.ts';
import type { Entry } from '../formats/types.ts';
import { withoutValue, withValue } from './json-edit.ts';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Editors allow comments and trailing commas in their settings. */
export function valueAt(path: string, text: string, keys: string[]): unknown {
  const errors: ParseError[] = [];
  let value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new UsageError(
      `${path}:${line}: this is not valid JSON (${printParseErrorCode(errors[0].error)}).`,
      CORRECT_IT,
    );
  }
  for (const [depth, key] of keys.entries()) {
    if (value === undefined) return undefined;
    if (!isObject(value))
      throw new UsageError(
        `${path}: ${keys.slice(0, depth).join('.') || 'the whole file'} must be an object.`,
        CORRECT_IT,
      );
    value = value[key];
  }
  return value;
}

/** One value. It is removed only while `isOurs` holds. */
export function jsonValue(path: string, keys: string[], value: unknown, isOurs: (found: unknown) => boolean): Entry {
  const found = (text: string) => valueAt(path, text, keys);
  return {
    path,
    replaces: (text) => found(text) !== undefined && !isDeepStrictEqual(found(text), value),
    add: (text) => (isDeepStrictEqual(found(text), value) ? text : withValue(text, keys, value)),
    remove: (text) => (isOurs(found(text)) ? withoutValue(text, keys) : text),
  };
}

/** An object of ours. Fields that a person has added to it stay. */
export function jsonObject(path: string, keys: string[], fields: Record<string, unknown>): Entry {
  const each = Object.entries(fields).map(([key, value]) => jsonValue(path, [...keys, key], value, () => true));
  return {
    path,
    replaces: (text) => each.some((field) => field.replaces(text)),
    add: (text) => each.reduce((merged, field) => field.add(merged), text),
    remove: (text) => (valueAt(path, text, keys) === undefined ? text : withoutValue(text, keys)),
  };
}

/** Our items in a list that may hold others. */
export function jsonItems(path: string, keys: string[], items: unknown[], isOurs: (item: unknown) => boolean): Entry {
  function listIn(text: string): unknown[] {
    const list = valueAt(path, text, keys) ?? [];
    if (Array.isArray(list)) return list;
    throw new UsageError(`${path}: ${keys.join('.')} must be a list.`, CORRECT_IT);
  }
  const isCurrent = (text: string) => isDeepStrictEqual(listIn(text).filter(isOurs), items);
  function remove(text: string): string {
    const index = listIn(text).findIndex(isOurs);
    return index === -1 ? text : remove(withoutValue(text, [...keys, index]));
  }
  const append = (text: string, item: unknown) => withValue(text, [...keys, listIn(text).length], item);
  return {
    path,
    replaces: (text) => listIn(text).some(isOurs) && !isCurrent(text),
    add: (text) => (isCurrent(text) ? text : items.reduce(append, remove(text))),
    remove,
  };
}
