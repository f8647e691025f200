import { describe, expect, test } from 'vitest';
import { planFor } from '../../src/proof/gaps/plan.ts';
import { verdictsFrom } from '../../src/proof/gaps/copies.ts';
import { changedSource } from '../../src/proof/gaps/source.ts';
import { unrelatedTests } from '../../src/proof/gaps/unrelated.ts';
import { readTree } from '../../src/proof/change/trees.ts';
import { createProject } from '../support/project.ts';
import { ADDS, calculator, testFile } from './calculator.ts';

function mutantsOf(path, after, before?) {
  let count = 0;
  return planFor({ path, before, after, tooLarge: false }, () => ++count).mutants;
}

const WORDS = Array.from({ length: 12 }, (_, index) => `word${index}`);

describe('the wrong versions of a line', () => {
  test.each([
    ['boundary', 'a.js', 'function f(n) { if (n >= 5) go(); }', 'n > 5'],
    ['boundary', 'a.py', 'def f(n):\n    return min(n * 2, 900)', 'return (n * 2)'],
    ['condition', 'a.go', 'package a\nfunc F(a, b bool) bool {\n\treturn a || b\n}', 'return a'],
    ['field', 'a.ts', 'const f = (id: string) => ({ id, paid: true });', '({ id, })'],
    ['field', 'a.rs', 'fn f(n: u8) -> T {\n    T { n }\n}', 'n: Default::default()'],
    ['default', 'a.py', 'LIMIT = 20\ndef f(limit=LIMIT):\n    return limit', '(LIMIT + 1)'],
    ['default', 'a.js', 'function f(o) { return o.retries ?? 3; }', '?? 4'],
    ['order', 'a.py', 'def f(xs):\n    return sorted(xs, key=lambda x: (x.a, x.b))', 'lambda x: x.a)'],
    ['order', 'a.js', 'function f(t, off) {\n  t -= off;\n  t *= 1.2;\n  return t;\n}', 't *= 1.2; t -= off;'],
    ['loop', 'A.java', 'class A { void f(int[] xs) { for (int x : xs) add(x); } }', 'break'],
    ['error-type', 'a.js', 'class Late extends Refused {}\nfunction f() { throw new Late(); }', 'new Refused()'],
    ['error-type', 'a.go', 'package a\nfunc F() error {\n\treturn ErrLate\n}', 'errors.New('],
    ['error-type', 'a.py', 'class Late(Refused): pass\ndef f():\n    raise Late', 'raise Refused'],
    ['error-type', 'a.js', "function f() { throw new Refused(404, 'No such order'); }", '404 + 1'],
    ['boundary', 'a.js', 'function f(n, has) {\n  if (n > has) return false;\n  keep(has - n);\n}', 'n >= has'],
    ['boundary', 'A.java', 'class A { boolean f(Day a, Day b) { return a.isAfter(b); } }', '!a.isBefore(b)'],
    ['condition', 'a.js', 'const may = (isAdmin, isOwner) => isAdmin || isOwner;', '=> isAdmin;'],
    ['condition', 'a.py', 'def f(state):\n    return state in ("open", "held")', '["open"]'],
    ['field', 'a.py', 'def f(a, b):\n    return Receipt(a, total=b)', 'total=None'],
    ['field', 'a.js', "function f(id) { audit.record({ id, type: 'refund' }); }", '({ id, })'],
    ['default', 'a.py', 'def f(size=None):\n    if size is None:\n        size = 20\n    return size', 'size = 21'],
    ['order', 'a.js', 'const f = (given) => ({ ...usual, ...given });', '...given, ...usual'],
    ['order', 'a.py', 'def f(xs):\n    xs.sort(key=lambda x: (x.a, x.b))', 'lambda x: x.a)'],
    ['loop', 'a.py', 'def f(xs, sums):\n    for x in xs:\n        sums[x.key] += x.n', 'sums[x.key] = x.n'],
    ['value', 'a.js', 'function f(cell) { return [escapeCell(cell)]; }', '[cell]'],
    [
      'condition',
      'a.py',
      'def f(db, a):\n    db.run("delete from t where a = ? and b < %s", a)',
      'where a = ? and 1=1',
    ],
    ['condition', 'a.js', "const KINDS = ['a', 'b', 'c'];\nconst f = (k) => k === 'a' || k === 'b';", `'b', "other"`],
    ['condition', 'a.py', 'def f(db):\n    db.run("select n from t where lower(a) = ?")', 'where 1=1'],
    ['condition', 'a.js', 'function f(xs, a) { return xs.some((x) => a.endsWith(x)); }', 'some(() => true)'],
    ['boundary', 'a.py', 'def main(argv):\n    if len(argv) > 3:\n        save(argv)', '>= 3'],
    ['effect', 'a.py', 'def f(db):\n    with db:\n        save()', 'if True:'],
    ['loop', 'a.js', 'function f(xs) { for (const x of xs) { if (!x) continue; add(x); } }', 'if (!x) break;'],
    ['value', 'a.js', 'function f(xs, at, n) { return xs.slice(at, at + n); }', 'slice(at + 1, at + n + 1)'],
    ['value', 'a.py', 'def f(xs):\n    return sum(xs)', 'sum(xs) + 1'],
    ['boundary', 'a.py', 'def f(sql):\n    sql += " and day < ?"', 'day <= ?'],
    ['condition', 'a.py', 'def f(db):\n    db.run("insert or ignore into t values (?)")', '"insert into t'],
    ['order', 'a.js', 'const f = (xs) => xs.toSorted();', '(a, b) => a - b'],
    ['effect', 'a.js', 'async function f(go) { try { return go(); } catch { again(); } }', 'return await go()'],
    ['value', 'a.py', 'def f(text):\n    return re.sub(r"<(.+)>", "", text)', '<(.+?)>'],
    ['value', 'a.py', 'def f(minutes, rate):\n    return minutes // 60 * rate', 'minutes / 60'],
    ['value', 'a.js', 'const f = () => ({ climb: 0 });', 'climb: 0 + 1'],
    ['field', 'a.py', 'def f(van):\n    return f"{van.plate}:{van.km}"', '{van.plate}:"'],
    ['order', 'a.py', 'def f(db):\n    db.run("select a from t order by n desc")', 'order by n asc'],
    ['loop', 'a.js', 'function f(xs) { for (const x of xs) try { go(x); } catch { note(x); break; } }', 'continue'],
    [
      'loop',
      'a.py',
      'def f(xs):\n    for x in xs:\n        try: go(x)\n        except OSError: note(x)',
      'OSError: …; break',
    ],
    ['loop', 'a.js', "const f = (text) => text.replace('-', '');", "replaceAll('-'"],
    ['order', 'a.js', 'const f = (xs) => xs.sort(byAge)[0];', '[...xs].sort'],
    [
      'order',
      'a.py',
      'def f(room, may):\n    room.muted.add(1)\n    if not may:\n        return "no"',
      '"no" room.muted.add(1)',
    ],
    ['condition', 'a.js', 'const SEAT = /^[A-Z]\\d+$/;', '/^[A-Z]\\d+/'],
    ['condition', 'a.py', 'def f(a):\n    return re.fullmatch("[a-z]+", a)', 're.match('],
    ['condition', 'a.py', 'WEEKEND = {5, 6}\ndef f(day):\n    return day in WEEKEND', '{"other", 6}'],
    ['effect', 'a.py', 'def f(base):\n    both = dict(base)\n    both["a"] = 1\n    return both', 'both = base'],
    [
      'order',
      'a.js',
      'xs.sort((a, b) => {\n  if (a.n !== b.n) return a.n - b.n;\n  return a.id - b.id;\n});',
      'return 0',
    ],
    ['value', 'a.js', 'async function f(sleep, n) { await sleep(9 * 2 ** n); }', 'sleep(9)'],
    ['condition', 'a.js', 'const f = (text) => /[",]/.test(text);', '/["]/'],
    ['condition', 'a.js', 'const f = (text, exact) => (exact ? text : text.trim());', 'false ? text'],
    [
      'error-type',
      'a.go',
      'package a\n// F wraps the error.\nfunc F(err error) error {\n\treturn fmt.Errorf("f: %w", err)\n}',
      'f: %v',
    ],
    ['value', 'a.py', 'def f(n, size):\n    return (n + size - 1) // size', '(n) // size'],
    ['loop', 'a.js', "const f = (text) => text.replace(/-/g, '');", 'replace(/-/,'],
    ['boundary', 'a.py', 'def f(found, limit):\n    return found[:limit]', 'found[:None]'],
    ['value', 'a.js', 'const FEES = { road: 4, air: 9 };', '{ air: 9 }'],
    [
      'order',
      'a.js',
      'function f(t, may) {\n  t.gone = true;\n  if (!may) throw new Error();\n}',
      'Error(); t.gone = true',
    ],
  ])('include a %s in %s', (kind, path, source, shown) => {
    const diffs = mutantsOf(path, source).flatMap((mutant) =>
      mutant.kind === kind ? mutant.diff.split('\n+')[1] : [],
    );
    expect(diffs.join('\n')).toContain(shown);
  });

  test.each([
    ['a log', 'a.js', 'function f(n) {\n  if (n > 5) logger.warn(`big ${n + 1}`);\n}'],
    ['the wording of an error', 'a.js', 'function f(n) {\n  throw new Error(`item ${n + 1}`);\n}'],
    ['a cache', 'a.py', 'def f(k):\n    if k not in _seen:\n        _seen[k] = load(k)\n    return _seen[k]', [4]],
    [
      'a long list of words',
      'a.js',
      `const STOP = ${JSON.stringify([...WORDS, 'lone'])};\nuse(${JSON.stringify(WORDS)});`,
      [2],
    ],
    ['the start of a program', 'a.py', 'if __name__ == "__main__":\n    main()'],
    ['a choice by system', 'a.js', "function f() {\n  if (process.platform === 'win32') fix();\n}"],
    ['a system that may be unknown', 'a.js', "export const mark = process?.platform === 'win32' ? ';' : ':';"],
    ['a count that starts at none', 'a.py', 'class Job:\n    tries: int = 0'],
    ['a choice by version', 'a.py', 'if sys.version_info >= (3, 11):\n    import tomllib'],
    ['a guard that cannot be reached', 'a.rs', 'fn f(n: u8) {\n    if n > 9 {\n        unreachable!()\n    }\n}'],
    [
      'an error that is handed on',
      'a.go',
      'package a\nfunc F(err error) error {\n\tif err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}',
    ],
  ])('leave alone %s', (_, path, source, others = []) => {
    expect(mutantsOf(path, source).filter(({ line }) => !others.includes(line))).toEqual([]);
  });

  test.each(['this.log.push(entry);', 'audit.log(entry);', 'order.cancel();', 'assertOpen(order);'])(
    'take `%s` for an effect',
    (statement) => expect(mutantsOf('a.js', `function f() { ${statement} }`)).toMatchObject([{ kind: 'effect' }]),
  );

  test('include another value for a constant that changed', () => {
    expect(mutantsOf('a.go', 'package a\nconst Most = 8', 'package a\nconst Most = 5')).toMatchObject([
      { kind: 'default' },
    ]);
  });

  test('include the old call where an argument was added', () => {
    const source = (call) => `function f(a, b) {\n  return ${call};\n}`;
    expect(mutantsOf('a.js', source('g(a, b)'), source('g(a)'))[0].diff).toContain('+ return g(a);');
  });

  test('include the old call where an `await` was dropped', () => {
    const source = (call) => `async function f(a) {\n  ${call};\n}`;
    expect(mutantsOf('a.js', source('go(a)'), source('await go(a)'))[0].diff).toContain('+ await go(a);');
  });

  test('include the old line where a step was added', () => {
    const source = (call) => `def f(a, b):\n    return show(${call})`;
    const diffs = mutantsOf('a.py', source('rounded(a, b)'), source('a')).map(({ diff }) => diff);
    expect(diffs).toContainEqual(expect.stringContaining('+ return show(a)'));
  });

  test('keep to the new half of a condition', () => {
    const source = (condition) => `function f(t) {\n  return ${condition};\n}`;
    const mutants = mutantsOf('a.js', source("t === 'enum' || t === 'number'"), source("t === 'enum'"));
    expect(mutants.filter(({ kind }) => kind === 'condition')).toMatchObject([
      { lesson: "No test depends on `t === 'number'`." },
    ]);
  });

  test('do not count a line whose counter was renamed', () => {
    const source = (name) => `function f(xs, i, j) {\n  add(xs[${name}].trim());\n}`;
    expect(mutantsOf('a.js', source('j'), source('i'))).toEqual([]);
  });

  test.each([
    ['whose sides were swapped', "if (kind() === 'a') go();", "if ('a' === kind()) go();"],
    ['that reads a field through a local name', 'add(size || 1);', 'add(this.size || 1);'],
  ])('do not count a line %s', (_, after, before) => {
    const source = (line) => `function f(size) {\n  ${line}\n}`;
    expect(mutantsOf('a.js', source(after), source(before))).toEqual([]);
  });

  test('count a limit that lost a digit', () => {
    const source = (limit) => `function f(n) {\n  if (n > ${limit}) go();\n}`;
    expect(mutantsOf('a.js', source(5), source(50))).toContainEqual(expect.objectContaining({ kind: 'boundary' }));
  });

  test('do not count what moved here from another file', () => {
    const file = { path: 'a.js', after: 'function f(order) {\n  order.total += order.fee;\n}', tooLarge: false };
    expect(planFor(file, () => 1, { moved: 'order.total+=order.fee' }).mutants).toEqual([]);
  });

  test('stay in the new one of two functions that are much alike', () => {
    const hook = (name) => `function ${name}(a) {\n  one(a);\n  two(a);\n  three(a);\n  return ${name}s;\n}\n`;
    const mutants = mutantsOf('a.js', hook('fresh') + hook('old'), hook('old'));
    expect(mutants.filter(({ kind }) => kind === 'effect').map(({ line }) => line)).toEqual([2, 3, 4]);
  });

  test('do not count a line that was only reworded', () => {
    const source = (words) => `function f(n) {\n  if (n > 5) return warn('${words}');\n}`;
    expect(mutantsOf('a.js', source('far too many'), source('too many'))).toEqual([]);
  });

  test('do not take a catalog for a log, and keep to the changed lines', () => {
    const before = 'function f(n) {\n  total += n;\n}';
    const mutants = mutantsOf('a.js', before.replace('}', '  catalog.add(n);\n}'), before);
    expect(mutants).toMatchObject([{ kind: 'effect', line: 3 }]);
  });
});

