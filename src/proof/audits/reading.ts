import { setImmediate } from 'node:timers/promises';
import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile, isWritten } from '../change/change.ts';
import { isTestConfig } from '../change/config.ts';
import { nameOf } from '../syntax/functions.ts';
import { rustTestItems, testsIn } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { type Guard, guardsIn } from './source/guards.ts';
import { knownWords } from './source/known-words.ts';
import { type ChangedFunction, describeFunction } from './source/stubs.ts';
import { helpersIn, outline, type StudiedTest, study, type Test } from './tests/facts.ts';

/** All that the syntax of a change tells, as plain data: no tree outlives the reading of its file. */
export interface Reading {
  /** The tests in the changed files. */
  before: Test[];
  after: Test[];
  /** Those whose text the other side lacks. A changed test is in both. */
  added: StudiedTest[];
  removed: StudiedTest[];
  functions: ChangedFunction[];
  guards: Guard[];
  /** Whether the base's version of any changed source file holds this word or literal. */
  existed: (text: string) => boolean;
}

/** A changed file, as the rules on code see it. */
export interface Edit extends Pick<Reading, 'existed'> {
  path: string;
  root: Node;
  before: string;
  /** The nodes that start on a new line, outside test code and in it. */
  source: Node[];
  tests: Node[];
  /** The named functions of the source that hold a new line. */
  functions: Node[];
  isTracked: (path: string) => boolean;
}

const isForTests = (path: string) => isTestPath(path) || isTestConfig(path);
const shapesOf = (tests: Test[]) => new Set(tests.map(({ shape }) => shape));

function readTests(reading: Reading, { path, before }: ChangedFile, root: Node | undefined): void {
  const trees = [before ? parse(path, before) : undefined, root];
  const [old = [], now = []] = trees.map((tree) =>
    (tree ? testsIn(tree) : []).map((own) => ({ own, test: outline(path, own) })),
  );
  function differing(tests: typeof old, others: typeof old, tree?: Node): StudiedTest[] {
    const shapes = shapesOf(others.map(({ test }) => test));
    const unmatched = tests.filter(({ test }) => !shapes.has(test.shape));
    const helpers = tree && unmatched.length > 0 ? helpersIn(tree) : new Set<string>();
    return unmatched.map(({ own }) => study(path, own, helpers));
  }
  reading.before.push(...old.map(({ test }) => test));
  reading.after.push(...now.map(({ test }) => test));
  reading.removed.push(...differing(old, now, trees[0]));
  reading.added.push(...differing(now, old, root));
}

function newCodeIn(file: ChangedFile, root: Node, testItems: Node[]): Pick<Edit, 'source' | 'tests' | 'functions'> {
  const added = addedLines(file);
  const addedUpTo = [0];
  for (let line = 1; line <= root.endLine; line++) addedUpTo.push((addedUpTo.at(-1) ?? 0) + Number(added.has(line)));
  const isTouched = ({ line, endLine }: Node) => (addedUpTo[endLine] ?? 0) > (addedUpTo[line - 1] ?? 0);
  const isTestCode = (node: Node) => testItems.some((item) => item.contains(node));
  const touched = root.walk(isTouched).filter(isTouched);
  const fresh = touched.filter(({ line }) => added.has(line));
  return {
    source: fresh.filter((node) => !isTestCode(node)),
    tests: fresh.filter(isTestCode),
    functions: touched.filter((node) => !isTestCode(node) && node.is('function') && nameOf(node) !== ''),
  };
}

/** Parses each changed file once, and shows it to `judge` while its tree is alive. */
export async function readSyntax(change: Change, judge: (edit: Edit) => unknown): Promise<Reading> {
  const files = change.files.filter(isWritten);
  const existed = knownWords(files.flatMap(({ path, before }) => (isForTests(path) ? [] : (before ?? []))));
  const reading: Reading = { before: [], after: [], added: [], removed: [], functions: [], guards: [], existed };
  const deleted = new Set(files.filter(({ after }) => after === undefined).map(({ before }) => before));
  const isTracked = (path: string) => change.head.entries.has(path);
  for (const file of files) {
    // The parser frees its trees only between turns of the event loop.
    await setImmediate();
    const { path, before = '', after } = file;
    const isMovedSource = !before && deleted.has(after) && !isForTests(path) && !path.endsWith('.rs');
    const root = after && !isMovedSource ? parse(path, after) : undefined;
    const mayHoldTests = isForTests(path) || (path.endsWith('.rs') && /\btest\b/.test(before + after));
    if (mayHoldTests) readTests(reading, file, root);
    if (!root) continue;
    const testItems = isForTests(path) ? [root] : mayHoldTests ? rustTestItems(root).flat() : [];
    const edit = { path, root, before, existed, isTracked, ...newCodeIn(file, root, testItems) };
    reading.functions.push(...edit.functions.map((node) => describeFunction(edit, node)));
    for (const guard of guardsIn(edit)) reading.guards.push(guard);
    judge(edit);
  }
  const [old, now] = [shapesOf(reading.before), shapesOf(reading.after)];
  const added = reading.added.filter(({ shape }) => !old.has(shape));
  return { ...reading, added, removed: reading.removed.filter(({ shape }) => !now.has(shape)) };
}
