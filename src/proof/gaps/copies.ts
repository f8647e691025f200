import { spliced } from '../syntax/embedded.ts';
import { parametersOf } from '../syntax/functions.ts';
import { testsIn } from '../syntax/tests.ts';
import { parse } from '../syntax/tree.ts';
import { topOf } from './places.ts';
import { JS_HEADER, jsRuntime, wrapped } from './probes.ts';
import type { Mutant, Plan, Wrap } from './types.ts';

// Starting a JavaScript runner takes far longer than a test. So one run tries all mutants: the source holds each of
// them behind a switch, and each test is declared once more for each mutant that it reaches. That run only sorts out
// the mutants that die. The others are then tried for real.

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

const withRuntime = ({ text, top }: Pick<Plan, 'text' | 'top'>, wraps: Wrap[], folder: string) =>
  wrapped(text, [{ start: top, end: text.length, open: JS_HEADER, close: '' }, ...wraps]) + jsRuntime(folder);

/** A test file that runs each test with these mutants in turn. 0 stands for none. */
export function withCopies(file: TestFile, folder: string, turnsOf: (test: number) => number[]): string {
  const wraps = file.tests.flatMap(({ number, call, run }) => [
    { ...call, open: `__kairos().each([${turnsOf(number).join()}], (__mutant, __turn) => `, close: ')' },
    { ...run, open: `__kairos().copy(${number}, __mutant, __turn, `, close: ')' },
  ]);
  return withRuntime(file, wraps, folder);
}

/** A source file in which each of these mutants can be switched on. */
export function withSwitches(plan: Plan, mutants: Mutant[], folder: string): string {
  const wraps = mutants.flatMap(({ id, unit, splice }): Wrap | [] => {
    if (!unit) return [];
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
  return withRuntime(plan, wraps, folder);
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