test.each([
  ['the start of a program', 'a.py', 'def main():\n    serve()', undefined],
  ['a declared overload', 'a.py', 'def f(n): ...', undefined],
  [
    'an old error that gained a cause',
    'a.js',
    'function f(cause) {\n  throw new Error(`not ${a} range`, { cause });\n}',
    "function f(cause) {\n  throw new Error('not a range');\n}",
  ],
])('no test is asked to run %s', (_, path, after, before) => {
  expect(planFor({ path, before, after, tooLarge: false }, () => 1).statements).toEqual([]);
});

test('a new handler is to be tested, though an old error of its type was reworded', () => {
  const before = "function f() {\n  throw new Error('no');\n}\n";
  const after = `${before.replace('no', 'never')}function g() {\n  try { f(); }\n  catch (e) {\n    throw new Error(e.code);\n  }\n}`;
  const { statements } = planFor({ path: 'a.js', before, after, tooLarge: false }, () => 1);
  expect(statements).toContainEqual(expect.objectContaining({ line: 7 }));
});

test("a module called `build` is source, and the project's own build script is not", () => {
  const paths = ['build.js', 'core/build.rs', 'site/build.py', 'src/commands/setup.ts'];
  const files = paths.map((path) => ({ path, after: 'go();', tooLarge: false }));
  expect(changedSource({ files }).map(({ path }) => path)).toEqual(paths.slice(2));
});

