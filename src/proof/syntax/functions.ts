import { bare, bindingOf, statementsOf } from './expressions.ts';
import type { Node } from './tree.ts';

/** A function's own name, or that of the variable or property that holds it. */
export function nameOf(node: Node): string {
  const own = node.field('name')?.text;
  const { parent } = node;
  if (own || !parent || !node.is('function')) return own ?? '';
  const holder =
    parent.is('pair') || /field_definition/.test(parent.kind) ? parent.parts[0] : bindingOf(parent)?.target;
  return /[\w$]+$/.exec(holder?.text ?? '')?.[0] ?? '';
}

export const isConstructor = (node: Node) => /^(constructor|__init__)$/.test(nameOf(node));

export function parametersOf(node: Node): string[] {
  const list = node.field('parameters', 'parameter');
  const parameters = !list ? [] : list.is('name') ? [list] : list.parts;
  const names = parameters.flatMap((parameter) => {
    if (node.language === 'go') return parameter.parts.filter((part) => part.is('name'));
    const declared = parameter.field('name', 'pattern', 'left') ?? parameter;
    return node.language === 'python' ? declared.all('name').slice(0, 1) : declared.all('name');
  });
  return names.map(({ text }) => text).filter((name) => !/^(self|cls|this)$/.test(name));
}

export const bodyOf = (node: Node): Node[] => statementsOf(node.field('body'));

/** What a function holds, without the functions inside it. */
export const ownNodes = (node: Node): Node[] => node.walk((inner) => !inner.is('function'));

/** What a statement hands back: the value of a `return`, or an expression that stands last in its place. */
export function returnedBy(statement: Node): Node | undefined {
  const inner = bare(statement);
  if (inner.is('return')) return inner.parts[0] && bare(inner.parts[0]);
  return /statement$|declaration$/.test(statement.kind) ? undefined : inner;
}

export const enclosingFunction = (node: Node): Node | undefined =>
  node.ancestors.find((ancestor) => ancestor.is('function') && nameOf(ancestor) !== '');

/** The attributes and comments that stand before a Rust item, nearest first. */
export function leadOf(item: Node): Node[] {
  const siblings = item.parent?.children ?? [];
  const lead: Node[] = [];
  for (let index = siblings.indexOf(item) - 1; index >= 0; index--) {
    const sibling = siblings[index];
    if (!sibling || (sibling.kind !== 'attribute_item' && !sibling.is('comment'))) break;
    lead.push(sibling);
  }
  return lead;
}

export const attributesOf = (item: Node): Node[] => leadOf(item).filter(({ kind }) => kind === 'attribute_item');
