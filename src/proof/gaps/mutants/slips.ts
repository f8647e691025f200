import { argumentsOf, calledName, operationOf } from '../../syntax/expressions.ts';
import { isFunction } from '../unimportant.ts';
import { type Operator, receiverOf, replace } from './variant.ts';

// Code that is often a slip. Here the other version is the one that was probably meant, and tests should tell them apart.

/** JavaScript's `sort()` orders numbers as text. On real text, the other version sorts nothing. */
const textSort: Operator = (call) => {
  const isPlain =
    call.language === 'js' && /^(sort|toSorted)$/.test(calledName(call)) && argumentsOf(call).length === 0;
  if (!isPlain || /keys\(/i.test(receiverOf(call)?.text ?? '')) return [];
  const splice = replace({ start: call.end - 1, end: call.end - 1 }, '(a, b) => a - b');
  return [{ kind: 'order', splice, lesson: 'No test tells an order as text from an order as numbers.' }];
};

/** A promise that is returned from a `try` fails past its `catch`. */
const uncaughtPromise: Operator = (call) => {
  const holder = call.parent?.is('return') ? call.parent.parent?.parent : undefined;
  const isGuarded = holder?.kind === 'try_statement' && holder.field('handler') && holder.field('body')?.contains(call);
  const isAsync = call.language === 'js' && call.ancestors.find(isFunction)?.text.startsWith('async ');
  // Where the block waits for something else, or calls the like of `JSON.parse`, the result is seldom a promise.
  if (!isGuarded || !isAsync || holder.field('body')?.text.includes('await') || /^[A-Z]/.test(call.text)) return [];
  const splice = replace({ start: call.start, end: call.start }, 'await ');
  return [{ kind: 'effect', splice, lesson: 'No test has this call fail after it has returned a promise.' }];
};

/** `(.+)` between two marks runs on to the last one in the text. */
const greedyGroup: Operator = (call) => {
  const [pattern] = /^(sub|findall|finditer|replace|replaceAll|matchAll)$/.test(calledName(call))
    ? argumentsOf(call)
    : [];
  const { index } = (pattern?.is('string') && /(?<=\(\.[*+])\)[^?$/"']/.exec(pattern.text)) || {};
  if (!pattern || index === undefined || pattern.text.includes('^')) return [];
  const splice = replace({ start: pattern.start + index, end: pattern.start + index }, '?');
  return [{ kind: 'value', splice, lesson: 'No test has input that this pattern could match twice.' }];
};

/** Python's `//` drops a remainder. */
const floorDivision: Operator = (node) => {
  const { operator, left, right } = operationOf(node) ?? {};
  const isFactor = node.parent && operationOf(node.parent)?.operator === '*';
  if (operator !== '//' || !left || !right || !isFactor) return [];
  const splice = replace({ start: left.end, end: right.start }, ' / ');
  return [{ kind: 'value', splice, lesson: 'No test has a remainder in this division.' }];
};

export const slips: Operator = (node, surroundings) =>
  (node.is('call') ? [textSort, uncaughtPromise, greedyGroup] : [floorDivision]).flatMap((slip) =>
    slip(node, surroundings),
  );