test('a test that fails when it is repeated kills no mutant', () => {
  const marks = ['started 0 1 0', 'passed 0 1 0', 'started 0 1 1', 'started 7 1 2', 'started 8 2 2'];
  expect([...verdictsFrom(marks).killed]).toEqual([8]);
});

test.each([
  ['only other modules', "import '../src/other.js';\nimport 'node:assert';\nimport 'zod';", true],
  ['the module', "import '../src/changed.js';", false],
  ['a module that imports it', "const { user } = require('../src/user');", false],
  ['a folder that imports it', "import * as all from '../src';", false],
  ['a built file', "import '../dist/other.js';", false],
  ['an alias', "import '@/other';", false],
  ['a module by a name that it works out', 'await import(name);', false],
  ['a way to start programs', "import 'node:child_process';", false],
])('a test file that imports %s is known to be unrelated to a change, or not', async (_, text, isUnrelated) => {
  const { repo } = createProject({
    'package.json': '{ "dependencies": { "zod": "^4.0.0" } }',
    'src/changed.ts': 'export {};',
    'src/other.js': "import './other.js';",
    'src/user.js': "import './changed.js';",
    'src/index.js': "export * from './user.js';",
    'test/a.test.js': text,
  });
  const found = await unrelatedTests(repo, await readTree(repo, 'HEAD'), ['test/a.test.js'], ['src/changed.ts']);
  expect(found).toEqual(isUnrelated ? ['test/a.test.js'] : []);
});

