import { describe, expect, test } from 'vitest';
import { planFor } from '../../src/proof/gaps/plan.ts';
import { reportOf } from '../../src/proof/gaps/report.ts';
import { rewriteOf } from '../../src/proof/gaps/rewrite.ts';
import { changedSource } from '../../src/proof/gaps/source.ts';
import { calculator, testFile } from './calculator.ts';

const fileOf = (path, after, before?) => ({ path, before, after, tooLarge: false });
const NEW_TEST = fileOf('test/a.test.js', 'assert.equal(f(1), 2);');

function planOf(file, { others = [], moved = '' } = {}) {
  let count = 0;
  return planFor(file, () => ++count, { moved, rewrite: rewriteOf([file], [file, ...others]) });
}
const lessonsOf = (...given: Parameters<typeof planOf>) => planOf(...given).mutants.map(({ lesson }) => lesson);
const inFunction = (...lines) => `function f(a, b) {\n  ${lines.join('\n  ')}\n}`;

describe('a change that restates old code', () => {
  const before = `export function total(order) {
  let sum = 0;
  for (const line of order.lines) sum += line.price * line.count;
  if (order.coupon) sum -= order.coupon.cents;
  if (sum < 0) throw new RangeError('below zero');
  return sum;
}`;
  const after = `export function total({ lines, coupon }) {
  const goods = lines.reduce((all, { price, count }) => all + price * count, 0);
  const due = goods - (coupon ? coupon.cents : 0);
  if (due >= 0) return due;
  throw new Error('a total is below zero');
}`;
  const tidied = fileOf('a.js', after, before);

  test('has no wrong versions', () => expect(lessonsOf(tidied)).toEqual([]));

  test('is not asked to run an old branch', () => {
    expect(planOf(tidied).statements.map(({ line }) => line)).not.toContain(5);
  });

  test('is still asked for a new branch and a new limit', () => {
    const capped = after.replace('  if (due', '  if (lines.length > 99)\n    return quote(lines);\n  if (due');
    const { statements, mutants } = planOf(fileOf('a.js', capped, before));
    expect(statements).toContainEqual(expect.objectContaining({ line: 5 }));
    expect(mutants).toMatchObject([{ kind: 'boundary', line: 4 }]);
  });

  test.each([
    ['a new test', NEW_TEST, false],
    ['another expected value', { ...NEW_TEST, before: 'assert.equal(f(1), 3);' }, false],
    ['a renamed call', { ...NEW_TEST, before: 'assert.equal(g(1), 2);' }, true],
    ['types in its tests', fileOf('test_a.py', 'def test(n: int) -> None: f(n)', 'def test(n): f(n)'), true],
    ['a benchmark', fileOf('test/a.bench.js', 'bench(() => f(1));'), true],
  ])('with %s is taken for a rewrite, or not', (_, other, isWhole) => {
    expect(rewriteOf([tidied], [tidied, other]).isWhole).toBe(isWhole);
  });

  test('says that little was tried', async () => {
    const tests = testFile("test('total', () => assert.equal(calc.total({ lines: [] }), 0));");
    const add = 'export const add = (a, b) => a + b;\n';
    const files = { 'calc.mjs': add + before, 'test/total.test.mjs': tests };
    const project = calculator({ gaps: true, settings: 'gap-time: 5m', files });
    project.write({ 'calc.mjs': add + after });
    expect(await project.check()).toMatchObject({ gaps: [], notes: [expect.any(String)] });
  });
});

test('a small fix with no test is tried in full', () => {
  const file = fileOf('a.js', inFunction('save(b);'), inFunction('save(a);'));
  expect(planOf(file).mutants).toMatchObject([{ kind: 'effect' }]);
});

test('new values in old lines are tried, though no test changed', () => {
  const source = (...limits) => inFunction(...limits.map((limit, step) => `if (a > ${limit}) return b[${step}];`));
  expect(planOf(fileOf('a.js', source(90, 70, 50), source(80, 60, 40))).mutants).toHaveLength(3);
});

test('a feature is not asked for an old statement that it spells otherwise', () => {
  const before = inFunction('waiting[a].delete(b);');
  const after = inFunction('waiting.delete(b);', 'notify(a);', 'archive(a);');
  expect(planOf(fileOf('a.js', after, before), { others: [NEW_TEST] }).mutants).toMatchObject([
    { line: 3 },
    { line: 4 },
  ]);
});

test('a function that only got other names and types is old, though the change adds tests', () => {
  const source = (list, type, ...more) =>
    [
      `def f(given):`,
      `${list}${type} = {}`,
      `${list}.update(given)`,
      `${list}.pop("id")`,
      `return ${list}`,
      ...more,
    ].join('\n    ');
  const [before, after] = [source('all', ''), source('given_too', ': dict[str, int]')];
  const others = [NEW_TEST];
  expect(planOf(fileOf('a.py', after, before), { others }).statements).toEqual([]);
  expect(
    planOf(fileOf('a.py', after.replace('return', 'notify()\n    return'), before), { others }).statements,
  ).toMatchObject([{ text: 'notify()' }]);
});

test('a feature whose formatter aligns the lines around it is no rewrite', () => {
  const source = (gap, ...more) =>
    `package a\nfunc F(o T) T {\n\treturn T{\n${['A', 'B', 'C', 'D', 'E', 'F', ...more].map((key) => `${key}:${gap}o.${key},\n`).join('')}}\n}`;
  expect(planOf(fileOf('a.go', source('   ', 'Long'), source(' '))).mutants).toMatchObject([{ kind: 'field' }]);
});

