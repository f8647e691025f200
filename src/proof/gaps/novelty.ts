import { groupBy } from '../../lib/group-by.ts';
import { addedLines, type ChangedFile, removedLines } from '../change/change.ts';
import { bindingsIn, branchesOf, squeeze, valueOf, wordsIn } from '../syntax/expressions.ts';
import { enclosingFunction, nameOf } from '../syntax/functions.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { factsOf } from './facts.ts';
import { type Rewrite, surplus } from './rewrite.ts';
import { isFunction } from './unimportant.ts';

// What was only moved, wrapped, renamed or put in other words is not this change's to test.

const EQUALITY = /(?<![\w.)\]])((?:[\w."']|\(\))+) ([=!]==?) ((?:[\w."']|\(\))+)(?![\w.([])/g;
/** Shorter code is found in another file by chance. */
const SHORTEST_MOVED = 15;
/** Short code moved if what stands around it did, this many levels up. */
const NEAR = 2;

/** Code without its layout, its types, its sentences, its counters and the names that `known` lacks. */
const gistOf = (code: string, known: Set<string>) =>
  squeeze(
    code
      .replace(/^(\s*[\w.]+): [\w.[\], |]+ = /gm, '$1 = ')
      .replaceAll('interface{}', 'any')
      .replace(/(["'`])(?:\\.|(?!\1).)*\1/g, (text) => (/\w \w/.test(text) ? '""' : text))
      .replace(/\b(this|self)\._?/g, '')
      .replace(EQUALITY, (_, a: string, operator: string, b: string) => [a, b].toSorted().join(` ${operator} `))
      .replace(/(?<![\w."'`])[a-z_]\w*(?![\w(])/g, (name) => (known.has(name) && !/^[ijk]$/.test(name) ? name : '_')),
  );

/** `n > 50` does not hold `n > 5`. */
const holdsCode = (whole: string, part: string) =>
  /\d$/.test(part) ? whole.split(part).some((rest, index) => index > 0 && !/^\.?\d/.test(rest)) : whole.includes(part);

/** Tells what the function around a node says that it did not say before. Undefined for a new function. */
function gainsIn({ path, before = '', after = '' }: ChangedFile) {
  // One that is still there as it was is only a namesake, such as a method of another type.
  const reworked = parse(path, before)
    .all('function')
    .filter((old) => nameOf(old) && !after.includes(old.text));
  const oldFunctions = groupBy(reworked, nameOf);
  const known = new Map<Node, string[] | undefined>();
  return (node: Node): string[] | undefined => {
    const owner = enclosingFunction(node);
    if (!owner || known.has(owner)) return owner && known.get(owner);
    const [gains] = (oldFunctions.get(nameOf(owner)) ?? [])
      .map((old) => surplus(factsOf(owner.walk()), factsOf(old.walk())))
      .toSorted((a, b) => a.length - b.length);
    known.set(owner, gains);
    return gains;
  };
}

/** Tells whether a node on a changed line of `file` says something new. `moved` is all that the change removed. */
export function noveltyOf(file: ChangedFile, root: Node, moved: string, { kept, isWhole }: Rewrite) {
  const added = addedLines(file);
  const removed = [...removedLines(file).values()].join('\n');
  const names = new Set(wordsIn(root.source.text));
  const gist = gistOf(removed, names);
  const [oldNames, removedNames] = [new Set(wordsIn(file.before ?? '')), new Set(wordsIn(removed))];
  const renames = [...removedNames].some((name) => !names.has(name));
  const [before, after] = [squeeze(file.before ?? ''), squeeze(root.source.text)];
  const constants = bindingsIn(root.walk((node) => !isFunction(node)));

  /** A value that only got a name is the same value. */
  const withValues = (code: string) =>
    code.replace(/(?:\b(?:this|self)\.)?([\w$]+)/g, (whole, name: string) => {
      const value = oldNames.has(name) ? undefined : constants.get(name);
      return value && valueOf(value) !== undefined ? value.text : whole;
    });
  const isRepeated = (code: string) =>
    [code, withValues(code)].some((version) => holdsCode(gist, gistOf(version, oldNames)));
  const isMoved = (code = '') => squeeze(code).length >= SHORTEST_MOVED && holdsCode(moved, squeeze(code));
  const lineOf = ({ line, endLine }: Node) => (line === endLine ? added.get(line) : undefined);

  /** The removed lines don't hold all of a statement that was laid out anew in part. */
  function isLaidOutAnew({ line, endLine, text }: Node): boolean {
    const copies = endLine > line ? before.split(squeeze(text)).length : 1;
    return copies > 1 && copies >= after.split(squeeze(text)).length;
  }

  const gainsAround = kept.size > 0 ? gainsIn(file) : undefined;

  /** In a function that was reworked, what is new holds one of its new facts or a new constant, or stands under one. */
  function isBesideGains(node: Node, facts: string[]): boolean {
    const gains = gainsAround?.(node);
    if (!gains || (gains.length > 0 && (facts.length === 0 || facts.some((fact) => !kept.has(fact))))) return false;
    const guards = node.ancestors.flatMap((above) =>
      above.is('if') && added.has(above.line) ? (branchesOf(above)?.condition ?? []) : [],
    );
    const parts = [node, ...guards].flatMap((own) => own.walk());
    return (
      !factsOf(parts).some((fact) => gains.includes(fact)) &&
      !parts.some(({ text }) => constants.has(text) && !oldNames.has(text))
    );
  }

  function isRestated(node: Node): boolean {
    if (kept.size === 0) return false;
    const facts = factsOf(node.walk());
    if (isBesideGains(node, facts)) return true;
    const fresh = facts.filter((fact) => !kept.has(fact));
    if (isWhole) return fresh.length === 0 || fresh.length * 2 < facts.length;
    const usesOthers = node.all('name').some(({ text }) => !removedNames.has(text) && (oldNames.has(text) || !renames));
    return facts.length > 0 && fresh.length === 0 && !usesOthers;
  }

  return (node: Node): boolean =>
    !isRepeated(node.text) &&
    ![node, ...node.ancestors.slice(0, NEAR)].some(({ text }) => isMoved(text)) &&
    !isMoved(lineOf(node)) &&
    !isLaidOutAnew(node) &&
    !isRestated(node);
}

/** Whether a `throw` was only edited. The case in which it is thrown is old. */
export function isOldError(node: Node, added: number[], removed: string): boolean {
  const [start] = (node.is('throw') && /^[\w. ]+\(/.exec(node.text)) || [];
  const guard = node.ancestors.find((above) => !above.is('block'));
  if (!start || !guard || (added.includes(node.line) && !removed.includes(start))) return false;
  return !added.includes(guard.line) || (guard.is('catch') && /\b(catch|except)\b/.test(removed));
}
