import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import type { Change } from '../../change/change.ts';
import { readFiles } from '../../change/trees.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { isConstructor, nameOf } from '../../syntax/functions.ts';
import { languageOf } from '../../syntax/languages.ts';
import { stemOf } from './library.ts';
import type { Node } from '../../syntax/tree.ts';
import { MOST_FILES, projectTextHolding, sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';

const IMPORTS = /^\s*(import \{[^}]*\}.*|import .*|from \S+ import\b.*|(const|let) .* = require\(.*)/gm;
const FEWEST_FILES = 3;

/** Whether all of the base's source files but one are imported by another, as in a program with one way in. */
async function hasOneEntry(repo: Repo, { base }: Change): Promise<boolean> {
  const paths = [...base.entries.keys()].filter(
    (path) => languageOf(path) && !isTestPath(path) && stemOf(path) !== '__init__',
  );
  if (paths.length < FEWEST_FILES || paths.length > MOST_FILES) return false;
  const imports = [...(await readFiles(repo, base, paths)).values()].join('\n').match(IMPORTS)?.join('\n') ?? '';
  const named = new Set(imports.split(/[^\w-]+/));
  return paths.filter((path) => !named.has(stemOf(path))).length <= 1;
}

/**
 * The share of a file's older functions that the project itself calls. Those that it does not call are there for
 * others. A new file counts as wholly called in a project with one way in.
 */
export async function calledShare(repo: Repo, change: Change, path: string): Promise<number> {
  const before = change.files.find((file) => file.path === path)?.before ?? '';
  const functions = parse(path, before)
    .all('function')
    .filter((node) => !isConstructor(node) && !node.ancestors.some((above) => above.is('function')));
  const offered = functions.filter((node) => /^[a-z]/i.test(nameOf(node)));
  const names = offered.map(nameOf);
  if (names.length === 0) return Number(await hasOneEntry(repo, change));
  const text = await projectTextHolding(repo, { ...change, head: change.base }, names);
  const words = wordsIn(text.replace(IMPORTS, '').replace(/^module\.exports\b[^}]*/gm, ''));
  const times = (name: string, among: string[]) => among.filter((word) => word === name).length;
  const isCalled = (node: Node) =>
    times(nameOf(node), words) > times(nameOf(node), wordsIn(node.field('body')?.text ?? '')) + 1;
  return offered.filter(isCalled).length / offered.length;
}

/** Whether the project looks this file's functions up by a name that it works out, as in `handlers[job.type]`. */
export async function isPickedAtRunTime(repo: Repo, change: Change, file: string, name: string): Promise<boolean> {
  const stem = stemOf(file);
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
