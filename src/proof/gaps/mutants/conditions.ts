import {
  argumentsOf,
  bare,
  bindingOf,
  branchesOf,
  calledName,
  negated,
  operationOf,
  squeeze,
  statementsOf,
  valueOf,
  wordsIn,
} from '../../syntax/expressions.ts';
import { returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { isFunction, parametersAround } from '../unimportant.ts';
import { isPrecaution, isSaidFaster, STAYS_INSIDE, wantedBy } from './guards.ts';
import { isComparator } from './order.ts';
import {
  CLOCK,
  code,
  isDynamic,
  isPure,
  type Operator,
  OTHER_SIDE,
  receiverOf,
  replace,
  spelling,
  type Variant,
} from './variant.ts';

const MOST_PARTS = 4;
const LOGICAL = /^(&&|\|\||and|or)$/;
const EMPTY =
  /^(\[\]|\{\}|\(\)|""|0(\.0)?|null|None|nil|undefined|false|False|(Vec|String)::new\(\)|vec!\[\]|List\.of\(\)|Ok\(\(\)\)|(nil|""|0),nil)$/;
const isExtreme = (text: string) =>
  /\b(0x[\dA-Fa-f]+|math\.(Max|Min)\w+\d|MAX_(SAFE_INTEGER|VALUE)|Infinity|EPSILON|maxsize)\b/.test(text);

const isLogical = (node: Node) => LOGICAL.test(operationOf(node)?.operator ?? '');

/** The outermost expression that a node is only a logical part of. */
function wholeOf(node: Node): Node {
  const { parent } = node;
  return parent && (parent.kind === 'parenthesized_expression' || isLogical(parent) || negated(parent))
    ? wholeOf(parent)
    : node;
}

/** The `if`, loop or filter whose condition a node is part of. */
function deciderOf(node: Node): Node | undefined {
  const whole = wholeOf(node);
  const { parent } = whole;
  if (parent?.kind === 'if_clause') return parent;
  return parent && (parent.is('if') ? branchesOf(parent)?.condition : parent.field('condition')) === whole
    ? parent
    : undefined;
}

function takenBy(decider: Node | undefined): Node[] {
  return statementsOf(decider?.is('if') ? branchesOf(decider)?.taken : undefined);
}

/** `if (x > most) x = most` and `if (hours > 40) pay += (hours - 40) * rate` give the same on either side of the boundary. */
function meetsAtBoundary(decider: Node | undefined, left: Node, right: Node): boolean {
  if (!decider?.is('if')) return false;
  const [a = '', b = ''] = [left, right].map(({ text }) => squeeze(text));
  const taken = takenBy(decider).map(({ text }) => squeeze(text));
  const following = decider.parent?.parts.find(({ start }) => start > decider.start)?.text ?? '';
  const whole = squeeze(decider.text) + squeeze(following);
  const [only = '', second] = taken;
  const gives = (value: string) => [value, `return${value}`].includes(only);
  if (!second && [`${a}=${b}`, `${b}=${a}`, `${a}=-${a}`, `-${a}`].includes(only)) return true;
  if (!second && (gives(a) || gives(b)) && whole.split(gives(a) ? b : a).length > 2) return true;
  // Cutting a list to the length that it has changes nothing.
  if (!second && /len|size/.test(a) && [`[:${b}]`, `(0,${b})`, `truncate(${b})`].some((cut) => only.endsWith(cut)))
    return true;
  const addsIt = b === '0' && taken.every((text) => text.includes(`+=${a}`) || text.includes(`-=${a}`));
  // An earlier branch has dealt with the tie.
  const isSettled = decider.parent?.parts.some(
    ({ end, text }) => end <= decider.start && squeeze(text).replace('===', '==').includes(`${a}==${b}`),
  );
  // At the boundary the difference is 0, which changes nothing unless one side refuses, or adds a sum of its own.
  const refuses = taken.some((text) =>
    /^(throw|raise|panic|return(false|False|null|None|Err\()|return.*([eE]rr|false))/.test(text),
  );
  const addsSum = /return([\w.]+)\+/.exec(whole)?.[1];
  const isSmooth = !refuses && !(addsSum && whole.split(addsSum).length === 2);
  return addsIt || Boolean(isSettled) || (isSmooth && (whole.includes(`${a}-${b}`) || whole.includes(`${b}-${a}`)));
}

const EARLIER_OR_LATER: Record<string, string | undefined> = {
  isAfter: 'isBefore',
  isBefore: 'isAfter',
  After: 'Before',
  Before: 'After',
};

/** Boundaries that no operator spells: `a.isAfter(b)`, and Rust's ranges. */
function otherBoundary(node: Node): Variant[] {
  const [left, right] = node.is('call') ? [receiverOf(node), argumentsOf(node)[0]] : node.parts;
  if (!left || !right || CLOCK.test(node.text)) return [];
  const opposite =
    node.is('call') && /^(is)?(After|Before)$/.test(calledName(node)) && EARLIER_OR_LATER[calledName(node)];
  if (opposite && left.text !== 'time') {
    const lesson = `No test tells what happens when ${code(left)} equals ${code(right)}.`;
    return [{ kind: 'boundary', splice: replace(node, `!${left.text}.${opposite}(${right.text})`), lesson }];
  }
  if (node.kind !== 'range_expression' || !node.source.text.startsWith(').contains', node.end)) return [];
  const [from, to, isClosed] = [left.text, right.text, node.text.includes('..=')];
  const moved = (end: Node, text: string): Variant => ({
    kind: 'boundary',
    splice: replace(node, text),
    lesson: `No test tells what happens at exactly ${code(end)}.`,
  });
  return [
    moved(right, `${from}${isClosed ? '..' : '..='}${to}`),
    moved(left, `${from} + 1${isClosed ? '..=' : '..'}${to}`),
  ];
}

/** `<` for `<=`, and the like. */
export const boundaries: Operator = (node) => {
  if (!node.is('operation')) return node.is('call') || node.kind === 'range_expression' ? otherBoundary(node) : [];
  const decider = deciderOf(node);
  // `list.length > 0 && …`, `at < end && list[at]` and `… && i + 1 < list.length` only keep an index inside a list.
  const [first, second] = node.parent && isLogical(node.parent) ? node.parent.parts : [];
  const comesFirst =
    first === node && second && (/(length|size|len\(.*\)) > 0$/.test(node.text) || onlyProtects(node, second));
  const protects = comesFirst || (second && STAYS_INSIDE.test(node.text));
  if (onlyGuardsUse(node, decider?.is('if') ? branchesOf(decider)?.taken : undefined)) return [];
  if (isComparator(node) || protects || CLOCK.test(node.text) || isExtreme(node.text)) return [];
  return node.parts.flatMap((left, index): Variant | [] => {
    const right = node.parts[index + 1];
    const between = node.source.text.slice(left.end, right?.start);
    const other = right && OTHER_SIDE[between.trim()];
    const isCounting = /^for_/.test(decider?.kind ?? '') && other === '<=';
    if (!right || !other || isCounting || meetsAtBoundary(decider, left, right)) return [];
    const { and, or } = spelling(node);
    const tie = `(${left.text}) <= (${right.text}) ${and} (${left.text}) >= (${right.text})`;
    // In Python a comparison may give an array, which has no truth.
    const canProbe = isPure(node) && (node.language !== 'python' || decider);
    return {
      kind: 'boundary',
      splice: replace({ start: left.end, end: right.start }, between.replace(between.trim(), other)),
      lesson: `No test tells what happens when ${code(left)} equals ${code(right)}.`,
      needs: takenBy(decider).slice(0, 1),
      differs: canProbe
        ? { start: node.start, end: node.end, open: `(${tie} ${and} HIT ${or} `, close: ')' }
        : undefined,
      mayBeEquivalent: bare(wholeOf(node)) === node,
    };
  });
};

/** `x && x.y`: the first half only keeps the second from crashing. */
function onlyProtects(left: Node, right: Node): boolean {
  const [, subject] =
    /^(?:typeof ?|isinstance\(|Array\.isArray\(|len\(|!)?([\w$.]+?)(?:\.length(?: > 0)?|\) > 0|\.is_empty\(\)|\)|, .*\)| !==? (?:null|nil|undefined)| is not None| ===? ["']\w+["']| instanceof \w+)?$/.exec(
      left.text,
    ) ?? [];
  const isValueTest = / ===? /.test(left.text) && !left.text.startsWith('typeof');
  if (subject && !isValueTest && right.text.includes(subject)) return true;
  const [, index] = /^(\w+)(?: \+ \d)? (?:<|>=?) /.exec(left.text) ?? [];
  return index !== undefined && new RegExp(`(\\[|At\\()${index}\\b`).test(right.text);
}

/** One half of `a && b` or of `a || b`. */
export const halves: Operator = (node) => {
  const { operator = '', left, right } = operationOf(node) ?? {};
  if (!LOGICAL.test(operator) || !left || !right) return [];
  const isAnd = /&&|and/.test(operator);
  const decider = deciderOf(node);
  // `name || 'none'` is a default.
  const isValue = valueOf(bare(right)) !== undefined || bare(right).is('list') || /^[A-Z_]+$/.test(right.text);
  if (!decider && !isAnd && isDynamic(node) && isValue) return [];
  // Few people test each part of a long condition.
  if (
    wholeOf(node)
      .walk((inner) => wholeOf(inner) === wholeOf(node))
      .filter(isLogical).length >= MOST_PARTS
  )
    return [];
  const words = spelling(node);
  // Elsewhere the value of a half may count, and not only its truth. A half that binds a name must stay as it is.
  const canProbe = (decider || !isDynamic(node)) && !/instanceof [\w.<>?]+ \w|\blet /.test(wholeOf(node).text);
  const decides = isAnd ? `) ${words.or} HIT)` : `) ${words.and} ${node.language === 'python' ? 'not ' : '!'}HIT)`;
  const neutral = words[isAnd ? 'true' : 'false'];
  const without = (dropped: Node, kept: Node): Variant => ({
    kind: 'condition',
    // Go refuses a variable that is no longer used.
    splice: replace(
      node,
      node.language === 'go'
        ? `(${kept.text}) ${operator} (${neutral} ${isAnd ? '||' : '&&'} (${dropped.text}))`
        : kept.text,
    ),
    subject: dropped,
    shown: kept.text,
    lesson: `No test depends on ${code(dropped)}.`,
    needs: takenBy(decider).slice(0, 1),
    differs:
      canProbe && isPure(dropped) ? { start: dropped.start, end: dropped.end, open: '((', close: decides } : undefined,
    mayBeEquivalent: isAnd && decider && bare(wholeOf(node)) === node,
  });
  const isOwn = (side: Node) =>
    !isLogical(bare(side)) &&
    !STAYS_INSIDE.test(side.text) &&
    !(OTHER_SIDE[operationOf(side)?.operator ?? ''] && isExtreme(side.text)) &&
    !(isAnd && isPrecaution(bare(side), takenBy(decider))) &&
    !/^(ok|err [!=]= nil)$|^let |instanceof [\w.<>?]+ \w/.test(side.text);
  const protects =
    isAnd && onlyProtects(bare(operationOf(left) && isLogical(left) ? (left.parts[1] ?? left) : left), right);
  return [...(isOwn(right) ? [without(right, left)] : []), ...(isOwn(left) && !protects ? [without(left, right)] : [])];
};

/** One of a few choices that are treated alike: `x in (a, b)`, `case a, b:` or `A | B =>`. */
export const choices: Operator = (node) => {
  const { parent, parts } = node;
  const isList =
    (node.is('list') && /\bin$/.test((parent && operationOf(parent)?.operator) ?? '')) ||
    (node.kind === 'array' && node.source.text.startsWith('.includes(', node.end)) ||
    (node.kind === 'expression_list' && parent?.kind === 'expression_case') ||
    node.kind === 'or_pattern';
  if (!isList || parts.length !== 2 || !node.ancestors.some(isFunction)) return [];
  return parts.map((dropped, index) => {
    const kept = parts[1 - index]?.text ?? '';
    const text = node.is('list') ? `[${kept}]` : kept;
    return { kind: 'condition', splice: replace(node, text), lesson: `No test depends on ${code(dropped)}.` };
  });
};

/** A longer list is data. */
const MOST_CHOICES = 12;

/** In a constant list of what is accepted, a word that the file deals with nowhere else, though it does with the others. */
export const oddChoices: Operator = (item) => {
  const items = item.is('string') && item.parent?.is('list') ? item.parent.parts : [];
  if (items.length < 3 || items.length > MOST_CHOICES || item.ancestors.some(isFunction)) return [];
  const words = items.map(valueOf);
  const isLone = (word?: string) => item.source.text.split(new RegExp(`["']${word}["']`)).length === 2;
  const lone = words.every((word) => /^[\w-]+$/.test(word ?? '')) ? words.filter(isLone) : [];
  if (lone.length !== 1 || lone[0] !== valueOf(item)) return [];
  const lesson = `No test needs ${code(item)}, and nothing else in this file names it.`;
  return [{ kind: 'condition', splice: replace(item, '"other"'), lesson }];
};

/** A search that takes any item, which passes where no test has an item that does not match. */
export const searches: Operator = (node) => {
  const [test] = node.is('call') && /^(some|find|findIndex)$/.test(calledName(node)) ? argumentsOf(node) : [];
  if (node.language !== 'js' || !test?.is('function')) return [];
  return [
    { kind: 'condition', splice: replace(test, '() => true'), lesson: 'No test has an item that this passes over.' },
  ];
};

/** Whether a condition only asks if something is empty, zero or absent. */
function asksIfEmpty(given: Node): boolean {
  const node = bare(negated(bare(given)) ?? given);
  const { right } = operationOf(node) ?? {};
  if (right) return !isLogical(node) && /^(0|1|2|""|'')$/.test(right.text);
  return node.is('name') || /(\.length|\.size|[eE]mpty\(\))$/.test(node.text);
}

/** A short cut for empty input, which the code after it would answer the same. */
function isShortCut(decider: Node, condition: Node): boolean {
  const [only, second] = takenBy(decider);
  if (!only || second) return false;
  const result = returnedBy(only);
  // Also one for input that already is of the wanted type.
  if (result && /^(isinstance\(|typeof )/.test(condition.text) && wordsIn(condition.text).includes(result.text))
    return true;
  // Without this, a missing value would mostly crash the tests that come here. If it does not, later code deals with it.
  const isMissing = /^[\w.]+ (===?|is) (undefined|null|None|nil)$/.test(condition.text);
  if (!isMissing && !asksIfEmpty(condition)) return false;
  const given = parametersAround(decider);
  return (
    !result ||
    EMPTY.test(squeeze(result.text)) ||
    (given.includes(result.text) && !condition.is('name')) ||
    wordsIn(condition.text).includes(result.text)
  );
}

/** `if (alias) add(alias)`: the branch would do nothing with what is absent. */
function onlyGuardsUse(condition: Node, taken: Node | undefined): boolean {
  const subject = wantedBy(condition);
  return Boolean(subject && taken?.text.includes(subject));
}

/** `if (!this.index) this.index = build()`: building it each time would only be slower. */
function buildsOnce(decider: Node, condition: Node): boolean {
  const given = parametersAround(decider);
  return takenBy(decider).some((statement) => {
    const { target, value } = bindingOf(bare(statement)) ?? {};
    const isAsked = target && condition.text.includes(target.text) && !given.includes(wordsIn(target.text)[0] ?? '');
    return (
      isAsked && value?.text.endsWith(')') && /^(!|not )|\b(null|None|nil|undefined|is_none)\b/.test(condition.text)
    );
  });
}

/** A branch that is never taken, or always. */
export const branches: Operator = (node) => {
  const parts = node.is('if') ? branchesOf(node) : undefined;
  const condition = parts ? bare(parts.condition) : node.kind === 'if_clause' ? node.parts[0] : undefined;
  if (!condition || /^let_/.test(condition.kind) || /instanceof [\w.<>?]+ \w|:=|^err [!=]= nil$/.test(condition.text))
    return [];
  if (isSaidFaster(node)) return [];
  const words = spelling(node);
  const fixed = (truth: 'true' | 'false') => ({
    kind: 'condition' as const,
    splice: replace(
      condition,
      node.language === 'go' ? `${truth} ${truth === 'true' ? '||' : '&&'} (${condition.text})` : words[truth],
    ),
    shown: words[truth],
    needs: takenBy(node).slice(0, 1),
  });
  const never = {
    ...fixed('false'),
    removesUpTo: parts?.taken.end,
    skipsAnswer: takenBy(node).some((statement) => bare(statement).is('return') && returnedBy(statement)),
    lesson: `No test fails without the branch for ${code(condition)}.`,
  };
  const always = {
    ...fixed('true'),
    lesson: `No test tells what happens when ${code(condition)} does not hold.`,
    differs: { start: condition.start, end: condition.end, open: '((', close: `) ${words.or} HIT)` },
    mayBeEquivalent: asksIfEmpty(condition) && !parts?.otherwise,
  };
  const otherwise = statementsOf(
    parts?.otherwise?.kind === 'else_clause' ? parts.otherwise.parts[0] : parts?.otherwise,
  );
  always.needs.push(...otherwise.slice(0, 1));
  const leaves = takenBy(node).some((statement) => bare(statement).is('return', 'throw'));
  return [
    ...(parts && !isShortCut(node, condition) ? [never] : []),
    ...(isLogical(condition) || leaves || buildsOnce(node, condition) || onlyGuardsUse(condition, parts?.taken)
      ? []
      : [always]),
  ];
};
