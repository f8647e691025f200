import type { Node } from '../../syntax/tree.ts';
import { type Operator, OTHER_SIDE, replace, type Variant } from './variant.ts';

const IS_QUERY = /^\W*(select|update|delete|insert|where|and)\s/i;
const FILTER = /(?<=\b(?:where|and)\s+)[\w.]+(?:\([^()]*\))? ?([<>!]?=|[<>]) ?(?:\?|%s|[$:]\w+|\d+\b(?!\.))/gi;
const ON_CONFLICT = /(?<=\binsert) or (ignore|replace)\b/gi;

const ORDER = /(?<=\border by\s+)([\w.]+(?:\([^()]*\))?)( asc| desc)?\b/gi;

const within = ({ start }: Node, index: number, { length }: string) => ({
  start: start + index,
  end: start + index + length,
});

/** In an SQL statement: a filter that lets every row through or has its boundary moved, an unexpected clash, or the opposite order. */
export const queries: Operator = (node) => {
  if (!node.is('string') || !IS_QUERY.test(node.text)) return [];
  const filters = [...node.text.matchAll(FILTER)].flatMap(({ 0: filter, 1: operator = '', index }): Variant[] => {
    const [place, other] = [within(node, index, filter), OTHER_SIDE[operator]];
    const open: Variant = {
      kind: 'condition',
      splice: replace(place, `(${filter} or 1=1)`),
      shown: '1=1',
      lesson: `No test has a row that only \`${filter}\` keeps out.`,
    };
    const lesson = `No test has a row right on the boundary of \`${filter}\`.`;
    return other
      ? [open, { kind: 'boundary', splice: replace(place, filter.replace(operator, other)), lesson }]
      : [open];
  });
  const clashes = [...node.text.matchAll(ON_CONFLICT)].map(
    ({ 0: clause, index }): Variant => ({
      kind: 'condition',
      splice: replace(within(node, index, clause), ''),
      lesson: 'No test writes the same key twice.',
    }),
  );
  const orders = [...node.text.matchAll(ORDER)].map(
    ({ 0: clause, 1: key, 2: way = '', index }): Variant => ({
      kind: 'order',
      splice: replace(within(node, index, clause), `${key} ${/desc/i.test(way) ? 'asc' : 'desc'}`),
      lesson: 'No test depends on the order of these rows.',
    }),
  );
  return [...filters, ...clashes, ...orders];
};
