import { basename } from 'node:path';
import type { Repo } from '../../../lib/repo.ts';
import type { Change } from '../../change/change.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';
import { isConstructor } from './writes.ts';

const IMPORTS_OR_EXPORTS = /^\s*(import\b|from \S+ import\b|(const|let) .* = require\(|module\.exports\b).*/gm;

/**
 * Whether the project itself calls most of the older methods of a class, or most of the older functions with this first
 * parameter. Where it does not, they are there for others to call. Undefined where there are none.
 */
export async function arePeersCalled(
  repo: Repo,
  change: Change,
  subject?: Node | string,
): Promise<boolean | undefined> {
  if (!subject) return undefined;
  const old = { ...change, head: change.base };
  const isClass = typeof subject !== 'string';
  const texts = await sourceHolding(repo, old, [isClass ? `class ${nameOf(subject)}` : `(${subject}`]);
  const isPeer = (node: Node) => {
    const holder = node.ancestors.find((above) => above.is('class', 'function'));
    return isClass ? holder && nameOf(holder) === nameOf(subject) : !holder && parametersOf(node)[0] === subject;
  };
  const functions = [...texts].flatMap(([path, text]) => parse(path, text).all('function'));
  const names = functions
    .filter((node) => isPeer(node) && !isConstructor(node))
    .map(nameOf)
    .filter((name) => /^[a-z]/i.test(name));
  if (names.length === 0) return undefined;
  const words = wordsIn((await projectTextHolding(repo, old, names)).replace(IMPORTS_OR_EXPORTS, ''));
  return names.filter((name) => words.indexOf(name) < words.lastIndexOf(name)).length > names.length / 2;
}

/** Whether the project looks this file's functions up by a name that it works out, as in `handlers[job.type]`. */
export async function isPickedAtRunTime(repo: Repo, change: Change, file: string, name: string): Promise<boolean> {
  const stem = basename(file).replace(/\.\w+$/, '');
  const texts = await sourceHolding(repo, change, [stem, name]);
  const word = stem.replace(/\W/g, '.');
  const whole = new RegExp(
    `(?:\\* as|const) (\\w+) (?:from|= require\\() ?["'][^"']*\\b${word}\\b|import (?:.*, )?(${word})\\b`,
  );
  return [...texts].some(([path, text]) => {
    const [, given, own = given] = whole.exec(text) ?? [];
    const holders = path === file ? 'self|this|globals\\(\\)' : own;
    return (
      holders &&
      new RegExp(`\\b(${holders})\\[[^"'\\d]|(getattr|entries|values|getmembers)\\((${holders})\\b[,)]`).test(text)
    );
  });
}
