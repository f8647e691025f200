import {
  argumentsOf,
  bare,
  bindingsIn,
  calledName,
  calleeOf,
  operationOf,
  resolved,
  valueOf,
  wordsIn,
} from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isFunction } from '../unimportant.ts';
import { code, isDynamic, type Operator, receiverOf, replace, spelling, type Variant } from './variant.ts';

const isTuning = anyWord('timeout delay interval buffer capacity cache chunk batch encoding verbose debug concurrency');
const isDefaults = anyWord('default defaults');

const knownConstants = new WeakMap<Node['source'], Map<string, Node>>();

function constantsOf(node: Node): Map<string, Node> {
  const root = node.ancestors.at(-1) ?? node;
  const constants = knownConstants.get(node.source) ?? bindingsIn(root.walk((inner) => !isFunction(inner)));
  knownConstants.set(node.source, constants);
  return constants;
}

/** Another value of the same type. An empty text, list or `None` stands for no value, and gets none. */
function otherThan(node: Node): string | undefined {
  const value = resolved(node, constantsOf(node));
  const { true: yes, false: no } = spelling(node);
  if (value.is('number'))
    return value === node && /^\d+$/.test(node.text)
      ? String(Number(node.text) + 1)
      : `(${node.text} + ${value.text.includes('.') ? '1.0' : '1'})`;
  if (value.text === yes || value.text === no) return value.text === yes ? no : yes;
  const text = value.is('string') ? valueOf(value) : undefined;
  return text && !/\w \w/.test(text) ? '"other"' : undefined;
}

/** The value that a node falls back on, and what it is for. */
function fallbackOf(node: Node): [value?: Node, subject?: Node] {
  if (/^(default_parameter|typed_default_parameter|required_parameter|(object_)?assignment_pattern)$/.test(node.kind))
    return [node.field('value', 'right'), node.parts[0]];
  const { operator = '', left, right } = operationOf(node) ?? {};
  if (
    /^(\?\?|\|\||or)$/.test(operator) &&
    isDynamic(node) &&
    !/^(true|false)$/i.test(operator === '??' ? '' : (right?.text ?? ''))
  )
    return [right, left];
  if (node.is('call')) {
    const position = { get: 1, getenv: 1, getOrDefault: 1, getattr: 2, unwrap_or: 0, orElse: 0 }[calledName(node)];
    return typeof position === 'number' ? [argumentsOf(node)[position], node] : [];
  }
  const holder = node.is('pair') ? node.parent?.parent : undefined;
  if (holder && isDefaults(holder.parts[0]?.text ?? '') && holder.parts[0] !== node.parent)
    return [node.parts[1], node.parts[0]];
  const isField = node.kind === 'assignment' && node.field('type') && node.ancestors[2]?.is('class');
  return isField ? [node.field('right'), node.parts[0]] : [];
}

export const defaults: Operator = (node) => {
  const [value, subject] = fallbackOf(node);
  const other = value && subject && !isTuning(node.text) && otherThan(bare(value));
  return other
    ? [{ kind: 'default', splice: replace(value, other), lesson: `No test depends on this default, ${code(value)}.` }]
    : [];
};

/** `a + b` without `b`, which passes where every test has a quantity of 1 or a fee of 0. */
export const terms: Operator = (node) => {
  const { operator = '', left, right } = operationOf(node) ?? {};
  const isText = node.walk((inner) => inner.is('operation')).some((part) => part.is('string', 'list'));
  if (!/^([-+*/%]|\/\/)$/.test(operator) || !left || !right || isText || isTuning(node.text)) return [];
  if (!node.ancestors.some(isFunction) || node.all('name').length === 0) return [];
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

const ORDERING = /^(sort|toSorted|sorted|reverse|toReversed|reversed|rev|then|then_with|thenComparing\w*)$/;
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
  min: 'max',
  max: 'min',
  min_by_key: 'max_by_key',
  max_by_key: 'min_by_key',
};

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
  if (input && ORDERING.test(name) && (name !== 'then' || node.language === 'rust')) {
    const text = receiver ? receiver.text : `list(${input.text})`;
    const key = given
      .find((argument) => argument.text.startsWith('key='))
      ?.walk()
      .find(({ kind }) => kind === 'tuple');
    const [first, tieBreak] = key?.parts ?? [];
    return [
      skipped('order', text, 'No test has input that this puts in another order.'),
      ...(key && first && tieBreak
        ? [
            {
              kind: 'order' as const,
              splice: replace(key, first.text),
              lesson: `No test has a tie that ${code(tieBreak)} decides.`,
            },
          ]
        : []),
    ];
  }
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
  const start = node.source.text.lastIndexOf(name, node.parts.at(-1)?.start);
  if (!opposite) return [];
  return [
    {
      kind: /min|max/.test(name) ? 'order' : 'value',
      splice: replace({ start, end: start + name.length }, opposite),
      lesson: `No test tells \`${name}\` from \`${opposite}\` here.`,
    },
  ];
};

