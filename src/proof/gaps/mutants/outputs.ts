import { bare, operationOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { isArrowResult } from '../places.ts';
import { isFunction, isTuning } from '../unimportant.ts';
import { isComparator } from './order.ts';
import { ARITHMETIC, CLOCK, code, ifNumber, IN_TEXT, isDynamic, type Operator, replace } from './variant.ts';

// A test that only checks the shape of a result notices when a part is missing, and not when it is wrong.

/** What a function or one of an object's fields gives. */
function outputOf(node: Node): Node | undefined {
  if (node.is('pair')) return isTuning(node.text) ? undefined : node.parts[1];
  return node.is('return') ? node.parts[0] : isArrowResult(node) ? node : undefined;
}

function mayBeNumber(given: Node): boolean {
  const node = bare(given);
  const operator = operationOf(node)?.operator;
  if (operator) return ARITHMETIC.test(operator);
  const isRead = /^(member_expression|attribute|subscript(_expression)?)$/.test(node.kind);
  return (isRead || node.is('number', 'name', 'call')) && !/^(this|self)$/.test(node.text);
}

/** A number that is off by one. */
export const numbers: Operator = (holder) => {
  const node = isDynamic(holder) && outputOf(holder);
  if (!node || !mayBeNumber(node) || !node.ancestors.some(isFunction)) return [];
  // Only the sign of a comparison counts, and only the order of positions.
  if (isComparator(node) || /^\w+(\.\w+) - \w+\1$|^(index|i|NaN)$/.test(node.text) || CLOCK.test(node.text)) return [];
  const lesson = `No test depends on the exact value of ${code(node)}.`;
  return [{ kind: 'value', splice: replace(node, `${node.text} + 1`), lesson, onlyIf: ifNumber(node) }];
};

/** A value that is left out of a text. Sentences are wording, and a temporary file may have any name. */
export const insertions: Operator = (node) => {
  const text = IN_TEXT.test(node.kind) && isDynamic(node) ? node.parent : undefined;
  const isSentence = /\w \w+ \w/.test(text?.text.replace(/\$?\{[^}]*\}/g, 'x') ?? '');
  if (
    !text ||
    isSentence ||
    !node.ancestors.some(isFunction) ||
    CLOCK.test(node.text) ||
    /pid\b|uuid|\.tmp\b/i.test(text.text)
  )
    return [];
  return [{ kind: 'field', splice: replace(node, ''), lesson: `No test needs ${code(node)} in this text.` }];
};