const FEE = `export const add = (a, b) => a + b;
export function fee(cents, rush) {
  if (cents >= 5000) return 0;
  if (rush) {
    return 900;
  }
  return 500;
}
`;
const feeTest = (...rows) => ({
  'calc.mjs': FEE,
  'test/fee.test.mjs': testFile(
    `test('fee', () => {\n${rows.map((row) => `  assert.equal(calc.fee${row});`).join('\n')}\n});`,
  ),
});

test('kairos check gives gaps as advice, and is silent once the tests close them', async () => {
  const project = calculator({ gaps: true, settings: 'gap-time: 5m' });
  project.write(feeTest('(6000), 0', '(100), 500'));
  const { code, json } = await project.kairos('check', '--json');
  expect(code).toBe(0);
  expect(json.gaps).toMatchObject([
    { kind: 'boundary', file: 'calc.mjs', line: 3, evidence: expect.stringContaining('+ if (cents > 5000) return 0;') },
    { kind: 'not-run', file: 'calc.mjs', line: 5 },
  ]);
  expect(await project.kairos('check', '--strict')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('calc.mjs:3'),
  });

  project.write(feeTest('(5000), 0', '(100), 500', '(100, true), 900'));
  expect(await project.check('--strict')).toMatchObject({ gaps: [], mutants: { survived: 0, untried: 0 } });
});

