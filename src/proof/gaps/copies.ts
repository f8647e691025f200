import type { Change } from '../change/change.ts';
import { spliced } from '../syntax/embedded.ts';
import { parametersOf } from '../syntax/functions.ts';
import { testsIn } from '../syntax/tests.ts';
import { parse } from '../syntax/tree.ts';
import { topOf } from './places.ts';
import { JS_HEADER, jsRuntime, wrapped } from './probes.ts';
import type { Mutant, Plan, Wrap } from './types.ts';

// Starting a JavaScript runner takes far longer than a test. So one run tries all mutants: the source holds each of
// them behind a switch, and each test is declared once more for each mutant that it reaches. That run only sorts out
// the mutants that die. The others are then tried for real. The change's own tests get their copies in the run that
// finds what the tests reach, which often leaves nothing for a second.

interface Span {
  start: number;
  end: number;
}

export interface TestFile {
  path: string;
  text: string;
  top: number;
  /** Each test's number across all files, its declaration and its function. */
  tests: { number: number; call: Span; run: Span }[];
}

export function readTestFile(path: string, text: string, nextId: () => number): TestFile {
  const root = parse(path, text);
  const span = ({ start, end }: Span) => ({ start, end });
  // Tests that overlap, or that end through a callback, can't have a mutant to themselves.
  const tests = (/\bconcurren(t|cy)\b|from ["']ava["']/.test(text) ? [] : testsIn(root))
    .filter(({ run }) => !parametersOf(run).some((name) => /^(done|cb|callback)$/.test(name)))
    .map(({ pieces: [call = root], run }) => ({ number: nextId(), call: span(call), run: span(run) }));
  return { path, text, top: topOf(root), tests };
}

/** The tests that the change wrote or edited, which are the likeliest to notice a mutant. */
export function ownTests(change: Change, testFiles: TestFile[]): number[] {
  return testFiles.flatMap(({ path, text, tests }) => {
    const file = change.files.find((changed) => changed.path === path);
    return tests.flatMap(({ number, call }) =>
      file && !file.before?.includes(text.slice(call.start, call.end)) ? number : [],
    );
  });
}

/**
 * A test file that runs each test with these mutants in turn. Such a test also runs with none, twice before them and
 * once after, to show that it can be repeated.
 */
export function withCopies(file: TestFile, folder: string, mutantsOf: (test: number) => Mutant[]): [string, string] {
  const { path, text, top, tests } = file;
  const wraps = tests.flatMap(({ number, call, run }) => {
    const ids = mutantsOf(number).map(({ id }) => id);
    const turns = ids.length > 0 ? [0, 0, ...ids, 0] : [0];
    return [
      { ...call, open: `__kairos().each([${turns.join()}], (__mutant, __turn) => `, close: ')' },
      { ...run, open: `__kairos().copy(${number}, __mutant, __turn, `, close: ')' },
    ];
  });
  const header = { start: top, end: text.length, open: JS_HEADER, close: '' };
  return [path, wrapped(text, [header, ...wraps]) + jsRuntime(folder)];
}

/** The edits that let each of a file's own mutants among these be switched on. */
export function switchesFor(plan: Plan, mutants: Mutant[]): Wrap[] {
  return mutants.flatMap(({ id, file, unit, splice }): Wrap | [] => {
    if (!unit || file !== plan.path) return [];
    const { start, end, isBlock } = unit;
    const limits = unit.loops
      .filter((at) => at < splice.start || at > splice.end)
      .map((at) => ({ start: at, end: at, text: '__kairos().round();' }));
    const edits = [splice, ...limits].map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    const copy = spliced(plan.text.slice(start, end), edits);
    return isBlock
      ? { start: start + 1, end: end - 1, open: `if (__kairos().on(${id})) { ${copy}; return; }`, close: '' }
      : { start, end, open: `(__kairos().on(${id}) ? (${copy}) : `, close: ')' };
  });
}

/** What the marks of such a run say. A test that fails with no mutant on can't be repeated, and says nothing. */
export function verdictsFrom(marks: string[]): { killed: Set<number>; passed: Set<number> } {
  const all = new Set(marks);
  const turns = marks.flatMap((mark) => {
    const [, name, mutant, test] = /^started ((\d+) (\d+) \d+)$/.exec(mark) ?? [];
    return name ? { mutant: Number(mutant), test, passed: all.has(`passed ${name}`) } : [];
  });
  const unsteady = new Set(turns.flatMap(({ mutant, test, passed }) => (mutant === 0 && !passed ? test : [])));
  const idsOf = (wanted: boolean) =>
    new Set(turns.flatMap(({ mutant, test, passed }) => (passed === wanted && !unsteady.has(test) ? mutant : [])));
  return { killed: idsOf(false), passed: idsOf(true) };
}
