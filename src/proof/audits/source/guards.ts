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
import type { SourceEdit } from './edit.ts';

/** New source that picks out particular values: a branch, a case, an entry of a table, or a list of results. */
export interface Guard {
  file: string;
  line: number;
  text: string;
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
  /^(equals\w*|Equal\w*|eq|includes|has|[cC]ontains|(starts|ends)_?[wW]ith|Has(Pre|Suf)fix|test|matches|DeepEqual|isDeepStrictEqual)$/;
const WRAPPING = /^(Ok|Some|Err|from|to_string|to_owned|into|of|asList|resolve|valueOf|[A-Z]\w*)$/;

const isComputed = (part: Node) =>
  part.is('operation', 'function') ||
  /subscript|index_expression|interpolation|substitution/.test(part.kind) ||
  (part.is('call') && !WRAPPING.test(calledName(part)));

/** The literals of a value that is written out in full, and none for one that is computed. */
const written = (node: Node) => (node.end - node.start > 400 || node.walk().some(isComputed) ? [] : valuesIn(node));

function readGuard(
  node: Node,
  literals: (value?: Node) => string[],
): Pick<Guard, 'keys' | 'answers' | 'joint' | 'form'> | undefined {
  const keysOf = (condition: Node) =>
    condition.walk().flatMap((part) => {
      const { operator = '', left, right } = operationOf(part) ?? {};
      if (/^([=!]==?|is|(not )?in)$/.test(operator)) return [left, right].flatMap(literals);
      const receiver = part.language === 'java' ? part.parts[0] : part.parts[0]?.parts[0];
      return part.is('call') && MATCHING.test(calledName(part))
        ? [...argumentsOf(part), receiver].flatMap(literals)
        : [];
    });
  function outcomeOf(statements: Node[]): string[] {
    const last = statements.findLast(({ text }) => !/^break\b/.test(text));
    if (!last || statements.length > 3 || bare(last).is('throw')) return [];
    return literals(
      bare(last).is('assignment')
        ? bare(last).parts.at(-1)
        : (returnedBy(last) ?? (last.parent?.kind === 'switch_rule' ? bare(last) : undefined)),
    );
  }
  const isJoint = ({ text }: Node) => /&&|\band\b|== ?\w*[([]|Equal|stringify|join/.test(text);

  const { condition, taken, otherwise } = (node.is('if') && branchesOf(node)) || {};
  if (condition) {
    const outcome = /!=/.test(condition.text) && !/[^!]==/.test(condition.text) ? otherwise : taken;
    const answers = outcomeOf(statementsOf(outcome?.kind === 'else_clause' ? outcome.parts[0] : outcome));
    return { keys: keysOf(condition), answers, joint: isJoint(condition), form: 'branch' };
  }
  const isPut = node.is('call') && /^(put|set|insert|entry)$/.test(calledName(node));
  const [first, ...rest] = isPut ? argumentsOf(node) : node.parts;
  const isRow =
    rest.length === 1 && (isPut || (node.is('list') && node.parent?.is('list', 'wrapper') && !first?.is('pair')));
  if (first && (node.is('case', 'pair') || isRow)) {
    const keys =
      first.kind === 'property_identifier' ? [first.text] : first.is('name') ? literals(first) : valuesIn(first);
    const answers = node.is('case') ? outcomeOf(rest.flatMap(statementsOf)) : rest.flatMap(literals);
    return { keys, answers, joint: /^[([]/.test(first.text), form: node.is('case') ? 'branch' : 'entry' };
  }
  const isResult = node.is('return') && node.ancestors.find((above) => !above.is('block'))?.is('function');
  const result = isResult ? returnedBy(node) : undefined;
  if (result && !result.is('if')) return { keys: [], answers: literals(result), joint: false, form: 'branch' };
  const isSequence =
    node.is('list') && node.parts.length > 1 && node.parts.every((part) => valueOf(bare(part)) !== undefined);
  return isSequence ? { keys: [], answers: valuesIn(node), joint: false, form: 'list' } : undefined;
}

export function guardsIn({ path, root, fresh }: SourceEdit): Guard[] {
  const constants = bindingsIn(root.walk((node) => !node.is('function', 'list', 'import')));
  const literals = (value?: Node) => (value ? written(resolved(value, constants)) : []);
  return fresh.flatMap((node) => {
    const found = node.is('if', 'case', 'pair', 'list', 'call', 'return') ? readGuard(node, literals) : undefined;
    if (
      !found ||
      found.keys.length + found.answers.length === 0 ||
      (found.form === 'entry' && found.answers.length === 0)
    )
      return [];
    const holder = enclosingFunction(node);
    const table = node.is('case', 'pair', 'list')
      ? node.parent?.start
      : node.is('call')
        ? holder?.start
        : found.keys.length > 2 && !found.joint
          ? node.start
          : undefined;
    return {
      ...found,
      file: path,
      line: node.line,
      text: excerpt(node.text, 110),
      owner: holder ? nameOf(holder) : '',
      table,
    };
  });
}
