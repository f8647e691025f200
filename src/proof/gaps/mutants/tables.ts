import { valueOf } from '../../syntax/expressions.ts';
import { isFunction, isTuning } from '../unimportant.ts';
import { code, isDynamic, type Operator, withoutItem } from './variant.ts';

/** A longer table is data, which few people test row by row. */
const MOST_ENTRIES = 5;

/** An entry that is left out of a short constant table of numbers, such as rates or limits. */
export const entries: Operator = (entry) => {
  const table =
    entry.is('pair') && isDynamic(entry) && entry.parent?.parent?.is('declaration', 'assignment')
      ? entry.parent.parts
      : [];
  const isNumbers =
    table.length > 1 &&
    table.length <= MOST_ENTRIES &&
    table.every(({ parts }) => parts[1]?.is('number') && valueOf(parts[1]));
  if (!isNumbers || entry.ancestors.some(isFunction) || isTuning(entry.text)) return [];
  return [{ kind: 'value', splice: withoutItem(entry), lesson: `No test depends on ${code(entry)}.` }];
};
