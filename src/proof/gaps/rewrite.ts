import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type ChangedFile, removedLines } from '../change/change.ts';
import { squeeze } from '../syntax/expressions.ts';
import { nameOf } from '../syntax/functions.ts';
import { rustTestItems } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { callOf, factOf, factsOf } from './facts.ts';

/** How much of a change says in other words what the code said before. */
export interface Rewrite {
  /** The facts that it only carries over. */
  kept: Set<string>;
  /** Whether it adds to the tests, and so claims some new behaviour. */
  isTested: boolean;
  /** Whether it adds no test, and mostly replaces code: it restructures, tidies or speeds up. */
  isWhole: boolean;
}

/** Replacing this few lines is how a fix looks. */
const MOST_LINES_OF_FIX = 2;

/** The nodes that start on the `changed` lines. A line that the `other` side has in another layout did not change. */
function nodesOn(changed: Map<number, string>, other: Map<number, string>, path: string, text = ''): Node[] {
  const same = new Set([...other.values()].map(squeeze));
  const lines = new Map([...changed].filter(([, line]) => !same.has(squeeze(line))));
  const numbers = [...lines.keys()];
  if (numbers.length === 0) return [];
  const root = parse(path, text);
  const tests = new Set(path.endsWith('.rs') ? rustTestItems(root).flat() : []);
  const isRead = (node: Node) =>
    !tests.has(node) && !node.is('import') && numbers.some((number) => node.line <= number && number <= node.endLine);
  return root.walk(isRead).filter((node) => lines.has(node.line));
}

/** What `items` has more of than `others`. */
export function surplus(items: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return items.filter((item) => (left.set(item, (left.get(item) ?? 0) - 1).get(item) ?? 0) < 0);
}

/** The values, calls and assertions of a file's tests. Benchmarks, imports and types claim nothing about behaviour. */
function testTokens(path: string, text = ''): string[] {
  const inSource = path.endsWith('.rs') ? /#\[cfg\(test\)\][^]*/.exec(text)?.[0] : undefined;
  const tests = isTestPath(path) && !/bench/i.test(path) ? text : (inSource ?? '');
  const claims = tests.replace(/^func Benchmark[^]*?^\}|^(import|from|use) .*|.*\brequire\(.*/gm, '');
  return claims.replaceAll("'", '"').match(/"[^"\n]*"|\b(\d+|[tT]rue|[fF]alse|assert)\b|\w\(/g) ?? [];
}

/** Whether the tests grow, or expect other values. */
function addsToTests(files: ChangedFile[]): boolean {
  const had = files.flatMap(({ path, before }) => testTokens(path, before));
  const has = files.flatMap(({ path, after }) => testTokens(path, after));
  return has.length === had.length ? surplus(has, had).some((token) => !token.endsWith('(')) : has.length > had.length;
}

/** Compares the facts that a change removes from its `source` with those that it adds. Features and fixes remove few. */
export function rewriteOf(source: ChangedFile[], all = source): Rewrite {
  const isTested = addsToTests(all);
  const before = source.flatMap((file) => nodesOn(removedLines(file), addedLines(file), file.path, file.before));
  const after = source.flatMap((file) => nodesOn(addedLines(file), removedLines(file), file.path, file.after));
  const [replaced = 0, written = 0] = [before, after].map(
    (nodes) => new Set(nodes.filter(factOf).map(({ line, source: { text } }) => `${text.length} ${line}`)).size,
  );
  if (Math.max(replaced, written) <= MOST_LINES_OF_FIX) return { kept: new Set(), isTested, isWhole: false };

  const [had = [], has = []] = [before, after].map((nodes) =>
    nodes.flatMap((node) => (node.is('function') ? callOf(nameOf(node)) : [])),
  );
  const helpers = [...surplus(had, has), ...surplus(has, had)];
  const [removed = [], added = []] = [before, after].map((nodes) =>
    factsOf(nodes).filter((fact) => !helpers.includes(fact)),
  );
  const [gained, lost] = [surplus(added, removed), surplus(removed, added)];
  // Other words for the same thing are often more words.
  const isWhole = !isTested && replaced > MOST_LINES_OF_FIX && gained.length <= lost.length * 3 + removed.length / 5;
  // To call a function that was only extracted, inlined or renamed is nothing new.
  const kept = isWhole ? [...removed, ...helpers] : removed.filter((fact) => !gained.includes(fact));
  return { kept: new Set(kept), isTested, isWhole };
}