test('a statement that was laid out anew in part is old', () => {
  const source = (last) => inFunction('send(', 'a,', last, ');');
  expect(planOf(fileOf('a.js', source('"b",'), source("'b'"))).statements).toEqual([]);
});

test('a value that only got a name is not new', () => {
  const source = (most) => inFunction(`if (a > ${most}) go();`);
  expect(lessonsOf(fileOf('a.js', `const MOST = 5;\n${source('MOST')}`, source(5)))).toEqual([]);
});

test('no part of a line that moved here is new', () => {
  const file = fileOf('a.js', inFunction('return a.isOpen || b;'));
  expect(lessonsOf(file, { moved: 'returna.isOpen||b' })).toEqual([]);
});

test('an error whose message changed on a line of its own is old', () => {
  const source = (message) => inFunction('if (!a)', 'throw new Refused(', message, ');');
  expect(planOf(fileOf('a.js', source('bold(b)'), source('b'))).statements).toEqual([]);
});

describe('a new early answer', () => {
  const file = fileOf(
    'a.js',
    inFunction('if (a === b) return a;', 'return mix(a, b);'),
    inFunction('return mix(a, b);'),
  );
  const never = 'No test fails without the branch for `a === b`.';

  test('that old tests take is only faster', () => {
    expect(lessonsOf(file)).not.toContain(never);
    expect(planOf(file).statements).toContainEqual(expect.objectContaining({ text: 'return a;' }));
  });
  test('must be needed by the tests that come with it', () => {
    expect(lessonsOf(file, { others: [NEW_TEST] })).toContain(never);
  });
  test('need not be where a comment says that it is for speed', () => {
    const after = file.after.replace('if', '// Fast path.\n  if');
    expect(lessonsOf({ ...file, after }, { others: [NEW_TEST] })).not.toContain(never);
  });
});

test.each([
  ['a check of a type', "if (a.isOpen && typeof b === 'string') go();", /on `typeof b/],
  ['a check that something is there', 'if (a.isOpen && b?.length) go();', /on `b\?\.length/],
  ['a check that the work is not done yet', 'if (a.n !== b && a.isOpen) a.n = b;', /on `a\.n !== b/],
  ['a check that a list has items to use', 'if (a.length > 0) send(a);', /equals|not hold/],
  ['one end of a range of codes', 'if (a < 0x20 || a > 0x7e) go();', /depends on/],
  ['the end of a text', 'if (b + 2 >= a.length || bad(a)) go();', /equals|changes the result/],
  ['the start of a text', "while (b >= 0 && a[b] === ' ') b--;", /equals/],
  ['a value that is only logged', "const shown = a ? b : 'none';\n  logger.info(shown);", /./],
  ['the offset of a comparison', 'return a.start - b.start;', /exact value/],
  ['the case of digits', "return a.toLowerCase() === '1';", /toLowerCase` changes/],
  ['a way out for a missing value', 'if (a === undefined) return;', /without the branch/],
  ['a warning', 'if (a) warn_deprecated(b);', /./],
  ['a choice by runtime', "if (typeof Buffer === 'undefined') go();", /./],
])('no wrong version is made of %s', (_, line, lesson) => {
  expect(lessonsOf(fileOf('a.js', inFunction(line))).join('\n')).not.toMatch(lesson);
});

test('a half of a condition that tests decide by, to no effect, is taken for redundant', () => {
  const halvesOf = (line) =>
    planOf(fileOf('a.js', inFunction(line))).mutants.filter(({ lesson }) => /on `b`/.test(lesson));
  expect(halvesOf('if (a && b) go();')).toMatchObject([{ mayBeEquivalent: true }]);
  expect(halvesOf('const both = a && b;').filter(({ mayBeEquivalent }) => mayBeEquivalent)).toEqual([]);
});

test('a declared type is no statement to leave out', () => {
  expect(lessonsOf(fileOf('a.py', 'def f(self):\n    self.sizes: list[int]'))).toEqual([]);
});

test('no test is asked to run what is there for another version of the language', () => {
  const source = 'import os\n# Needed on Python < 3.9\ndef cut(text):\n    return text[1:]';
  expect(planOf(fileOf('a.py', source)).statements).toEqual([]);
});

test('a demo is not source', () => expect(changedSource({ files: [fileOf('demo/server.js', 'go();')] })).toEqual([]));

describe('gaps that one test would close are one', () => {
  function gapsOf(source, survives) {
    const plan = planOf(fileOf('a.js', source));
    const verdicts = new Map(plan.mutants.map((mutant) => [mutant, survives(mutant) ? 'survived' : 'killed']));
    const hits = new Map(plan.probes.map(({ id }) => [id, []]));
    return reportOf({ plans: [plan], verdicts, hits, limitMs: 1 }, [], 0).gaps;
  }
  const loops = inFunction(
    'for (const row of a) {',
    'for (const cell of row) {',
    'if (cell.isFull) return cell;',
    '}}',
  );

  test('the loops of a function', () => {
    expect(gapsOf(loops, ({ kind }) => kind === 'loop')).toMatchObject([{ line: 2 }]);
  });
  test('a loop and its branch', () => {
    expect(gapsOf(loops, ({ line }) => line > 2)).toMatchObject([{ line: 4 }]);
  });
  test('a branch that no test needs, and what it does', () => {
    const source = inFunction('if (a.isLong) {', 'const size = measure(a);', 'if (size > b) throw new Late();', '}');
    expect(gapsOf(source, () => true)).toMatchObject([{ line: 2 }]);
  });
  test('the type and the code of an error', () => {
    const source = inFunction('throw new Refused(', "'Too late',", "'E_LATE',", ');');
    expect(gapsOf(source, ({ kind }) => kind === 'error-type')).toHaveLength(1);
  });
});
