import type { Node } from './tree.ts';

/** Text that is the same however it is wrapped or quoted. */
export const squeeze = (text: string) =>
  text
    .replace(/\s+/g, '')
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])|;/g, '');

export const wordsIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];

/** An expression without its brackets, `await` and the like. */
export function bare(node: Node): Node {
  const [only, second] = node.is('wrapper') ? node.parts : [];
  return only && !second ? bare(only) : node;
}

export function valueOf(node: Node): string | undefined {
  if (node.is('keyword')) return node.text.toLowerCase();
  if (node.is('number')) {
    const sign = /unary|negative/.test(node.parent?.kind ?? '') && node.parent?.text.startsWith('-') ? -1 : 1;
    return String(sign * Number(node.text.replace(/_|(?<!^0x.*)([iuf](\d+|size)?|[nLlDdF])$/g, '')));
  }
  if (node.kind === 'regex') return node.text.replace(/^\/\^?|\$?\/\w*$|\\(?=\W)/g, '');
  if (!node.is('string')) return undefined;
  if (node.text.includes('{') && node.children.some(({ kind }) => /interpolation|substitution/.test(kind))) {
    return undefined;
  }
  return node.text.replace(/^\w*(#*)("""|'''|["'`])(.*)\2\1$/s, '$3').replace(/\\(?=["'])/g, '');
}

/** Every literal in a piece of code. */
export const valuesIn = (node: Node): string[] => node.walk().flatMap((part) => valueOf(part) ?? []);

export function argumentsOf(call: Node): Node[] {
  const list = call.parts.at(-1);
  return !list ? [] : /argument/.test(list.kind) ? list.parts : [list];
}

/** What stands before a call's brackets, such as `assert.equal`. */
export const calleeOf = (call: Node): string =>
  call.source.text.slice(call.start, call.parts.at(-1)?.start).replace(/\s+/g, '');

export const calledName = (call: Node): string =>
  /([\w$]+)(?:!|\?\.|(?:::)?<.*>)?$/.exec(calleeOf(call).slice(-120))?.[1] ?? '';

export const calledNames = (node: Node): string[] => [...new Set(node.all('call').map(calledName))].filter(Boolean);

/** The sides of a comparison or another binary operation. */
export function operationOf(node: Node): { operator: string; left: Node; right: Node } | undefined {
  const [left, right] = node.is('operation') ? node.parts : [];
  return left && right && { operator: node.source.text.slice(left.end, right.start).trim(), left, right };
}

/** What `!` or `not` stands before. */
export function negated(node: Node): Node | undefined {
  const isNot = node.kind === 'not_operator' || (node.kind === 'unary_expression' && node.text.startsWith('!'));
  return isNot ? node.parts[0] : undefined;
}

const OPPOSITES = [
  ['==', '!='],
  ['is_ok', 'is_err'],
  ['is_some', 'is_none'],
  ['isNone', 'isnotNone'],
] as const;

function areOpposites(left: Node, right: Node): boolean {
  const [a = '', b = ''] = [left, right].map((side) => squeeze(bare(side).text));
  const denies = (yes: string, no: string) =>
    no === `!${yes}` || no === `not${yes}` || OPPOSITES.some(([word, opposite]) => yes.replace(word, opposite) === no);
  return a !== b && (denies(a, b) || denies(b, a));
}

/** Whether a condition holds, where the text alone tells. */
export function truthOf(given: Node): boolean | undefined {
  const node = bare(given);
  const [value, inner, operation] = [valueOf(node), negated(node), operationOf(node)];
  if (value !== undefined) return !/^(false|0|null|none|nil|undefined|)$/.test(value);
  if (inner) return truthOf(inner) === undefined ? undefined : !truthOf(inner);
  if (!operation) return undefined;
  const { operator, left, right } = operation;
  const sides = [truthOf(left), truthOf(right)];
  if (/^(\|\||or)$/.test(operator) && areOpposites(left, right)) return true;
  if (/^(\|\||or)$/.test(operator)) return sides.includes(true) || (sides.includes(undefined) ? undefined : false);
  if (/^(&&|and)$/.test(operator)) return sides.includes(false) ? false : sides.includes(undefined) ? undefined : true;
  const isCount = /^len\(.*\)$|\.(length|len\(\)|size(\(\))?)$/.test(left.text);
  if (isCount && right.text === '0' && /^(>=|<)$/.test(operator)) return operator === '>=';
  const fixed = [left, right].every((side) => valueOf(side) !== undefined);
  const same = squeeze(left.text) === squeeze(right.text);
  if (!fixed && !(same && left.is('name'))) return undefined;
  return /^(===?|is)$/.test(operator) ? same : /^!==?$/.test(operator) ? !same : undefined;
}

export function branchesOf(node: Node): { condition: Node; taken: Node; otherwise?: Node } | undefined {
  const [first, second, third] = node.parts;
  const [condition, taken, otherwise] =
    node.kind === 'conditional_expression'
      ? [second, first, third]
      : [node.field('condition'), node.field('consequence'), node.field('alternative')];
  return condition && taken && { condition, taken, otherwise };
}

/** The statements of a block, without comments and docstrings. Anything else is its own only statement. */
export function statementsOf(node: Node | undefined): Node[] {
  if (!node?.is('block')) return node ? [node] : [];
  const statements = node.parts.flatMap((part) => (part.kind === 'statement_list' ? part.parts : part));
  const isDocstring = (statement: Node) => statement.language === 'python' && bare(statement).is('string');
  return statements.filter((statement) => statement.kind !== 'empty_statement' && !isDocstring(statement));
}

/** The name and the value of a declaration or an assignment. */
export function bindingOf(node: Node): { target: Node; value: Node } | undefined {
  if (!node.is('declaration', 'assignment')) return undefined;
  const [target, value] = [node.field('name', 'left', 'pattern'), node.field('value', 'right')];
  return target && value && { target, value: bare(value) };
}

/** The values of the names that these nodes bind just once. */
export function bindingsIn(nodes: Node[]): Map<string, Node> {
  const values = new Map<string, Node>();
  const rebound = new Set<string>();
  for (const { target, value } of nodes.flatMap((node) => bindingOf(node) ?? [])) {
    for (const name of target.text.split(/\s*,\s*/)) {
      if (values.has(name)) rebound.add(name);
      values.set(name, value);
    }
  }
  for (const name of rebound) values.delete(name);
  return values;
}

/** A name's value where it is known, and any other expression as it is. */
export function resolved(node: Node, bindings: Map<string, Node>): Node {
  const expression = bare(node);
  const value = (expression.is('name') && bindings.get(expression.text)) || expression;
  return (value.is('name') && bindings.get(value.text)) || value;
}

/** All the nodes of an expression, with the value of each known name in its place. */
export function expanded(node: Node, bindings: Map<string, Node>, depth = 3): Node[] {
  return node.walk().flatMap((part) => {
    const value = depth > 0 && part.is('name') ? bindings.get(part.text) : undefined;
    return value && !value.contains(part) ? expanded(value, bindings, depth - 1) : part;
  });
}
