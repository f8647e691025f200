import { excerpt } from '../../findings.ts';
import { argumentsOf, bare, bindingOf, calledName, statementsOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isStatement } from '../places.ts';
import { isFunction } from '../unimportant.ts';
import { code, type Operator, receiverOf, replace, type Variant } from './variant.ts';

const UPDATE =
  /^(augmented_assignment(_expression)?|compound_assignment_expr|update_expression|(inc|dec|delete|send)_statement|yield(_expression)?)$/;
const isProse = anyWord('message msg description help label title hint reason detail usage doc');
const isTiming = anyWord('timeout encoding now time timestamp capacity stacklevel');

/** Whether a Python assignment is the first to give a local name its value. Without it, the code only crashes. */
function declares(node: Node): boolean {
  const target = node.language === 'python' ? bindingOf(node)?.target : undefined;
  const owner = node.ancestors.find(isFunction);
  if (!target || !owner || /attribute|subscript/.test(target.kind)) return false;
  return !wordsIn(node.source.text.slice(owner.start, node.start)).includes(wordsIn(target.text)[0] ?? '');
}

/** A statement that is left out. */
export const effects: Operator = (statement) => {
  if (!isStatement(statement)) return [];
  const given = bare(statement);
  const node = given.kind === 'try_expression' ? (given.parts[0] ?? given) : given;
  const isResult = statement.language === 'rust' && statement.kind !== 'expression_statement';
  const acts = node.is('call', 'assignment') || UPDATE.test(node.kind) || node.text.startsWith('delete ');
  if (!acts || isResult || declares(node) || /^(super\b|_ = |panic)/.test(node.text)) return [];
  const nothing = {
    python: 'pass',
    js: ';',
    java: ';',
    go: `if false { ${statement.text} }`,
    rust: `if false { ${statement.text} }`,
  };
  return [
    {
      kind: 'effect',
      splice: replace(statement, nothing[statement.language]),
      diff: `- ${excerpt(statement.text)}`,
      lesson: 'No test fails without this statement.',
    },
  ];
};

/** Fixed options of a call, such as `{ recursive: true }`, are the callee's business. */
function isOption(field: Node, value: Node): boolean {
  const list = field.kind === 'keyword_argument' ? field.parent : field.parent?.parent;
  const call = /^argument/.test(list?.kind ?? '') ? list?.parent : undefined;
  if (!call?.is('call') || /^(push|append|add|set|emit|send|json|[A-Z]\w*)$/.test(calledName(call))) return false;
  return (
    (valueOf(value) !== undefined && !field.text.startsWith('reverse')) ||
    (value.is('function') && !field.text.startsWith('key'))
  );
}

/** A field of an object that is left out. */
export const fields: Operator = (field) => {
  const isField =
    field.is('pair') ||
    /^(shorthand_property_identifier|keyword_argument|(shorthand_)?field_initializer)$/.test(field.kind);
  const siblings = field.parent?.parts ?? [];
  const [key = field, value = field] = field.parts;
  if (!isField || !field.ancestors.some(isFunction) || /comprehension/.test(field.parent?.kind ?? '')) return [];
  const isZero =
    /^(0|""|false|nil|None|\w+::new\(\)|Default::default\(\))$/.test(value.text) && /go|rust/.test(field.language);
  const isWords = isProse(key.text) && value.is('string') && value.text.includes(' ');
  if (
    isZero ||
    isWords ||
    isTiming(field.text) ||
    isOption(field, value) ||
    (field.kind === 'pair' && siblings.length > 12)
  )
    return [];
  const comma = /^\s*,/.exec(field.source.text.slice(field.end, field.end + 40))?.[0].length ?? 0;
  const name = wordsIn(key.text)[0] ?? key.text;
  const splice =
    field.language === 'rust'
      ? replace(field, `${name}: Default::default()`)
      : replace({ start: field.start, end: field.end + comma }, '');
  return [{ kind: 'field', splice, lesson: `No test depends on the value given for \`${name}\` here.` }];
};

/** A loop that stops after its first round. */
export const loops: Operator = (node) => {
  const once = (splice: Variant['splice'], diff?: string): Variant[] => [
    { kind: 'loop', splice, diff, lesson: 'No test needs more than the first round here.' },
  ];
  if (node.kind === 'for_in_clause') {
    const list = node.field('right');
    return list
      ? once(replace(list, `[*${list.kind === 'conditional_expression' ? `(${list.text})` : list.text}][:1]`))
      : [];
  }
  if (node.is('call')) {
    const [list, name] = [receiverOf(node), calledName(node)];
    const after = (end: number, text: string) => once(replace({ start: end, end }, text));
    if (
      list &&
      node.language === 'js' &&
      /^(map|flatMap|forEach|reduce|some|every)$/.test(name) &&
      argumentsOf(node).length > 0
    )
      return after(list.end, '.slice(0, 1)');
    const isChained = node.parent?.start === node.start && argumentsOf(node).length === 0;
    if (isChained && node.language === 'rust' && /^(iter|into_iter|lines)$/.test(name))
      return after(node.end, '.take(1)');
    return isChained && node.language === 'java' && name === 'stream' ? after(node.end, '.limit(1)') : [];
  }
  const body = node.is('loop') ? node.field('body') : undefined;
  const last = statementsOf(body).at(-1);
  if (!body || !last || /^(return|break|continue|throw|raise)\b/.test(last.text)) return [];
  const head = excerpt(node.source.text.slice(node.start, body.start).replace(/#.*/g, ''), 100);
  if (node.language !== 'python') {
    const inner = body.is('block') ? body.text.slice(1, -1) : body.text;
    return once(
      replace(body, `{${inner}\n;break; }`.replace('\n;break', node.language === 'go' ? '\nbreak' : '\n;break')),
      `- ${head} { … }\n+ ${head} { …; break }`,
    );
  }
  const lead = node.source.text.slice(node.source.text.lastIndexOf('\n', last.start) + 1, last.start);
  return once(
    replace({ start: last.end, end: last.end }, lead.trim() ? '; break' : `\n${lead}break`),
    `- ${head} …\n+ ${head} …; break`,
  );
};

/** Two steps of one calculation, the other way round. */
export const swaps: Operator = (statement) => {
  const stepOf = (node?: Node) => /^([\w.]+) (?:([-+*/])=|= (?=.*\b\1\b)) ?(.*)/.exec(node?.text ?? '');
  const next = isStatement(statement)
    ? statement.parent?.parts.find(({ start }) => start > statement.start)
    : undefined;
  const [first, second] = [stepOf(statement), stepOf(next)];
  if (!next || !first || !second || first[1] !== second[1]) return [];
  const scales = (step: RegExpExecArray) => /[*/]/.test(step[2] ?? step[3] ?? '');
  if (scales(first) === scales(second)) return [];
  const between = statement.source.text.slice(statement.end, next.start);
  const splice = replace({ start: statement.start, end: next.end }, next.text + between + statement.text);
  return [
    {
      kind: 'order',
      splice,
      lesson: `No test depends on the order of these two steps on ${code({ text: first[1] ?? '' })}.`,
    },
  ];
};
