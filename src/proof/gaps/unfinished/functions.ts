import type { Repo } from '../../../lib/repo.ts';
import type { Change } from '../../change/change.ts';
import { calledName, wordsIn } from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';

export const isConstructor = (node: Node) => /^(constructor|__init__)$/.test(nameOf(node));

/** The name that callers use: the function's own, or a constructor's class's. */
export const calleeFor = (node: Node) =>
  nameOf((isConstructor(node) && node.ancestors.find((above) => above.is('class'))) || node);

export const callsIn = (node: Node) => node.walk().filter((part) => part.is('call') || part.kind === 'new_expression');

/** The name in `save(x)`, `store.save(x)` and `new Store(x)`. */
export const calledBy = (call: Node) =>
  call.is('call') ? calledName(call) : (wordsIn(call.field('constructor')?.text ?? '').at(-1) ?? '');

/** The named functions of all source files that hold any of these strings. */
export async function functionsNear(repo: Repo, change: Change, needles: string[]) {
  const texts = await sourceHolding(repo, change, needles);
  return [...texts].flatMap(([path, text]) =>
    parse(path, text)
      .all('function')
      .filter(nameOf)
      .map((node) => ({ path, node })),
  );
}

/** The function that calls of this name reach, where the project has just one. */
export function definitionOf(name: string, functions: { node: Node }[]): Node | undefined {
  const [only, second] = functions.filter(({ node }) => calleeFor(node) === name);
  return second ? undefined : only?.node;
}
