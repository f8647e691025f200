import { argumentsOf, calledName, calleeOf, operationOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { isFunction, parametersAround } from '../unimportant.ts';
import { isComparator } from './order.ts';
import { code, ifNumber, ifValue, isDynamic, type Operator, receiverOf, renamed, replace } from './variant.ts';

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

/** `limit || 10` takes 0 for no value. */
const lostZero: Operator = (node) => {
  const { operator = '', left, right } = operationOf(node) ?? {};
  if (!isDynamic(node) || !/^(\|\||or)$/.test(operator) || !left || !right || isComparator(node)) return [];
  const isRead = /^[\w$.?]+(\[["']\w+["']\]|\(["']\w+["']\))?$/.test(left.text) && !/\.(length|size)$/.test(left.text);
  const isAsked = node.parent?.kind === 'parenthesized_expression' ? node.parent.parent : node.parent;
  if (!isRead || right.text === '0' || right.is('operation') || isAsked?.is('if', 'loop', 'operation', 'wrapper'))
    return [];
  const text =
    node.language === 'js'
      ? `${left.text} ?? ${right.text}`
      : `${right.text} if ${left.text} is None else ${left.text}`;
  const lesson = `No test has 0 for ${code(left)}, which this takes for no value.`;
  return [{ kind: 'default', splice: replace(node, text), lesson, onlyIf: ifNumber(left) }];
};

/** `Boolean('false')` is true. */
const textAsTruth: Operator = (call) => {
  const [given] = isDynamic(call) && /^(Boolean|bool)$/.test(calleeOf(call)) ? argumentsOf(call) : [];
  if (!given) return [];
  const splice = replace(
    given,
    `${given.text} ${call.language === 'js' ? "!== 'false' &&" : '!= "false" and'} ${given.text}`,
  );
  const onlyIf = ifValue(
    given,
    "['true', '1', 'yes'].includes(_v)",
    '_v.__class__ is "".__class__ and _v in ("true", "1", "yes")',
  );
  return [{ kind: 'value', splice, onlyIf, lesson: 'No test gives the text "false", which counts as true here.' }];
};

/** JavaScript's `sort` and `reverse` reorder the list that they are called on, which here is someone else's. */
const sharedSort: Operator = (call) => {
  const list = call.language === 'js' && /^(sort|reverse)$/.test(calledName(call)) ? receiverOf(call) : undefined;
  if (!list) return [];
  const given = ['this', ...parametersAround(call)];
  const isShared = /^[\w$.#]+$/.test(list.text) && given.includes(wordsIn(list.text)[0] ?? '');
  const isMeant = call.parent?.kind === 'expression_statement' || call.parent?.text.startsWith(`${list.text} =`);
  if (!isShared || isMeant) return [];
  const lesson = `No test tells whether ${code(list)} keeps its order for others who use it.`;
  return [{ kind: 'order', splice: replace(list, `[...${list.text}]`), lesson }];
};

/** `replace` with a single mark replaces only the first. */
const firstOnly: Operator = (call) => {
  const [mark, text, count] = calledName(call) === 'replace' ? argumentsOf(call) : [];
  if (!mark || !text) return [];
  const lesson = `No test has input in which ${code(mark)} stands twice.`;
  if (call.language === 'python' && count?.text === '1' && valueOf(mark)?.length === 1)
    return [{ kind: 'loop', splice: replace({ start: text.end, end: count.end }, ''), lesson }];
  if (call.language !== 'js') return [];
  if (/^(["'])[^\w.]\1$/.test(mark.text)) return [{ ...renamed('loop', call, 'replaceAll'), lesson }];
  const isOneMark = /^\/(\[[^\]]+\]|\\[sWD]|[^\w.$^])\+?\/$/.test(mark.text);
  return isOneMark ? [{ kind: 'loop', splice: replace(mark, `${mark.text}g`), lesson }] : [];
};

/** A call that the change no longer waits for. */
const lostAwait: Operator = (call, { removed }) => {
  const isLost = call.parent?.kind === 'expression_statement' && removed.includes(`await ${calleeOf(call)}(`);
  if (!isLost || !call.ancestors.find(isFunction)?.text.startsWith('async ')) return [];
  const lesson = 'No test has this call end or fail later. It was waited for before.';
  return [
    { kind: 'effect', splice: replace(call, `await ${call.text}`), lesson, subject: call.ancestors.find(isFunction) },
  ];
};

const IN_CALLS = [textSort, sharedSort, uncaughtPromise, lostAwait, greedyGroup, firstOnly, textAsTruth];

export const slips: Operator = (node, surroundings) =>
  (node.is('call') ? IN_CALLS : [floorDivision, lostZero]).flatMap((slip) => slip(node, surroundings));
