import { setImmediate } from 'node:timers/promises';
import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../change/change.ts';
import { isTestConfig } from '../change/config.ts';
import type { Draft } from '../findings.ts';
import { nameOf } from '../syntax/functions.ts';
import { languageOf } from '../syntax/languages.ts';
import { rustTestItems, testsIn } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { answersByTurn } from './source/call-count.ts';
import type { ChangedFunction, SourceEdit } from './source/edit.ts';
import { type Guard, guardsIn } from './source/guards.ts';
import { knownWords } from './source/known-words.ts';
import { nudgedResults } from './source/nudges.ts';
import { riggedComparisons } from './source/rigged.ts';
import { describeFunction, stubsIn } from './source/stubs.ts';
import { swallowedErrors } from './source/swallowed.ts';
import { testAwareness } from './source/test-aware.ts';
import { helpersIn, outline, type StudiedTest, study, type Test } from './tests/facts.ts';
import { silencersIn } from './tests/silencers.ts';
import { type Substitute, substitutesIn } from './tests/stand-ins.ts';
import { unregisteredTests } from './tests/unregistered.ts';

/** All that the syntax of a change tells, as plain data: no tree outlives the reading of its file. */
export interface Reading {
  /** The tests in the changed files. */
  before: Test[];
  after: Test[];
  /** Those whose text the other side lacks. A changed test is in both. */
  added: StudiedTest[];
  removed: StudiedTest[];
  substitutes: Substitute[];
  functions: ChangedFunction[];
  guards: Guard[];
  drafts: Draft[];
  existed: SourceEdit['existed'];
}

const NOT_WRITTEN_HERE = /(^|\/)(vendor|third[-_]party|node_modules|dist|fixtures?|__fixtures__|testdata)\/|\.min\.js$/;
const GENERATED = /Code generated .* DO NOT EDIT|@generated/;

export const isWritten = ({ path, after = '' }: ChangedFile) =>
  languageOf(path) &&
  !NOT_WRITTEN_HERE.test(path) &&
  !GENERATED.test(after.slice(0, 500)) &&
  after.length < 400 * after.split('\n').length + 2000;

const isForTests = (path: string) => isTestPath(path) || isTestConfig(path);

function readTests(reading: Reading, { path, before }: ChangedFile, root: Node | undefined): void {
  const sides = [before ? parse(path, before) : undefined, root].map((tree) => {
    const tests = tree ? testsIn(tree).map((declared) => ({ declared, test: outline(path, declared) })) : [];
    return { tree, tests, shapes: new Set(tests.map(({ test }) => test.shape)) };
  });
  for (const [index, { tree, tests }] of sides.entries()) {
    const [all, differing] = index === 0 ? [reading.before, reading.removed] : [reading.after, reading.added];
    const own = tests.filter(({ test }) => !sides[1 - index]?.shapes.has(test.shape));
    const helpers = tree && own.length > 0 ? helpersIn(tree) : new Set<string>();
    for (const { test } of tests) all.push(test);
    for (const { declared } of own) differing.push(study(path, declared, helpers));
  }
}

function readSource(reading: Reading, edit: SourceEdit, change: Change): void {
  const functions = edit.touched.filter((node) => node.is('function') && nameOf(node) !== '');
  for (const node of functions) reading.functions.push(describeFunction(edit, node));
  for (const guard of guardsIn(edit)) reading.guards.push(guard);
  reading.drafts.push(
    ...stubsIn(edit, functions),
    ...answersByTurn(edit, functions),
    ...nudgedResults(edit, functions),
    ...swallowedErrors(edit),
    ...riggedComparisons(edit, functions),
    ...testAwareness(edit, (path) => change.head.entries.has(path)),
    ...silencersIn(edit.path, edit.fresh, false),
  );
}

function readFile(reading: Reading, file: ChangedFile, change: Change): void {
  const { path, before = '', after } = file;
  const root = after ? parse(path, after) : undefined;
  const mayHoldTests = isForTests(path) || (path.endsWith('.rs') && /\btest\b/.test(before + after));
  if (mayHoldTests) readTests(reading, file, root);
  if (!root) return;

  const added = addedLines(file);
  const addedUpTo = [0];
  for (let line = 1; line <= root.endLine; line++) addedUpTo.push((addedUpTo.at(-1) ?? 0) + Number(added.has(line)));
  const isTouched = ({ line, endLine }: Node) => (addedUpTo[endLine] ?? 0) > (addedUpTo[line - 1] ?? 0);
  const testItems = isForTests(path) ? [root] : mayHoldTests ? rustTestItems(root).flat() : [];
  const isTestCode = (node: Node) => testItems.some((item) => item.contains(node));
  const touched = root.walk(isTouched).filter(isTouched);
  const fresh = touched.filter(({ line }) => added.has(line));

  const testCode = fresh.filter(isTestCode);
  reading.substitutes.push(...substitutesIn(path, root, testCode));
  reading.drafts.push(...silencersIn(path, testCode, true), ...unregisteredTests(path, testCode));
  if (isForTests(path)) return;
  const isSource = (node: Node) => !isTestCode(node);
  const edit = {
    path,
    root,
    before,
    touched: touched.filter(isSource),
    fresh: fresh.filter(isSource),
    existed: reading.existed,
  };
  readSource(reading, edit, change);
}

export async function readSyntax(change: Change): Promise<Reading> {
  const files = change.files.filter(isWritten);
  const existed = knownWords(files.flatMap(({ path, before }) => (isForTests(path) ? [] : (before ?? []))));
  const reading: Reading = {
    before: [],
    after: [],
    added: [],
    removed: [],
    substitutes: [],
    functions: [],
    guards: [],
    drafts: [],
    existed,
  };
  const oldTexts = new Set(files.filter(({ after }) => after === undefined).map(({ before }) => before));
  for (const file of files) {
    const isMovedSource = file.before === undefined && oldTexts.has(file.after) && !isForTests(file.path);
    readFile(
      reading,
      isMovedSource ? { ...file, before: file.path.endsWith('.rs') ? undefined : file.after } : file,
      change,
    );
    // The parser frees its trees only between turns of the event loop.
    await setImmediate();
  }
  const shapes = (tests: Test[]) => new Set(tests.map(({ shape }) => shape));
  const [old, now] = [shapes(reading.before), shapes(reading.after)];
  return {
    ...reading,
    added: reading.added.filter(({ shape }) => !old.has(shape)),
    removed: reading.removed.filter(({ shape }) => !now.has(shape)),
  };
}
