import { argumentsOf, bindingOf, calledName, calleeOf, valueOf, wordsIn } from '../../syntax/expressions.ts';

import type { Node } from '../../syntax/tree.ts';
import { objectOf } from '../mutants/variant.ts';

/** A change that code makes to data which outlives its function. */
export interface Write {
  node: Node;
  /** The field, the collection or the table. */
  target: string;
  /** `+` adds, `-` takes away, and `=` sets. Where a constant is set, it follows the `=`. */
  how: string;
}

const ADDS = /^(push|append|add|set|extend|insert|unshift|setdefault)$/;
const REMOVES = /^(delete|remove|pop|splice|shift|discard)$/;
const SQL_WRITE = /\b(?:(insert(?: or \w+)? into)|(delete from)|update(?= \w+ set\b)) (\w+)/i;

/** The name in `order.total` and `order["total"]`, or else that of the collection in `orders[id]`. */
export function memberOf(node: Node): { object: Node; name: string; isKey: boolean } | undefined {
  const [object, part] = node.parts.filter(({ kind }) => kind !== 'optional_chain');
  if (
    !object ||
    !part ||
    !/^(member_expression|attribute|selector_expression|subscript(_expression)?)$/.test(node.kind)
  )
    return undefined;
  const name = node.kind.startsWith('subscript') ? part.is('string') && valueOf(part) : part.text;
  return { object, name: name || (wordsIn(object.text).at(-1) ?? ''), isKey: Boolean(name) };
}

function writesAt(node: Node): Write[] {
  const sets = (target: string, value?: Node): Write => ({ node, target, how: `=${(value && valueOf(value)) ?? ''}` });
  const [, inserts, deletes, table] = (node.is('string') && SQL_WRITE.exec(node.text)) || [];
  if (table) return [{ node, target: table, how: inserts ? '+' : deletes ? '-' : '=' }];
  if (node.is('call') && calleeOf(node) === 'Object.assign')
    return (argumentsOf(node)[1]?.all('pair') ?? []).map(({ parts: [key, value] }) => sets(key?.text ?? '', value));
  if (node.is('call')) {
    const [name, target] = [calledName(node), objectOf(node)];
    const how = ADDS.test(name) ? '+' : REMOVES.test(name) && '-';
    return target && how ? [{ node, target, how }] : [];
  }
  const isDeletion = /^(delete|del) /.test(node.text) && /^(unary_expression|delete_statement)$/.test(node.kind);
  const left = isDeletion || /assignment/.test(node.kind) ? (node.field('left') ?? node.parts[0]) : undefined;
  const member = left && memberOf(left);
  if (!left || !member) return [];
  const sign = isDeletion ? '-' : /^\s*([-+])=/.exec(node.source.text.slice(left.end, node.end))?.[1];
  const how = sign ?? (member.isKey ? undefined : '+');
  return [how ? { node, target: member.name, how } : sets(member.name, bindingOf(node)?.value)];
}

/** What a function changes, but for the objects and lists that it makes itself. */
export function writesIn(owner: Node): Write[] {
  const nodes = owner.walk();
  const made = nodes.flatMap((node) => {
    const { target, value } = bindingOf(node) ?? {};
    const isMade = value && (value.is('list') || /^(new |[A-Z]\w*\(|(set|dict|list|defaultdict)\()/.test(value.text));
    return target?.is('name') && isMade ? target.text : [];
  });
  const rootOf = ({ text }: Node) => wordsIn(text.replace(/^(Object\.assign\(|delete |del )/, ''))[0] ?? '';
  return nodes.flatMap(writesAt).filter(({ node }) => !made.includes(rootOf(node)));
}
