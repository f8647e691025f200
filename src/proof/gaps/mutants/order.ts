import { argumentsOf, bare, branchesOf, calledName, calleeOf, statementsOf } from '../../syntax/expressions.ts';
import { bodyOf, isConstructor, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isStatement } from '../places.ts';
import { isFunction } from '../unimportant.ts';
import { code, type Operator, receiverOf, renamed, replace, type Variant } from './variant.ts';

const ORDERING = /^(sort|toSorted|sorted|reverse|toReversed|reversed|rev|then_with|thenComparing\w*)$/;
const OTHER_END = new Map(
  Object.entries({
    min: 'max',
    max: 'min',
    min_by_key: 'max_by_key',
    max_by_key: 'min_by_key',
    shift: 'pop',
    unshift: 'push',
    popleft: 'pop',
    appendleft: 'append',
    pop_front: 'pop_back',
    push_front: 'push_back',
    pollFirst: 'pollLast',
    removeFirst: 'removeLast',
    addFirst: 'addLast',
  }),
);
const isSorting = anyWord('sort sorted less compare cmp');

export const isSort = (node: Node) => node.is('call') && anyWord('sort reverse')(calleeOf(node).replace(/\(.*\)/s, ''));

/** Whether a node is in a function that tells a sort which of two comes first. */
export function isComparator(node: Node): boolean {
  const owner = node.ancestors.find(isFunction);
  const call = owner?.ancestors.slice(0, 3).find((above) => above.is('call'));
  return call ? isSorting(calleeOf(call)) : owner !== undefined && nameOf(owner) === 'Less';
}

const order = (node: Node, text: string, lesson: string, shown?: string): Variant[] => [
  { kind: 'order', splice: replace(node, text), lesson, shown },
];

/** The last key of a sort, which only decides ties. */
function tieBreak(node: Node): Variant[] {
  const lesson = (key: Node) => `No test has a tie that ${code(key)} decides.`;
  const owner = node.ancestors.find(isFunction);
  const [last, ...others] = node.parts.toReversed();
  if (!owner || !last || !isComparator(node)) return [];
  if (/^tuple/.test(node.kind) && others.length > 0 && owner.field('body') === node) {
    const kept = node.source.text.slice(others.at(-1)?.start, others[0]?.end);
    return order(node, others.length > 1 ? `(${kept})` : kept, lesson(last));
  }
  const steps = bodyOf(owner);
  if (!node.is('return') || steps.length < 2 || steps.at(-1) !== node) return [];
  if (node.language === 'go' && / [<>] /.test(last.text))
    return order(last, `false && (${last.text})`, lesson(last), 'false');
  const isAfterOthers = steps.some((step) => step !== node && step.all('return').length > 0);
  return node.language !== 'rust' && isAfterOthers && !last.is('number') ? order(last, '0', lesson(last)) : [];
}

/** A sort or a tie-break that is skipped, the other end of a list, or settings merged the other way round. */
export const orders: Operator = (node) => {
  if (!node.ancestors.some(isFunction)) return [];
  const [first, second, third] = node.parts;
  if (first && second && !third && /^(object|dictionary)$/.test(node.kind)) {
    return [first, second].every(({ kind }) => /spread|splat/.test(kind))
      ? order(node, `{ ${second.text}, ${first.text} }`, 'No test has a key that both of these hold.')
      : [];
  }
  if (!node.is('call')) return tieBreak(node);
  const [name, given, receiver] = [calledName(node), argumentsOf(node), receiverOf(node)];
  const input = receiver ?? given[0];
  const isOrdering = ORDERING.test(name) || (name === 'then' && node.language === 'rust' && isComparator(node));
  if (input && isOrdering && node.parent?.kind !== 'expression_statement') {
    const lesson = name.startsWith('then')
      ? `No test has a tie that ${code(given[0] ?? node)} decides.`
      : 'No test has input that this puts in another order.';
    if (!receiver) return order(node, `list(${input.text})`, lesson);
    return [{ kind: 'order', splice: replace({ start: receiver.end, end: node.end }, ''), lesson }];
  }
  if (node.language === 'python' && name === 'pop' && given[0]?.text === '0')
    return order(given[0], '', 'No test tells the first of these from the last.');
  // The smaller of two values is a limit, and has a wrong version of its own.
  const isLimit =
    /^(min|max)$/.test(name) &&
    given.filter(({ kind }) => !/keyword/.test(kind)).length + Number(node.language === 'rust') > 1;
  const other = isLimit ? undefined : OTHER_END.get(name);
  return other ? [renamed('order', node, other)] : [];
};

const nextAfter = (statement: Node) => statement.parent?.parts.find(({ start }) => start > statement.start);

function swapped(first: Node, second: Node, lesson: string): Variant[] {
  const between = first.source.text.slice(first.end, second.start);
  const splice = replace({ start: first.start, end: second.end }, second.text + between + first.text);
  return [{ kind: 'order', splice, lesson }];
}

/** Two steps of one calculation, the other way round. */
export const swaps: Operator = (statement) => {
  const stepOf = (node?: Node) => /^([\w.]+) (?:([-+*/])=|= (?=.*\b\1\b)) ?(.*)/.exec(node ? bare(node).text : '');
  const next = isStatement(statement) ? nextAfter(statement) : undefined;
  const [first, second] = [stepOf(statement), stepOf(next)];
  if (!next || !first || !second || first[1] !== second[1]) return [];
  // Two sums, or two products, give the same in either order. So do many steps on a text.
  const sortOf = ([, , operator, value = '']: RegExpExecArray) =>
    /["'`]/.test(value)
      ? 'text'
      : /[*/]/.test(operator ?? value)
        ? 'product'
        : (!operator && /^(\w+)\(/.exec(value)?.[1]) || 'sum';
  const sorts = [sortOf(first), sortOf(second)];
  if (sorts[0] === sorts[1] || sorts.includes('text')) return [];
  return swapped(
    statement,
    next,
    `No test depends on the order of these two steps on ${code({ text: first[1] ?? '' })}.`,
  );
};

const CHANGES_FIELD = /^\w+(?:\.|\[["'])([\w.]+)(?:["']\])?(?: [-+]?= |\.(?:add|push|append|set|delete|remove|pop)\()/;
const REFUSES = /^(throw|raise) |^return ([fF]alse\b|["']|.*\b(error|4\d\d)\b)/;

/** A change of state that stands just before a refusal, moved behind it. */
export const lateRefusals: Operator = (statement) => {
  const [, field] = (isStatement(statement) && CHANGES_FIELD.exec(statement.text)) || [];
  const next = field ? nextAfter(statement) : undefined;
  const { taken, otherwise } = (next?.is('if') && branchesOf(next)) || {};
  const isRefusal = !otherwise && REFUSES.test(statementsOf(taken).at(-1)?.text ?? '');
  const isMaker = isConstructor(statement.ancestors.find(isFunction) ?? statement);
  if (!next || !field || !isRefusal || isMaker || next.text.includes(field)) return [];
  return swapped(statement, next, `No test tells whether a refused call still changes \`${field}\`.`);
};
