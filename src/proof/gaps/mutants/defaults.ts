import {
  argumentsOf,
  bare,
  bindingOf,
  bindingsIn,
  branchesOf,
  calledName,
  operationOf,
  resolved,
  statementsOf,
  valueOf,
  wordsIn,
} from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isFunction, isTuning } from '../unimportant.ts';
import { code, isDynamic, type Operator, receiverOf, replace, spelling, type Surroundings } from './variant.ts';

const isDefaults = anyWord('default defaults');
const isVersion = anyWord('version major minor patch');
const ASKS_IF_ABSENT =
  /^(!|not )[\w.]+$|[=!]==? (0|""|''|nil|null|undefined)$|<= 0$|\bNone$|\.is_?([eE]mpty|Blank|none)\(\)$/;
/** Which argument of a call is the value that it falls back on. */
const FALLBACK_AT = new Map(
  Object.entries({
    get: 1,
    getenv: 1,
    getOrDefault: 1,
    getProperty: 1,
    requireNonNullElse: 1,
    getattr: 2,
    unwrap_or: 0,
    map_or: 0,
    orElse: 0,
  }),
);

const knownConstants = new WeakMap<Node['source'], Map<string, Node>>();

function constantsOf(node: Node): Map<string, Node> {
  const root = node.ancestors.at(-1) ?? node;
  const constants = knownConstants.get(node.source) ?? bindingsIn(root.walk((inner) => !isFunction(inner)));
  knownConstants.set(node.source, constants);
  return constants;
}

/** Another value of the same type. An empty text, list or `None` stands for no value, and gets none. */
export function otherThan(node: Node): string | undefined {
  const value = resolved(node, constantsOf(node));
  const { true: yes, false: no } = spelling(node);
  if (value.is('number'))
    return value === node && /^\d+$/.test(node.text)
      ? String(Number(node.text) + 1)
      : `(${node.text} + ${value.text.includes('.') ? '1.0' : '1'})`;
  if (/^\d+ \* [\w. *]+$|^Duration::from_\w+\(\d+\)$/.test(value.text)) return `(${node.text} * 2)`;
  if (value.text === yes || value.text === no) return value.text === yes ? no : yes;
  const owned = node.is('call') && /^(to_string|to_owned|into)$/.test(calledName(node)) ? receiverOf(node) : undefined;
  const text = (owned ?? value).is('string') ? valueOf(owned ?? value) : undefined;
  return text && !/\w \w/.test(text) ? `"other"${owned ? '.into()' : ''}` : undefined;
}

/** The values in `if (size === 0) size = 20`, and in `size == null ? 20 : size`. */
function whenAbsent(node: Node): Node[] {
  const { condition, taken, otherwise } = branchesOf(node) ?? {};
  if (!condition || !taken || !ASKS_IF_ABSENT.test(bare(condition).text)) return [];
  const isAsked = (other?: Node) => other !== undefined && condition.text.includes(other.text);
  const [one, other] = [taken, otherwise].map(
    (branch) => statementsOf(branch?.kind === 'else_clause' ? branch.parts[0] : branch)[0],
  );
  const binding = one && bindingOf(bare(one));
  if (binding) return isAsked(binding.target) ? [binding.value] : [];
  return one && other ? [...(isAsked(other) ? [one] : []), ...(isAsked(one) ? [other] : [])] : [];
}

/** A field's first value, other than zero: in a class, in a table of defaults, or where an object is made with defaults. */
function firstValueOf(node: Node): Node | undefined {
  const owner = node.ancestors.find(isFunction);
  const isPair = node.is('pair') || node.kind === 'field_initializer';
  const table = isPair ? node.parent?.parent : undefined;
  if (table && table.parts[0] !== node.parent && isDefaults(table.parts[0]?.text ?? '')) return node.parts[1];
  const isMaker = owner && !isDynamic(node) && /^(new|New\w*|[dD]efault\w*)$/.test(nameOf(owner));
  const isVariable =
    /field_definition$/.test(node.kind) ||
    (node.parent?.kind === 'field_declaration' && !/\bfinal\b/.test(node.parent.text));
  const value = isPair && isMaker ? node.parts[1] : isVariable ? node.field('value') : undefined;
  if (value) return /^(0|false)$/.test(value.text) ? undefined : value;
  return node.kind === 'assignment' &&
    node.field('type') &&
    node.ancestors[2]?.is('class') &&
    node.field('right')?.text !== '0'
    ? node.field('right')
    : undefined;
}

/** Only its own file calls such a function, so a default that no test depends on is most likely never used. */
function isInternal(owner: Node | undefined): boolean {
  const name = owner ? nameOf(owner) : '';
  if (owner?.kind !== 'function_declaration' || owner.parent?.kind !== 'program') return /^_[^_]/.test(name);
  const { text } = owner.source;
  return (
    text.split(`${name}(`).length > 2 &&
    !wordsIn(text.slice(text.search(/^(module\.)?exports?\b(?! (async|function|const|class))|$(?![^])/m))).includes(
      name,
    )
  );
}

/** The values that a node falls back on. */
function fallbacksOf(node: Node, { removed }: Surroundings): (Node | undefined)[] {
  if (/^(default_parameter|typed_default_parameter|required_parameter|(object_)?assignment_pattern)$/.test(node.kind))
    return isInternal(node.ancestors.find(isFunction)) ? [] : [node.field('value', 'right')];
  const { operator = '', right } = operationOf(node) ?? {};
  if (/^(\?\?|\|\||or)$/.test(operator))
    return isDynamic(node) && (operator === '??' || !right?.is('keyword')) ? [right] : [];
  if (node.is('if')) return whenAbsent(node);
  if (node.kind === 'match_arm') return node.text.startsWith('None') ? [node.field('value')] : [];
  const owner = node.ancestors.find(isFunction);
  // Java gives a default by calling an overload that takes more.
  const isOverload =
    node.kind === 'explicit_constructor_invocation' ||
    (node.kind === 'method_invocation' && owner && calledName(node) === nameOf(owner));
  if (isOverload) return argumentsOf(node).slice(owner?.field('parameters')?.parts.length);
  if (node.is('call')) return [argumentsOf(node)[FALLBACK_AT.get(calledName(node)) ?? -1]];
  // A constant that had another value before. A new one is tried where it is used.
  const { target, value } = (!owner && bindingOf(node)) || {};
  if (target && value?.is('number') && wordsIn(removed).includes(target.text) && !isVersion(target.text))
    return [value];
  return [firstValueOf(node)];
}

export const defaults: Operator = (node, surroundings) => {
  const isNamed = node.is('name') && isDefaults(node.text) && node.ancestors.some((above) => above.is('block'));
  const values = isNamed ? [node] : fallbacksOf(node, surroundings);
  return values.flatMap((given) => {
    const value = given && bare(given);
    const isTriedByName =
      !isNamed && value?.is('name') && isDefaults(value.text) && node.ancestors.some((above) => above.is('block'));
    const other = value && !isTriedByName && !isTuning(node.text) && otherThan(value);
    if (!other) return [];
    // Once a test leaves the value out, 0 and 1 often mean the same: too few.
    const isNone = value.text === '0' && node.is('operation');
    return {
      kind: 'default',
      splice: replace(value, other),
      lesson: `No test depends on this value, ${code(value)}.`,
      differs: isNone
        ? { start: value.start, end: value.end, open: `(HIT ${spelling(node).or} `, close: ')' }
        : undefined,
      mayBeEquivalent: isNone,
    };
  });
};
