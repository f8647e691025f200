import { basename } from 'node:path';
import type { Repo } from '../../../lib/repo.ts';
import type { Change } from '../../change/change.ts';
import { calledName, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { isConstructor, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { wordsOfNames } from '../../syntax/words.ts';
import { objectOf } from '../mutants/variant.ts';
import { sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';

/** A function's name. A handler with none goes by its route, as in `'GET /a': () => …` and `app.get('/a', () => …)`. */
export function titleOf(node: Node): string {
  const { parent } = node;
  const [label] = parent?.is('pair') || parent?.kind === 'arguments' ? parent.parts : [];
  if (nameOf(node) || !node.is('function') || !parent || !label?.is('string')) return nameOf(node);
  const route = valueOf(label) ?? '';
  if (parent.is('pair')) return route;
  return route.startsWith('/') && parent.parent?.is('call') ? `${calledName(parent.parent)} ${route}` : '';
}

/** The name that callers use: the function's own, or a constructor's class's. */
export const calleeFor = (node: Node) =>
  titleOf((isConstructor(node) && node.ancestors.find((above) => above.is('class'))) || node);

export const callsIn = (node: Node) => node.walk().filter((part) => part.is('call') || part.kind === 'new_expression');

/** The name in `save(x)`, `store.save(x)` and `new Store(x)`. */
export const calledBy = (call: Node) =>
  call.is('call') ? calledName(call) : (wordsIn(call.field('constructor')?.text ?? '').at(-1) ?? '');

/** The named functions of these files. */
export const functionsIn = (texts: Map<string, string>) =>
  [...texts].flatMap(([path, text]) =>
    parse(path, text)
      .all('function')
      .filter(titleOf)
      .map((node) => ({ path, node })),
  );

/** The named functions of all source files that hold any of these strings. */
export const functionsNear = async (repo: Repo, change: Change, needles: string[]) =>
  functionsIn(await sourceHolding(repo, change, needles));

/**
 * The project's function that a call reaches, where there is just one. `store.add(x)` reaches the `add` of a module, a
 * class or a maker that is named after a store, and `seen.add(x)` does not.
 */
export function definitionOf(call: Node, functions: { path: string; node: Node }[]): Node | undefined {
  const object = call.is('call') ? wordsOfNames(objectOf(call) ?? '').at(-1) : undefined;
  const [only, second] = functions.filter(({ path, node }) => {
    if (calleeFor(node) !== calledBy(call)) return false;
    const holders = node.ancestors.filter((above) => above.is('class', 'function')).map(nameOf);
    if (!object) return isConstructor(node) || holders.length === 0;
    return /^(this|self)$/.test(object)
      ? node.source.text === call.source.text
      : wordsOfNames(holders.join(' ') || basename(path)).includes(object);
  });
  return second ? undefined : only?.node;
}
