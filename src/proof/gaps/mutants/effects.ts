import { excerpt } from '../../findings.ts';
import { argumentsOf, bare, bindingOf, calledName, statementsOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isStatement, lineBefore, statementFor, yieldsValue } from '../places.ts';
import { JAVA_HELPER } from '../probes.ts';
import { isFunction, isTuning, isUnimportant } from '../unimportant.ts';
import { isSort } from './order.ts';
import {
  CLOCK,
  code,
  isDynamic,
  type Operator,
  otherVariant,
  receiverOf,
  replace,
  spelling,
  type Variant,
  withoutItem,
} from './variant.ts';

const UPDATE =
  /^(augmented_assignment(_expression)?|compound_assignment_expr|update_expression|(inc|dec|delete|send)_statement|yield(_expression)?)$/;
const isProse = anyWord('message msg description help label title hint reason detail usage doc');

/** Whether a Python assignment is the first to give a local name its value. Without it, the code only crashes. */
function declares(node: Node): boolean {
  const target = node.language === 'python' ? bindingOf(node)?.target : undefined;
  const owner = node.ancestors.find(isFunction);
  if (!target || !owner || /attribute|subscript/.test(target.kind)) return false;
  return !wordsIn(node.source.text.slice(owner.start, node.start)).includes(wordsIn(target.text)[0] ?? '');
}

