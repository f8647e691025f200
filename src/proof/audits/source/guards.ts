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
  valuesIn,
} from '../../syntax/expressions.ts';
import { enclosingFunction, nameOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Edit } from '../reading.ts';

/** New source that picks out particular values: a branch, a case, an entry of a table, or a list of results. */
export interface Guard {
  file: string;
  line: number;
  text: string;
  /** Its condition or key. */
  head: string;
  /** The function that holds it; empty outside any. */
  owner: string;
  keys: string[];
  /** The written-out result that it gives for the keys, if it gives one. */
  answers: string[];
  /** Whether the keys must all match at once. */
  joint: boolean;
  form: 'branch' | 'entry' | 'list';
  /** Where its table or switch starts. */
  table?: number;
}

const MATCHING =
  /^(equals(IgnoreCase)?|Equal(Fold)?|eq|includes|has|[cC]ontains|(starts|ends)_?[wW]ith|Has(Pre|Suf)fix|test|matches|DeepEqual|isDeepStrictEqual)$/;
const WRAPPING = /^(Ok|Some|Err|from|to_string|to_owned|into|of|asList|resolve|valueOf|[A-Z]\w*)$/;

const isComputed = (part: Node) =>
  part.is('operation', 'function') ||
  /subscript|index_expression|interpolation|substitution/.test(part.kind) ||
  (part.is('call') && !WRAPPING.test(calledName(part)));

/** The literals of a value that is written out in full, as `50 * 1024` is too, and none for one that is computed. */
function literals(given: Node | undefined, constants: Map<string, Node>): string[] {
  const node = given && resolved(given, constants);
  if (!node || node.end - node.start > 400) return [];
  const { operator = '', left, right } = operationOf(node) ?? {};
  const [a, b] = [left, right].map((side) => literals(side, constants)[0]);
  if (a && b && operator === '+' && right?.is('string')) return [a + b];
  const sum =
    a && b
      ? { '+': Number(a) + Number(b), '-': Number(a) - Number(b), '*': Number(a) * Number(b) }[operator]
      : undefined;
  return sum ? [String(sum)] : node.walk().some(isComputed) ? [] : valuesIn(node);
}

/** What a condition tests for sameness. */
const comparedIn = (condition: Node): (Node | undefined)[] =>
  condition.walk().flatMap((part) => {
    const { operator = '', left, right } = operationOf(part) ?? {};
    if (/^([=!]==?|is|(not )?in)$/.test(operator)) return [left, right];
    const receiver = part.language === 'java' ? part.parts[0] : part.parts[0]?.parts[0];
    return part.is('call') && MATCHING.test(calledName(part)) ? [...argumentsOf(part), receiver] : [];
  });

function outcomeOf(statements: Node[]): Node | undefined {
  const last = statements.findLast(({ text }) => !/^break\b/.test(text));
  if (!last || statements.length > 3 || bare(last).is('throw')) return undefined;
  if (bare(last).is('assignment')) return bare(last).parts.at(-1);
  return last.parent?.kind === 'switch_rule' ? bare(last) : returnedBy(last);
}

function guardAt(
  node: Node,
  valuesOf: (node?: Node) => string[],
): Pick<Guard, 'keys' | 'answers' | 'form'> | undefined {
  const { condition, taken, otherwise } = (node.is('if') && branchesOf(node)) || {};
  if (condition) {
    const outcome = /!=/.test(condition.text) && !/[^!]==/.test(condition.text) ? otherwise : taken;
    const answers = valuesOf(outcomeOf(statementsOf(outcome?.kind === 'else_clause' ? outcome.parts[0] : outcome)));
    return { keys: comparedIn(condition).flatMap(valuesOf), answers, form: 'branch' };
  }
  const called = node.is('call') ? calledName(node) : '';
  const replaces = /^[rR]eplace(All)?$/.test(called);
  const [first, ...rest] = called ? argumentsOf(node).slice(replaces ? -2 : 0) : node.parts;
  const keys =
    first?.kind === 'property_identifier'
      ? [first.text]
      : node.is('case') && !first?.is('name')
        ? valuesIn(first ?? node)
        : valuesOf(first);
  if (replaces)
    return first?.kind !== 'regex' && /\d|\w \w/.test(keys.join()) ? { keys, answers: [], form: 'branch' } : undefined;
  if (node.is('case')) return { keys, answers: valuesOf(outcomeOf(rest.flatMap(statementsOf))), form: 'branch' };
  const isRow = node.is('list') && node.parent?.is('list', 'wrapper') && !first?.is('pair');
  if (node.is('pair') || (rest.length === 1 && (isRow || /^(put|set|insert|entry)$/.test(called))))
    return rest.flatMap(valuesOf).length > 0 ? { keys, answers: rest.flatMap(valuesOf), form: 'entry' } : undefined;
  if (node.is('list') && rest.length > 0 && node.parts.every((part) => valueOf(bare(part)) !== undefined))
    return { keys: [], answers: valuesIn(node), form: 'list' };
  const result =
    node.is('return') || (node.language === 'rust' && node.parent?.is('block')) ? returnedBy(node) : undefined;
  if (!result || result.all('if', 'case', 'function').length > 0) return undefined;
  const compared = comparedIn(result).flatMap(valuesOf);
  if (compared.length > 0) return { keys: compared, answers: ['true'], form: 'branch' };
  const isOnlyResult = node.ancestors.find((above) => !above.is('block'))?.is('function');
  return isOnlyResult ? { keys: [], answers: valuesOf(result), form: 'branch' } : undefined;
}

export function guardsIn({ path: file, root, source }: Edit): Guard[] {
  const constants = bindingsIn(source.length > 0 ? root.walk((node) => !node.is('function', 'list', 'import')) : []);
  return source.flatMap((node) => {
    const found =
      node.is('if', 'case', 'pair', 'list', 'call', 'return', 'operation') &&
      guardAt(node, (part) => literals(part, constants));
    if (!found || found.keys.length + found.answers.length === 0) return [];
    const holder = enclosingFunction(node);
    const isEntry = node.is('case', 'pair', 'list');
    const head = ((node.is('if') && branchesOf(node)?.condition) || (isEntry && node.parts[0]) || node).text;
    const joint = isEntry ? /^[([]/.test(head) : /&&|\band\b|== ?\w*[([]|Equal|stringify|join/.test(head);
    const table = isEntry
      ? node.parent
      : found.form === 'entry'
        ? holder
        : found.keys.length > 2 && !joint
          ? node
          : undefined;
    const owner = holder ? nameOf(holder) : '';
    return { ...found, file, line: node.line, text: excerpt(node.text, 110), head, owner, joint, table: table?.start };
  });
}
