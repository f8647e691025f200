import { argumentsOf, calledName, calleeOf, operationOf, squeeze, valueOf } from '../../syntax/expressions.ts';
import { nameOf, parametersOf } from '../../syntax/functions.ts';
import { anyWord, firstWord } from '../../syntax/words.ts';
import { lineBefore } from '../places.ts';
import { isFunction, isTuning } from '../unimportant.ts';
import type { Node } from '../../syntax/tree.ts';
import { otherThan } from './defaults.ts';
import { STAYS_INSIDE } from './guards.ts';
import {
  ARITHMETIC,
  code,
  isDynamic,
  type Operator,
  receiverOf,
  renamed,
  replace,
  spelling,
  type Variant,
} from './variant.ts';

/** `a + b` without `b`, which passes where every test has a quantity of 1 or a fee of 0. */
export const terms: Operator = (node) => {
  const { operator = '', left, right } = operationOf(node) ?? {};
  const isText = node.walk((inner) => inner.is('operation')).some((part) => part.is('string', 'list'));
  if (!ARITHMETIC.test(operator) || !left || !right || isText || isTuning(node.text)) return [];
  if (!node.ancestors.some(isFunction) || node.all('name').length === 0) return [];
  if (STAYS_INSIDE.test(node.parent?.text ?? '')) return [];
  const [, amount] = /^\((.+) ?\+ ?([\w.]+) ?- ?1\) ?\/\/? ?\2$/.exec(node.text) ?? [];
  if (amount)
    return [
      {
        kind: 'value',
        splice: replace(left, `(${amount.trim()})`),
        lesson: 'No test has a result that is rounded up here.',
      },
    ];
  const without = (dropped: Node, kept: Node): Variant => ({
    kind: 'value',
    splice: replace(
      node,
      node.language === 'go' && /[-+]/.test(operator) ? `${kept.text} + 0*(${dropped.text})` : kept.text,
    ),
    shown: kept.text,
    lesson: `No test has a case in which ${code(dropped)} changes the result.`,
  });
  const isEither = /[+*]/.test(operator) && !left.is('number', 'operation') && !right.is('number');
  return [without(right, left), ...(isEither ? [without(left, right)] : [])];
};

const TIDYING =
  /^(trim|strip|lower|upper|casefold|toLowerCase|toUpperCase|to_lowercase|to_uppercase|abs|filter|distinct|ToLower|ToUpper|TrimSpace)$/;
const OPPOSITE: Record<string, string> = {
  ceil: 'floor',
  floor: 'ceil',
  round: 'floor',
  Ceil: 'Floor',
  Floor: 'Ceil',
  Round: 'Floor',
  some: 'every',
  every: 'some',
  any: 'all',
  all: 'any',
  anyMatch: 'allMatch',
  allMatch: 'anyMatch',
};

const isCleaning = firstWord('normalise normalize sanitise sanitize escape quote redact clean clamp dedupe');

/** Whether a call is to a function that often gives back its input as it is, so that skipping it can go unnoticed. */
function passesThrough(call: Node): boolean {
  const name = calledName(call);
  const callee = call.ancestors
    .at(-1)
    ?.parts.map((item) => item.field('declaration') ?? item)
    .find((item) => item.is('function') && nameOf(item) === name);
  const [input] = callee ? parametersOf(callee) : [];
  return (
    isCleaning(name) ||
    Boolean(callee?.all('return').some((exit) => input && exit.parts[0]?.text === input) && !callee.contains(call))
  );
}

