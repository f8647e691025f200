import { argumentsOf, calledName, valueOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { receiverOf } from '../mutants/variant.ts';
import { memberOf } from './writes.ts';

/** A function's parameters as they are written, without `self`. */
export function placesOf(owner: Node): Node[] {
  const list = owner.field('parameters', 'parameter');
  return (list?.is('name') ? [list] : (list?.parts ?? [])).filter(({ text }) => !/^(self|cls)$/.test(text));
}

/** The keys that a function reads from the object that one of its parameters stands for. */
export function keysRead(owner: Node, parameter: Node): { name: string; node: Node }[] {
  const [pattern] = parameter.walk().filter(({ kind }) => kind === 'object_pattern');
  if (pattern)
    return pattern.parts.flatMap((node) =>
      node.kind === 'rest_pattern' ? [] : { name: /[\w$]+/.exec(node.text)?.[0] ?? '', node },
    );
  const object = parameter.all('name')[0]?.text;
  return (owner.field('body')?.walk() ?? []).flatMap((node) => {
    const [key] =
      node.is('call') && calledName(node) === 'get' && receiverOf(node)?.text === object ? argumentsOf(node) : [];
    const member = memberOf(node);
    const isRead =
      member?.isKey &&
      member.object.text === object &&
      !(node.parent?.is('call', 'assignment') && node.parent.parts[0] === node);
    const name = key?.is('string') ? valueOf(key) : isRead && member.name;
    return name ? { name, node } : [];
  });
}

/** Whether an argument is an object that is written out, and has no such key. */
export const lacksKey = (given: Node, key: string): boolean =>
  /^(object|dictionary)$/.test(given.kind) &&
  given.parts.every(
    (part) => !/spread|splat/.test(part.kind) && !/^\[/.test(part.text) && /[\w$]+/.exec(part.text)?.[0] !== key,
  );