/** In Go, a call that gives only an error: `if err := save(); err != nil`, or `err := save()`. */
function droppedInGo(statement: Node): string | undefined {
  const isCall = /^(if )?(_, )*err :?= [\w.]+\(/.test(statement.text) && !statement.field('alternative');
  if (!isCall || /^(if )?(_, )*err :?= [\w.]*\b(Close|Flush|Sync)\(/.test(statement.text)) return undefined;
  if (statement.is('if'))
    return /^err != nil$/.test(statement.field('condition')?.text ?? '') ? `if false { ${statement.text} }` : undefined;
  return statement.is('declaration') ? `var err error; if false { ${statement.text}; _ = err }` : undefined;
}

/** A statement that is left out. */
export const effects: Operator = (statement) => {
  if (!isStatement(statement)) return [];
  const given = bare(statement);
  const node = given.kind === 'try_expression' ? (given.parts[0] ?? given) : given;
  const dropped = (text: string): Variant[] => [
    {
      kind: isSort(node) ? 'order' : 'effect',
      splice: replace(statement, text),
      removesUpTo: statement.end,
      diff: `- ${excerpt(statement.text)}`,
      lesson: isSort(node)
        ? 'No test has input that this puts in another order.'
        : 'No test fails without this statement.',
    },
  ];
  const checked = statement.language === 'go' ? droppedInGo(statement) : undefined;
  if (checked) return dropped(checked);
  const isResult =
    statement.language === 'rust' &&
    statement.kind !== 'expression_statement' &&
    node.is('call') &&
    !/^(push\w*|extend|clear)$/.test(calledName(node));
  const isYielded = statement.parent?.kind === 'switch_rule' && yieldsValue(statement.parent);
  const acts = node.is('call', 'assignment') || UPDATE.test(node.kind) || node.text.startsWith('delete ');
  const isTypeOnly = node.kind === 'assignment' && !node.field('right');
  if (!acts || isTypeOnly || isResult || isYielded || declares(node) || /^(super\b|_ = |panic)/.test(node.text))
    return [];
  // Go's fields start as zero, so `else { x.n = 0 }` mostly says so for the reader.
  const isElse = statement.ancestors
    .find((above) => above.is('if'))
    ?.field('alternative')
    ?.contains(statement);
  if (node.language === 'go' && isElse && ZERO.test(bindingOf(node)?.value.text ?? '')) return [];
  // Java refuses a constructor that leaves a final field unset.
  const value = node.language === 'java' && statement.parent?.kind === 'constructor_body' && bindingOf(node)?.value;
  if (value) return blanked(value, bindingOf(node)?.target.text);
  const never = `if false { ${statement.text} }`;
  return dropped({ python: 'pass', js: '{}', java: '{}', go: never, rust: never }[statement.language]);
};

const COPY =
  /^(?:(?:dict|list|set|structuredClone|(?:copy\.)?(?:deep)?copy|new (?:Map|Set))\(([\w.]+)\)|[[{] ?(?:\.\.\.|\*\*?)([\w.]+) ?[\]}]|([\w.]+)\.(?:copy|slice)\(\))$/;

/** What a function was given, where it makes a copy and then changes that. */
export const copies: Operator = (node) => {
  const original =
    (isDynamic(node) && node.is('call', 'list')) || node.kind === 'new_expression'
      ? COPY.exec(node.text)?.slice(1).find(Boolean)
      : undefined;
  const owner = original && node.ancestors.find(isFunction);
  if (!original || !owner || ![...parametersOf(owner), 'this', 'self'].includes(wordsIn(original)[0] ?? '')) return [];
  const name = (node.parent && bindingOf(node.parent)?.target.text) ?? '';
  const changes = `(\\.(push|append|pop|shift|sort|reverse|splice|update|set|add|delete)\\(|(\\[[^\\]]*\\]|\\.\\w+) [-+]?= )`;
  const isChanged = /^\w+$/.test(name)
    ? new RegExp(`\\b${name}${changes}`).test(owner.text)
    : /^\.(sort|reverse)\(/.test(node.source.text.slice(node.end, node.end + 40).trimStart());
  const lesson = `No test checks that \`${original}\` stays as it was.`;
  return isChanged ? [{ kind: 'effect', splice: replace(node, original), lesson }] : [];
};

/** A `finally` that is passed over after a failure, which is what it is there for. */
export const cleanUps: Operator = (clause) => {
  const isAlone =
    clause.kind === 'finally_clause' && isDynamic(clause) && !clause.parent?.parts.some((part) => part.is('catch'));
  const steps = isAlone ? statementsOf(clause.parts.at(-1)) : [];
  const [first] = steps;
  if (!first || steps.every(isUnimportant) || (clause.language === 'python' && first.line === clause.line)) return [];
  const indent = lineBefore(first);
  const text =
    clause.language === 'js'
      ? clause.text.replace('finally', 'catch (error) { var _failed = true; throw error; } finally { if (!_failed)') +
        '}'
      : clause.text.replace(/:.*\n/, `:\n${indent}if __import__("sys").exc_info()[0]: raise\n`);
  const diff = `- finally: ${excerpt(first.text)}\n+ only after a success: ${excerpt(first.text)}`;
  return [
    {
      kind: 'effect',
      splice: replace(clause, text),
      diff,
      needs: [first],
      lesson: 'No test needs this to be done after a failure.',
    },
  ];
};

/** Python's `with db:`, which undoes what was written if its block fails, is left out. */
export const transactions: Operator = (node) => {
  const [head = ''] =
    /^with [\w.]*\b(db|conn|connection|(transaction|atomic|begin)(\(\))?):/.exec(
      node.kind === 'with_statement' ? node.text : '',
    ) ?? [];
  const splice = replace({ start: node.start, end: node.start + head.length }, 'if True:');
  return head ? [{ kind: 'effect', splice, lesson: 'No test needs this to be one transaction.' }] : [];
};

const ZERO = /^(0|""|''|false|False|nil|null|None|undefined|\w+::new\(\)|Default::default\(\))$/;

/** A value that is replaced by nothing, where the language would refuse to leave it out. */
function blanked(value: Node, name?: string): Variant[] {
  if (ZERO.test(value.text) || CLOCK.test(value.text) || isTuning(value.text) || value.is('function')) return [];
  const nothing = value.language === 'java' ? `${JAVA_HELPER}.zero(${value.text})` : spelling(value).nothing;
  return [
    {
      kind: 'field',
      splice: replace(value, nothing),
      shown: value.language === 'java' ? '/* null or 0 */' : undefined,
      lesson: `No test depends on the value given for ${code({ text: name ?? value.text })} here.`,
    },
  ];
}

/** Fixed options of a call, such as `{ recursive: true }`, are the callee's business. */
function isOption(field: Node, value: Node): boolean {
  const list = field.kind === 'keyword_argument' ? field.parent : field.parent?.parent;
  const call = /^argument/.test(list?.kind ?? '') ? list?.parent : undefined;
  const takesData = /^(push|append|add|set|emit|send|json|assign|replace|dict|update|save)$/;
  if (!call?.is('call') || takesData.test(calledName(call)) || isRecord(call)) return false;
  const isFixed = field.language === 'python' ? valueOf(value) !== undefined : value.is('keyword');
  return (isFixed && !field.text.startsWith('reverse')) || (value.is('function') && !field.text.startsWith('key'));
}

/** Whether a node makes an object of the project's own from its arguments, as `Receipt(id, total)` does. */
function isRecord(node: Node | undefined): boolean {
  const isMade = /^(new_expression|object_creation_expression)$/.test(node?.kind ?? '') || node?.kind === 'call';
  const name = node?.field('constructor', 'function', 'type')?.text ?? '';
  const isOther = /(Error|Exception|Map|List|Set|Date|RegExp|Decimal|Path|File|URL|Array|Var)$/.test(name);
  return isMade && /^[A-Z]/.test(name) && !isOther && !node?.parent?.is('throw');
}

/** A field of an object that is left out. */
export const fields: Operator = (field, surroundings) => {
  if (!field.ancestors.some(isFunction)) return [];
  const siblings = field.parent?.parts ?? [];
  const isArgument =
    /^argument/.test(field.parent?.kind ?? '') && siblings.length > 1 && isRecord(field.parent?.parent);
  if (isArgument && !/keyword|spread|splat/.test(field.kind) && !field.is('list', 'string')) return blanked(field);
  const builder = field.kind === 'method_invocation' && argumentsOf(field).length === 1 ? receiverOf(field) : undefined;
  if (builder && /[bB]uilder\(\)/.test(builder.text)) {
    const lesson = `No test depends on the value given for \`${calledName(field)}\` here.`;
    return [{ kind: 'field', splice: replace({ start: builder.end, end: field.end }, ''), lesson }];
  }
  const isField =
    field.is('pair') ||
    /^(shorthand_property_identifier|keyword_argument|(shorthand_)?field_initializer)$/.test(field.kind);
  const [key = field, value = field] = field.parts;
  if (!isField || /comprehension/.test(field.parent?.kind ?? '')) return [];
  const isZero = ZERO.test(value.text) && !isDynamic(field);
  const isWords = value.is('string') && (isProse(key.text) ? /\s/ : /\w \w+ \w/).test(value.text);
  const isTable = field.kind === 'pair' && siblings.length > 12;
  if (isZero || isWords || isTable || CLOCK.test(value.text) || isTuning(key.text) || isOption(field, value)) return [];
  const name = wordsIn(key.text)[0] ?? key.text;
  const lesson = `No test depends on the value given for \`${name}\` here.`;
  if (field.language === 'rust') {
    const other = otherVariant(value, surroundings) ?? 'Default::default()';
    return [{ kind: 'field', splice: replace(field, `${name}: ${other}`), lesson }];
  }
  const dropped: Variant = { kind: 'field', splice: withoutItem(field), lesson };
  const statement =
    field.language === 'go' && field.parent?.parent?.kind === 'composite_literal' && statementFor(field);
  // Go refuses a variable that is no longer used.
  if (statement)
    dropped.support = replace(
      { start: statement.start, end: statement.start },
      `if false { _ = ${field.parent?.parent?.text} }; `,
    );
  return [dropped, ...(isArgument ? blanked(value, name) : [])];
};
