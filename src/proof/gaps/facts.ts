import { calledName, operationOf, valueOf } from '../syntax/expressions.ts';
import type { Node } from '../syntax/tree.ts';

// The facts of code are what is left without its layout, its local names and its choice of syntax: its decisions,
// calls, fields and constants.

const MEMBER = /^(member_expression|attribute|selector_expression|field_expression|field_access)$/;
/** Turning a condition round changes its operators, and not what it asks. */
const SAME_OPERATORS = [/^([=!]==?|is|is not)$/, /^(<|>=)$/, /^(>|<=)$/, /^(not )?in$/, /^(&&|\|\||\?\?|and|or)$/];
const SAYS_NOTHING = /^(-?1|0|)$|\w \w/;

export const callOf = (name: string) => `${name}()`;

/** The fact that a node itself states, if any. */
export function factOf(node: Node): string | undefined {
  const value = valueOf(node);
  if (value !== undefined) return node.is('keyword') || SAYS_NOTHING.test(value) ? undefined : `"${value}"`;
  if (node.is('call')) return callOf(calledName(node));
  if (MEMBER.test(node.kind)) {
    const isCalled = node.parent?.is('call') && node.parent.parts[0] === node;
    return isCalled ? undefined : `.${node.parts.at(-1)?.text}`;
  }
  if (node.is('pair') || node.kind === 'keyword_argument') return `.${node.parts[0]?.text}`;
  if (node.is('throw')) return 'throw';
  if (node.is('if', 'case')) return 'if';
  if (node.is('loop')) return 'loop';
  // `a += b` adds, as `a + b` does.
  const [, step] = (/assignment/.test(node.kind) && /^[^=]* ([-+*/])= /.exec(node.text)) || [];
  const operator = step ?? operationOf(node)?.operator;
  return operator && (SAME_OPERATORS.find((same) => same.test(operator))?.source ?? operator);
}

export const factsOf = (nodes: Node[]): string[] => nodes.flatMap((node) => factOf(node) ?? []);