test('finds gaps where the command names a test file that has nothing to do with the change', async () => {
  const files = { 'test/other.test.mjs': "import test from 'node:test';\ntest('other', () => {});\n" };
  const command = 'node --test test/other.test.mjs test/fee.test.mjs';
  const project = calculator({ gaps: true, settings: 'gap-time: 5m', files, command });
  project.write(feeTest('(6000), 0', '(100), 500', '(100, true), 900'));
  expect((await project.check()).gaps).toMatchObject([{ kind: 'boundary', line: 3 }]);
});

test('counts a test that gets the changed code from a file that is loaded first', async () => {
  const files = { 'first.mjs': "globalThis.app = await import('./calc.mjs');\n" };
  const command = 'node --import ./first.mjs --test';
  const project = calculator({ gaps: true, settings: 'gap-time: 5m', files, command });
  project.write({
    'calc.mjs': 'export const add = (a, b) => a + b;\nexport function mul(a, b) {\n  return a * b;\n}\n',
    'test/mul.test.mjs':
      "import assert from 'node:assert';\nimport test from 'node:test';\ntest('mul', () => assert.equal(app.mul(3, 4), 12));\n",
  });
  expect(await project.check()).toMatchObject({ gaps: [], mutants: { killed: 4 } });
});

test('says a gap that repeats once, with its other places', async () => {
  const project = calculator({ gaps: true, settings: 'gap-time: 5m' });
  const names = ['pay', 'ship', 'refund'];
  const source = names.map(
    (name) => `export function ${name}(order) {\n  if (!order)\n    throw new Error('${name}');\n}\n`,
  );
  project.write({
    'calc.mjs': `export const add = (a, b) => a + b;\n${source.join('')}`,
    'test/all.test.mjs': testFile(
      `test('all', () => {\n${names.map((name) => `assert.equal(calc.${name}({}), undefined);`).join('\n')}\n});`,
    ),
  });
  expect((await project.check()).gaps.filter(({ kind }) => kind === 'not-run')).toMatchObject([
    { line: 4, evidence: expect.stringContaining('calc.mjs:8, calc.mjs:12') },
  ]);
});