/** Another result. It is tried last, for the lines in which nothing smaller can be changed. */
export const results: Operator = (node) => {
  const result = node.is('return') ? node.parts[0] : undefined;
  if (!result) return [];
  const { true: yes, false: no, nothing } = spelling(node);
  const isTruth = result.text === yes || result.text === no;
  const isNothing =
    /^(null|undefined|None|NotImplemented|this|self)$/.test(result.text) ||
    (/await |^[\w.]+\(/.test(result.text) && !node.ancestors.some((above) => above.is('if')));
  const isSentence = result.is('string') && /\w \w+ \w/.test(result.text);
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

const GENERAL_ERROR = { js: 'Error', python: 'Exception', java: 'RuntimeException' } as Record<
  string,
  string | undefined
>;
const BUILT_IN_ERROR =
  /^((Type|Range|Syntax|Value|Key|Index|Runtime|Attribute|Lookup|OS)Error|Illegal(Argument|State)Exception)$/;

function parentErrorOf(type: Node): string | undefined {
  const [, parent] =
    new RegExp(`class ${wordsIn(type.text).at(-1)}(?:\\(| extends )([\\w.]+)`).exec(type.source.text) ?? [];
  return parent ?? GENERAL_ERROR[type.language];
}

/** An error of another type. */
export const errors: Operator = (node) => {
  const mixedUp = (target: Pick<Node, 'start' | 'end' | 'text'>, text: string, shown?: string): Variant[] => [
    {
      kind: 'error-type',
      splice: replace(target, text),
      shown,
      lesson: `No test tells ${code(target)} from another error.`,
    },
  ];
  if (node.language === 'go') {
    const isReturned = /^(return_statement|argument_list)$/.test(
      (node.parent?.kind === 'expression_list' ? node.parent.parent : node.parent)?.kind ?? '',
    );
    const isSentinel = /^(\w+\.)?[eE]rr[A-Z]\w*$/.test(node.text) && node.ancestors.some((above) => above.is('return'));
    const isCompared = node.parent?.parent?.is('call') && /^(Is|As)$/.test(calledName(node.parent.parent));
    return isSentinel && isReturned && !isCompared
      ? mixedUp(node, `error(struct{ error }{${node.text}})`, `errors.New(${node.text}.Error())`)
      : [];
  }
  if (node.language === 'rust') {
    const [, type, variant] =
      node.kind === 'scoped_identifier' ? (/^(\w*Error\w*)::([A-Z]\w*)$/.exec(node.text) ?? []) : [];
    if (!type || node.ancestors.some(({ kind }) => kind === 'match_pattern')) return [];
    const declared = new RegExp(`enum ${type} \\{([^]*?)\\n\\}`).exec(node.source.text)?.[1] ?? '';
    const variants = [...declared.matchAll(/^\s+([A-Z]\w*)(\(.*\))?,?$/gm)];
    const payload = variants.find(([, name]) => name === variant)?.[2];
    const other = variants.find(([, name, held]) => name !== variant && held === payload)?.[1];
    return other ? mixedUp(node, `${type}::${other}`) : [];
  }
  const made = node.is('throw') ? node.parts[0] : undefined;
  const type = made?.field('constructor', 'function', 'type');
  const general = type && /(^|\.)[A-Z]\w*$/.test(type.text) && parentErrorOf(type);
  if (!made || !type || !general || general === type.text) return [];
  // A test that matches the message of a built-in error has told it apart.
  if (!BUILT_IN_ERROR.test(type.text)) return mixedUp(type, general);
  return mixedUp({ start: type.start, end: made.end, text: type.text }, `${general}()`);
};
