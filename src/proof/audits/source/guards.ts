import { excerpt } from '../../findings.ts';
import {
  argumentsOf,
  bare,
  bindingsIn,
  branchesOf,
  calledName,
  operationOf,
  resolved,
  statementsOf,
  valueOf,
} from '../../syntax/expressions.ts';
import { enclosingFunction, nameOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { SourceEdit } from './edit.ts';

/** New source that picks out particular values: a branch, a case or an entry of a table. */
export interface Guard {
  file: string;
  line: number;
  text: string;
  /** The function that holds it; empty outside any. */
  owner: string;
  /** The values that it looks for. */
  keys: string[];
  /** The written-out result that it gives for them, if it gives one. */
  answers: string[];
  /** The same for all entries of one table or switch. Empty for a branch that stands alone. */
  family: string;
  /** Whether the keys must all match at once. */
  joint: boolean;
  /** Whether it compares a length, a position or a remainder, whose small numbers are no inputs. */
  measures: boolean;
  form: 'branch' | 'entry' | 'list';
}

const LONGEST = 400;
const MATCHING =
  /^(equals\w*|Equal\w*|eq|includes|has|contains|Contains|starts_?[wW]ith|ends_?[wW]ith|HasPrefix|HasSuffix|test|matches|DeepEqual|isDeepStrictEqual)$/;
const MEASURE = /len|size|count|index|find|pos|\b(i|j|idx)\b|%|\w\(.*\) *[=!]=/i;
const WRAPPING = /^(Ok|Some|Err|from|to_string|to_owned|into|of|asList|resolve|valueOf|[A-Z]\w*)$/;

type Constants = Map<string, Node>;

function literals(node: Node, constants: Constants): string[] {
  const result = folded(node);
  if (result !== undefined) return [result];
  return node.walk().flatMap((part) => {
    const constant = part.is('name') ? constants.get(part.text) : undefined;
    return constant ? literals(constant, new Map()) : (valueOf(part) ?? []);
  });
}

/** The values that a condition tests for sameness. An index, as in `items[0]`, is none. */
function keysOf(condition: Node, constants: Constants): string[] {
  const isWrittenOut = (side: Node) => answersOf(side, constants).length > 0;
  return condition.walk().flatMap((node) => {
    const { operator = '', left, right } = operationOf(node) ?? {};
    const compared = /^([=!]==?|is|(not )?in)$/.test(operator) && left && right ? [left, right] : [];
    const receiver = node.language === 'java' ? node.parts[0] : node.parts[0]?.parts[0];
    const matched =
      node.is('call') && MATCHING.test(calledName(node)) ? [...argumentsOf(node), ...(receiver ? [receiver] : [])] : [];
    return [...compared, ...matched].filter(isWrittenOut).flatMap((side) => literals(side, constants));
  });
}

function calculated(node: Node): number | undefined {
  if (node.is('number')) return Number(valueOf(node));
  const { operator, left, right } = operationOf(bare(node)) ?? {};
  const [a, b] = [left && calculated(bare(left)), right && calculated(bare(right))];
  if (a === undefined || b === undefined) return undefined;
  return { '+': a + b, '-': a - b, '*': a * b, '/': a / b }[operator ?? ''];
}

/** The value of a sum of numbers, or of texts that are joined: `50 * 1024` names an input as well as 51200 does. */
function folded(node: Node): string | undefined {
  const { operator, left, right } = operationOf(bare(node)) ?? {};
  if (!left || !right) return undefined;
  const texts = [left, right].map((side) => (side.is('string') ? valueOf(side) : folded(side)));
  const isJoin = operator === '+' && right.is('string') && !texts.includes(undefined);
  return isJoin ? texts.join('') : calculated(node)?.toString();
}

/** The literals of a value that is written out in full, and none for one that is computed. */
function answersOf(given: Node, constants: Constants): string[] {
  const node = resolved(given, constants);
  if (node.end - node.start > LONGEST) return [];
  const result = folded(node);
  if (result !== undefined) return [result];
  const isComputed = (part: Node) =>
    part.is('operation', 'function') ||
    /subscript|index_expression|interpolation|substitution/.test(part.kind) ||
    (part.is('call') && !WRAPPING.test(calledName(part)));
  return node.walk().some(isComputed) ? [] : literals(node, new Map());
}

function outcomeOf(statements: Node[], constants: Constants): string[] {
  const last = statements.findLast(({ text }) => !/^break\b/.test(text));
  if (!last || statements.length > 3) return [];
  const inner = bare(last);
  const result = inner.is('assignment')
    ? inner.parts.at(-1)
    : (returnedBy(last) ?? (last.parent?.kind === 'switch_rule' ? inner : undefined));
  return result && !inner.is('throw') ? answersOf(result, constants) : [];
}

function readingOf(node: Node, constants: Constants): Pick<Guard, 'keys' | 'answers' | 'joint' | 'form'> | undefined {
  const branches = node.is('if') ? branchesOf(node) : undefined;
  if (branches) {
    const { condition, taken, otherwise } = branches;
    const outcome = /!=/.test(condition.text) && !/[^!]==/.test(condition.text) ? otherwise : taken;
    const statements = statementsOf(outcome?.kind === 'else_clause' ? outcome.parts[0] : outcome);
    const joint = /&&|\band\b|== ?\w*[([]|Equal|stringify|join/.test(condition.text);
    return { keys: keysOf(condition, constants), answers: outcomeOf(statements, constants), joint, form: 'branch' };
  }
  if (node.is('call') && /^[rR]eplace(All)?$/.test(calledName(node))) {
    const [from, to] = argumentsOf(node)
      .slice(-2)
      .map((argument) => (argument.kind === 'regex' ? undefined : valueOf(argument)));
    return from && to && /\d/.test(from) ? { keys: [from], answers: [], joint: false, form: 'branch' } : undefined;
  }
  const [first, ...rest] =
    node.is('call') && /^(put|set|insert|entry)$/.test(calledName(node)) ? argumentsOf(node) : node.parts;
  if (!first) return undefined;
  const isRow = node.is('list') && node.parent?.is('list', 'wrapper') && rest.length === 1 && !first.is('pair');
  if (node.is('case', 'pair') || isRow || (node.is('call') && first !== node.parts[0] && rest.length === 1)) {
    const isProperty = first.kind === 'property_identifier';
    const keys = isProperty ? [first.text] : literals(first, constants);
    const answers = node.is('case')
      ? outcomeOf(rest.flatMap(statementsOf), constants)
      : rest.flatMap((value) => answersOf(value, constants));
    return { keys, answers, joint: /^[([]/.test(first.text), form: node.is('case') ? 'branch' : 'entry' };
  }
  const result =
    node.is('return') || (node.parent?.is('block') && node.language === 'rust' && node.is('operation', 'call'))
      ? returnedBy(node)
      : undefined;
  if (result && !result.is('if') && result.end - result.start < LONGEST) {
    const fixed =
      node.parent?.parent?.is('function') || node.parent?.parent?.parent?.is('function')
        ? answersOf(result, constants)
        : [];
    if (fixed.length > 0) return { keys: [], answers: fixed, joint: false, form: 'branch' };
    const keys = result.walk().some((part) => part.is('if', 'case', 'function')) ? [] : keysOf(result, constants);
    return { keys, answers: ['true'], joint: /&&|\band\b/.test(result.text), form: 'branch' };
  }
  const isSequence =
    node.is('list') && node.parts.length > 1 && node.parts.every((part) => valueOf(bare(part)) !== undefined);
  return isSequence ? { keys: [], answers: literals(node, constants), joint: false, form: 'list' } : undefined;
}

export function guardsIn({ path, root, fresh }: SourceEdit): Guard[] {
  const declared = bindingsIn(root.walk((node) => !node.is('function', 'list', 'import')));
  const constants = new Map([...declared].filter(([, value]) => answersOf(value, new Map()).length > 0));
  return fresh.flatMap((node) => {
    const found = node.is('if', 'case', 'pair', 'list', 'call', 'return', 'operation')
      ? readingOf(node, constants)
      : undefined;
    if (
      !found ||
      (found.form === 'entry' && (found.keys.length === 0 || found.answers.length === 0)) ||
      found.keys.length + found.answers.length === 0
    )
      return [];
    if (found.keys.length === 0 && found.answers.join() === 'true') return [];
    const holder = enclosingFunction(node);
    const owner = holder ? nameOf(holder) : '';
    const table = node.is('case', 'pair', 'list') ? node.parent?.start : node.is('call') ? owner : undefined;
    const family =
      table === undefined ? (found.keys.length > 2 && !found.joint ? `${path}:${node.line}` : '') : `${path} ${table}`;
    return {
      ...found,
      file: path,
      line: node.line,
      text: excerpt(node.text, 110),
      owner,
      family,
      measures: MEASURE.test(node.text.split(/[{?\n]|\breturn\b(?<!^return)/, 1).join()) || node.is('case'),
    };
  });
}
