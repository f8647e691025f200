import { bindingOf, valueOf } from '../../syntax/expressions.ts';
import { isFunction, isTuning } from '../unimportant.ts';
import { code, isDynamic, type Operator, replace, withoutItem } from './variant.ts';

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

/** Longer lists are seldom tested item by item. */
const MOST_MEMBERS = 3;

/** An item that is left out of a short constant list, which the file asks whether it holds a value. */
export const members: Operator = (list) => {
  const isShort = list.is('list') && isDynamic(list) && list.parts.length > 1 && list.parts.length <= MOST_MEMBERS;
  if (!isShort || list.ancestors.some(isFunction) || list.parts.some((item) => valueOf(item) === undefined)) return [];
  const name = list.ancestors.flatMap((above) => bindingOf(above) ?? [])[0]?.target.text ?? '';
  const isAsked =
    /^\w+$/.test(name) &&
    new RegExp(`(?<!for \\w+) in ${name}\\b|\\b${name}\\.(has|includes)\\(`).test(list.source.text);
  return (isAsked ? list.parts : []).map((item) => ({
    kind: 'condition',
    splice: replace(item, '"other"'),
    lesson: `No test depends on ${code(item)} being among these.`,
  }));
};
