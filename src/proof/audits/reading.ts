import { setImmediate } from 'node:timers/promises';
import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile, isWritten } from '../change/change.ts';
import { isTestConfig } from '../change/config.ts';
import type { Draft } from '../findings.ts';
import { nameOf } from '../syntax/functions.ts';
import { rustTestItems, testsIn } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import type { ChangedFunction, SourceEdit } from './source/edit.ts';
import { type Guard, guardsIn } from './source/guards.ts';
import { knownWords } from './source/known-words.ts';
import { describeFunction } from './source/stubs.ts';
import { helpersIn, outline, type StudiedTest, study, type Test } from './tests/facts.ts';
import { applyToFile, type Rule } from './rule.ts';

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
  drafts: Draft[];
  existed: SourceEdit['existed'];
}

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

function readFile(reading: Reading, file: ChangedFile, change: Change, rules: Rule[]): void {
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

  const isSource = (node: Node) => !isTestCode(node);
  const edit: SourceEdit = {
    path,
    root,
    before,
    fresh: fresh.filter(isSource),
    functions: touched.filter((node) => isSource(node) && node.is('function') && nameOf(node) !== ''),
    existed: reading.existed,
    tracked: (other) => change.head.entries.has(other),
  };
  reading.functions.push(...edit.functions.map((node) => describeFunction(edit, node)));
  if (!isForTests(path)) for (const guard of guardsIn(edit)) reading.guards.push(guard);
  reading.drafts.push(...rules.flatMap((rule) => applyToFile(rule, edit, fresh.filter(isTestCode))));
}

export async function readSyntax(change: Change, rules: Rule[]): Promise<Reading> {
  const files = change.files.filter(isWritten);
  const existed = knownWords(files.flatMap(({ path, before }) => (isForTests(path) ? [] : (before ?? []))));
  const reading: Reading = {
    before: [],
    after: [],
    added: [],
    removed: [],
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
      rules,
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
