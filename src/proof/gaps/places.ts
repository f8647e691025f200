import { bare } from '../syntax/expressions.ts';
import { bodyOf } from '../syntax/functions.ts';
import type { Node } from '../syntax/tree.ts';
import type { Wrap } from './types.ts';
import { isFunction } from './unimportant.ts';

// Where a probe can go, in each language.

const NOT_EXECUTED =
  /^(statement_list|comment|\w*_comment|empty_statement|\w+_item|use_declaration|(function|class|interface|enum|type|type_alias|record)_declaration|\w+_definition|(global|nonlocal)_statement|explicit_constructor_invocation|label|switch_label)$/;
const HOLDS_STATEMENTS = /^(switch_(case|default|block_statement_group)|(expression|default|type|communication)_case)$/;

const isBraceless = (node: Node) =>
  /^(js|java)$/.test(node.language) &&
  /_statement$/.test(node.kind) &&
  node.kind !== 'if_statement' &&
  /^(else_clause|(if|for|for_in|enhanced_for|while|do)_statement)$/.test(node.parent?.kind ?? '') &&
  node.parent?.field('initializer', 'init') !== node &&
  node.parent?.field('condition') !== node;

const isArm = (node: Node) =>
  node.parent?.kind === 'match_arm' && node.parent.field('value') === node && !node.is('block');

/** Whether a Java `case x ->` belongs to a switch that is used as a value. */
export const yieldsValue = (rule: Node) => !/^(block|constructor_body)$/.test(rule.parent?.parent?.parent?.kind ?? '');

const isRuleBody = (node: Node) => node.parent?.kind === 'switch_rule' && /_statement$/.test(node.kind);

export const isArrowResult = (node: Node) =>
  node.parent?.kind === 'arrow_function' && !node.is('block') && node.parent.field('body') === node;

function standsInBlock(node: Node): boolean {
  const { parent } = node;
  if (!parent || NOT_EXECUTED.test(node.kind) || node.kind === 'case_clause') return false;
  if (node.language === 'python' && bare(node).is('string')) return false;
  if (HOLDS_STATEMENTS.test(parent.kind))
    return /(statement|declaration|^block|_block)$/.test(node.kind) && parent.field('communication') !== node;
  return parent.is('block') || parent.kind === 'constructor_body';
}

/** A statement of a function, or an expression that stands in the place of one. */
export const isStatement = (node: Node): boolean =>
  (standsInBlock(node) || isBraceless(node) || isArm(node) || isRuleBody(node) || isArrowResult(node)) &&
  node.ancestors.some(isFunction);

/** The statement that must run for a node to count. For a parameter, that is its function's first. */
export function statementFor(node: Node): Node | undefined {
  const holder = [node, ...node.ancestors].find((above) => isStatement(above) || (above !== node && isFunction(above)));
  return holder && !isStatement(holder) ? (bodyOf(holder).find(isStatement) ?? statementFor(holder)) : holder;
}

/** What stands before a node on its line. */
export const lineBefore = ({ start, source: { text } }: Node) => text.slice(text.lastIndexOf('\n', start) + 1, start);

export function probeBefore(statement: Node): Wrap {
  const { start, end, language } = statement;
  const record = language === 'java' ? 'if (HIT) {} ' : language === 'rust' ? 'let _ = HIT; ' : 'HIT; ';
  if (isArrowResult(statement)) return { start, end, open: '(HIT, ', close: ')' };
  if (isRuleBody(statement) && statement.parent) {
    const gives = yieldsValue(statement.parent) && !statement.is('throw');
    return { start, end, open: `{ ${record}${gives ? 'yield ' : ''}`, close: ' }' };
  }
  if (isBraceless(statement) || isArm(statement)) return { start, end, open: `{ ${record}`, close: ' }' };
  const indent = lineBefore(statement);
  return { start, end, open: language === 'python' && !indent.trim() ? `HIT\n${indent}` : record, close: '' };
}

/** Where a line can go before a file's code: after its first comments, its docstring and Python's future imports. */
export const topOf = (root: Node): number =>
  root.parts.find(
    (node) =>
      !/^(hash_bang_line|future_import_statement)$/.test(node.kind) &&
      !(node.language === 'python' && bare(node).is('string')),
  )?.start ?? root.source.text.length;