/** A step that is skipped, or a function that is mixed up with its opposite. */
export const calls: Operator = (node) => {
  if (!node.is('call') || node.parent?.kind === 'expression_statement' || !node.ancestors.some(isFunction)) return [];
  const [name, given] = [calledName(node), argumentsOf(node)];
  const owner = receiverOf(node);
  const receiver = owner && !/^(Math|math|strings|Object)$/.test(owner.text) ? owner : undefined;
  const input = receiver ?? given[0];
  const skipped = (kind: Variant['kind'], text: string, lesson: string): Variant => ({
    kind,
    splice: replace(node, text),
    lesson,
  });
  // Text that is compared with digits or marks has no case that matters.
  if (/case$|^(lower|upper)$/i.test(name) && / [=!]==? ["'][^a-z]*["']$/i.test(node.parent?.text ?? '')) return [];
  if (
    input &&
    TIDYING.test(name) &&
    (name !== 'filter' || (receiver && node.language !== 'python' && given[0]?.text !== 'Boolean'))
  ) {
    const text = node.language === 'rust' && /^to_/.test(name) ? `${input.text}.to_string()` : input.text;
    return [
      skipped(
        'value',
        receiver || !input.is('operation') ? text : `(${text})`,
        `No test has input that \`${name}\` changes.`,
      ),
    ];
  }
  const [first] = given;
  if (
    first &&
    (!receiver || /^(this|self)$/.test(receiver.text)) &&
    first.kind !== 'keyword_argument' &&
    passesThrough(node)
  )
    return [
      skipped(
        'value',
        first.is('operation', 'if') ? `(${first.text})` : first.text,
        `No test has input that \`${name}\` changes here.`,
      ),
    ];
  if (name === 'clamp' && receiver && given.length === 2) {
    return given.map((limit, index) =>
      skipped(
        'boundary',
        `${receiver.text}.${index === 0 ? 'min' : 'max'}(${given[1 - index]?.text})`,
        `No test has a case in which ${code(limit)} is the one that counts.`,
      ),
    );
  }
  const limits = /^(min|max)$/i.test(name) ? [...(receiver ? [receiver] : []), ...given] : [];
  const [a, b, more] = limits;
  if (a && b && !more && !limits.some(({ kind }) => /keyword|spread|splat/.test(kind))) {
    const only = (kept: Node, dropped: Node) =>
      skipped(
        'boundary',
        kept.is('operation') ? `(${kept.text})` : kept.text,
        `No test has a case in which ${code(dropped)} is the one that counts.`,
      );
    return [only(a, b), only(b, a)].filter((_, index) => valueOf(limits[index] ?? a) === undefined);
  }
  const opposite =
    Object.hasOwn(OPPOSITE, name) && !/^(Promise|asyncio)\./.test(calleeOf(node)) ? OPPOSITE[name] : undefined;
  const isBuiltInRound = name === 'round' && node.language === 'python';
  if (isBuiltInRound && given[0])
    return [skipped('value', `(${given[0].text})`, 'No test has a result that this rounding changes.')];
  return opposite ? [renamed('value', node, opposite)] : [];
};

/** A part of a list that starts and ends one item later, which passes where tests only count the items. */
export const windows: Operator = (node) => {
  const isCut = node.is('call') && /^(slice|subList)$/.test(calledName(node));
  const [from, to, step] = isCut ? argumentsOf(node) : node.kind === 'slice' ? node.parts : [];
  if (!from || !to || step || !from.is('name') || !to.is('operation') || !to.text.startsWith(`${from.text} + `))
    return [];
  const between = node.source.text.slice(from.end, to.start);
  const splice = replace({ start: from.start, end: to.end }, `${from.text} + 1${between}${to.text} + 1`);
  return [{ kind: 'value', splice, lesson: 'No test depends on which items these are.' }];
};

/** A list that is not cut to the length which a caller asks for. */
export const cuts: Operator = (node) => {
  const isCut = node.kind === 'slice' || (node.is('call') && calledName(node) === 'slice');
  const [, limit] = (isCut && /(?:^0?:|\.slice\(0, )(\w+)\)?$/.exec(node.text)) || [];
  if (!limit || !anyWord('limit max most top count')(limit)) return [];
  const start = node.start + node.text.lastIndexOf(limit);
  const splice = replace({ start, end: start + limit.length }, spelling(node).nothing);
  return isDynamic(node) ? [{ kind: 'boundary', splice, lesson: `No test has more items than \`${limit}\`.` }] : [];
};

/** An old call without the argument that the change added to it. */
export const newArguments: Operator = (node, { removed }) => {
  const [last, previous] = node.is('call') && isDynamic(node) ? argumentsOf(node).toReversed() : [];
  if (!last || !previous || last.kind === 'keyword_argument' || isTuning(last.text)) return [];
  const shorter = `${node.source.text.slice(node.start, previous.end)})`;
  if (!squeeze(removed).includes(squeeze(shorter))) return [];
  return [{ kind: 'field', splice: replace(node, shorter), lesson: `No test depends on passing ${code(last)} here.` }];
};

/** An old line without the call that the change put around one of its values. */
export const newSteps: Operator = (node, { removed }) => {
  if (!node.is('call') || node.line !== node.endLine) return [];
  const [lead, rest] = [lineBefore(node), /.*/.exec(node.source.text.slice(node.end))?.[0]];
  const wasThere = (value?: Node) =>
    value && `\n${removed}\n`.includes(`\n${lead.trimStart()}${`${value.text}${rest}`.trimEnd()}\n`);
  const input = [argumentsOf(node)[0], receiverOf(node)].find(wasThere);
  const lesson = `No test has input that \`${calledName(node)}\` changes here.`;
  return input ? [{ kind: 'value', splice: replace(node, input.text), lesson }] : [];
};

/** Another result. It is tried last, for the lines in which nothing smaller can be changed. */
export const results: Operator = (node) => {
  const result = node.is('return') ? node.parts[0] : undefined;
  if (!result) return [];
  const { true: yes, false: no, nothing } = spelling(node);
  const isTruth = result.text === yes || result.text === no;
  const isNothing =
    /^(null|undefined|NaN|None|NotImplemented|this|self)$/.test(result.text) ||
    (/await |^[\w.]+\(/.test(result.text) && !node.ancestors.some((above) => above.is('if')));
  const isSentence = result.is('string') && /\w \w+ \w/.test(result.text);
  if (result.is('string') && /^["'].+["']$/.test(result.text) && !isSentence && node.language !== 'rust') {
    const lesson = 'No test depends on the whole of this text.';
    return [{ kind: 'value', splice: replace(result, `${result.text} + "!"`), lesson }];
  }

  const other =
    isTruth || result.is('number')
      ? otherThan(result)
      : isDynamic(node) && !isNothing && !isSentence
        ? nothing
        : undefined;
  return other
    ? [{ kind: 'value', splice: replace(result, other), lesson: 'No test depends on what this returns.' }]
    : [];
};