test('finds the true gaps where the tests import what `prepare` builds', async () => {
  const built = (text) => text.replace('../calc.mjs', '../dist/calc.mjs');
  const settings = 'gap-time: 5m\nprepare: mkdir -p dist && cp calc.mjs dist';
  const project = calculator({
    gaps: true,
    settings,
    files: { '.gitignore': 'dist', 'test/calc.test.mjs': built(testFile(ADDS)) },
  });
  const files = feeTest('(6000), 0', '(100), 500', '(100, true), 900');
  project.write({ ...files, 'test/fee.test.mjs': built(files['test/fee.test.mjs']) });
  expect((await project.check()).gaps).toMatchObject([{ kind: 'boundary', line: 3 }]);
});

test.each([
  [
    'a number whose type is all that is checked',
    '({ sum: a })',
    "typeof calc.f(2).sum, 'number'",
    'calc.f(2).sum, 2',
    'a + 1',
  ],
  ['a default that takes the place of 0', 'a || 7', '`${calc.f(2)} ${calc.f()}`, "2 7"', 'calc.f(0), 7', 'a ?? 7'],
  ['text that is taken for a truth', 'Boolean(a)', "calc.f('true'), true", "calc.f('false'), true", "!== 'false'"],
])('finds %s, from the values that the tests give', async (_, body, thin, closing, shown) => {
  const project = calculator({ gaps: true, settings: 'gap-time: 5m' });
  const gapsWith = async (...checks) => {
    project.write({
      'calc.mjs': `export const add = (a, b) => a + b;\nexport const f = (a) => ${body};\n`,
      'test/f.test.mjs': testFile(`test('f', () => {${checks.map((check) => `assert.equal(${check});`).join('')}});`),
    });
    return (await project.check()).gaps;
  };
  expect(await gapsWith(thin)).toMatchObject([{ line: 2, evidence: expect.stringContaining(shown) }]);
  expect(await gapsWith(thin, closing)).toEqual([]);
});

test('finds a clean-up that no test needs after a failure', async () => {
  const project = calculator({ gaps: true, settings: 'gap-time: 5m' });
  const source = 'export function held(locks, work) {\n  try {\n    work();\n  } finally {\n    locks.pop();\n  }\n}\n';
  const gapsWith = async (call) => {
    const body = `const locks = [1]; let runs = 0; ${call}; assert.deepEqual([locks, runs], [[], 1]);`;
    project.write({
      'calc.mjs': `export const add = (a, b) => a + b;\n${source}`,
      'test/f.test.mjs': testFile(`test('f', () => { ${body} });`),
    });
    return (await project.check()).gaps;
  };
  expect(await gapsWith('calc.held(locks, () => runs++)')).toMatchObject([{ kind: 'effect', line: 5 }]);
  expect(await gapsWith('assert.throws(() => calc.held(locks, () => [runs++].no()))')).toEqual([]);
});

test('counts what the time limit left untried', async () => {
  const project = calculator({ gaps: true, settings: 'gap-time: 0.001s' });
  project.write(feeTest('(6000), 0'));
  const { gaps, mutants, notes } = await project.check();
  expect(gaps).toEqual([]);
  expect(mutants.untried).toBeGreaterThan(0);
  expect(notes).toHaveLength(1);
});
