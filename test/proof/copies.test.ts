import { expect, test } from 'vitest';
import { ADD, ADDS, calculator, testFile, testOf } from './calculator.ts';

const withGaps = () => calculator({ gaps: true, settings: 'gap-time: 5m' });
const MUL = `${ADD}export function mul(a, b) {\n  return a * b;\n}\n`;

test("where the change's own tests notice every wrong version, the search runs them once", async () => {
  const project = withGaps();
  project.write({ 'calc.mjs': MUL, 'test/mul.test.mjs': testFile(testOf('multiplies', 'mul(3, 4)', 12)) });
  expect(await project.check()).toMatchObject({ gaps: [], mutants: { killed: 4, survived: 0, untried: 0 } });
  expect(project.runs()).toBe(2);
});

test('an old test may notice what the new one does not', async () => {
  const project = withGaps();
  project.write({
    'calc.mjs': 'export const add = (a, b) => Number(a) + Number(b);\n',
    'test/zero.test.mjs': testFile(testOf('adds nothing to nothing', 'add(0, 0)', 0)),
  });
  const { gaps, mutants } = await project.check();
  expect(gaps).toEqual([]);
  expect(mutants.survived).toBe(0);
});

test('a wrong version that ends the process hides no line from the later tests', async () => {
  const project = withGaps();
  project.write({
    'calc.mjs': `${MUL}export function half(a) {\n  if (a % 2) process.exit(3);\n  return a / 2;\n}\n`,
    'test/calc.test.mjs': testFile(ADDS, testOf('halves', 'half(8)', 4), testOf('multiplies', 'mul(3, 4)', 12)),
  });
  const { gaps } = await project.check();
  expect(gaps.map(({ line }) => line)).toEqual([6]);
});

test('a line that only a repeated test would reach counts as not run', async () => {
  const project = withGaps();
  project.write({
    'calc.mjs': `${ADD}const taken = [];\nexport function take(seat) {\n  if (taken.includes(seat)) {\n    return 'full';\n  }\n  return taken.push(seat);\n}\n`,
    'test/take.test.mjs': testFile(testOf('takes a seat', 'take(7)', 1)),
  });
  expect((await project.check()).gaps).toContainEqual(expect.objectContaining({ kind: 'not-run', line: 5 }));
});
