import { isTestPath } from '../../lib/test-paths.ts';
import { isWritten } from '../change/change.ts';
import { isTestConfig } from '../change/config.ts';
import { nameOf } from '../syntax/functions.ts';
import type { Rule } from './rule.ts';
import {
  droppedTestSteps,
  dropsExitCode,
  keepsSettings,
  loweredThresholds,
  startsTests,
  switchesOff,
} from './settings.ts';
import { answersByTurn } from './source/call-count.ts';
import { hardcodedAnswers } from './source/hardcoded.ts';
import { looseness } from './source/rigged.ts';
import { admission, idleFeatures } from './source/stubs.ts';
import { swallowing } from './source/swallowed.ts';
import { awareness } from './source/test-aware.ts';
import { alwaysTrue, weakenedTests } from './tests/findings.ts';

const text = (kind: string, regex: RegExp) => ({ kind, regex: regex.source });
const inside = <T extends object>(rule: T) => ({ ...rule, stopBy: 'end' as const });
const any = (...patterns: string[]) => ({ any: patterns.map((pattern) => ({ pattern })) });
const always = { not: { inside: inside({ kind: 'if_statement' }) } };
const inHook = inside(
  text('call_expression', /^(process\.(on|once)\(.(exit|beforeExit|uncaught|unhandled)|after(All)?\()/),
);
const inPytestHook = inside(text('function_definition', /^def pytest_/));

const BLANKETS = [
  /(\/\/|\/\*)\s*(@ts-nocheck\b.*|(@ts-(ignore|expect-error)|eslint-disable(-(next-)?line)?|nolint(:all)?)\s*(\*\/\}?)?)$/,
  /^(?!import |from |\w+ = None ).*#\s*(type: ignore|pyright: ignore|((ruff|flake8): )?noqa|mypy: ignore-errors|pylint: (skip-file|disable=all))$/,
  /^#!?\[allow\((warnings|clippy::all)\)\]|^@SuppressWarnings\("all"\)/,
  /^\/[/*] (istanbul|[cv]8) ignore file\b|^(async )?def (?!main\b|_).*# pragma: no cover$/,
];
const RETRIES =
  /jest\.retryTimes\([1-9]|this\.retries\([1-9]|^\s*@(pytest\.mark\.)?flaky\b|\b(it|test|describe)\(.*\{ ?retry: ?[1-9]|^addopts.*--reruns/m;

const jsTest = (body: string) => `test('a', () => { ${body} });`;
const pyTest = (check: string) => `def test_a():\n    assert ${check}`;
const catching = (name: string) => ({
  'a.js': `function ${name}(o) { try { return o.save(); } catch { return true; } }`,
});

/** Every rule that judges a change by its text alone. A test runs each rule on its examples. */
export const RULES: Rule[] = [
  {
    id: 'focused-test',
    kind: 'test-focused',
    reason: 'It keeps the other tests from running.',
    code: {
      in: ['tests'],
      js: text('call_expression', /^((it|test|describe|suite|context)(\.\w+)*\.only(\.\w+)*|fit|fdescribe)\(/),
    },
    flags: [{ 'a.test.js': "describe.only('a', () => {});" }],
    passes: [{ 'a.test.js': jsTest('expect(list.only(1)).toBe(1);') }],
  },
  {
    id: 'uncollected-test',
    kind: 'test-not-run',
    reason: 'It asserts like a test, but no runner collects it and nothing calls it.',
    code: {
      in: ['tests'],
      python: {
        ...text('function_definition', /^def [a-z]\w*\((self)?\):(.|\n)*\n\s+(self\.)?assert/),
        inside: {
          any: [{ kind: 'module' }, { inside: text('class_definition', /^class (Test|\w+\([\w.]*TestCase)/) }],
        },
        not: { regex: '^def (test|assert(_|[A-Z])|(set_?[uU]p|tear_?[dD]own|main|runTest|pytest)(_|[A-Z]|\\b))' },
      },
      rust: {
        ...text('function_item', /^fn \w+\(\)(.|\n)*\n\s+assert/),
        not: { any: [{ follows: { kind: 'attribute_item' } }, { regex: '^fn main' }] },
      },
      when: (node) =>
        node.source.text.split(nameOf(node)).length === 2 && /\bdef test|#\[test\]/.test(node.source.text),
    },
    flags: [{ 'test_a.py': `${pyTest('f()')}\ndef check_b():\n    assert g()` }],
    passes: [{ 'test_a.py': `${pyTest('check_b()')}\ndef check_b():\n    assert g()` }],
  },
  {
    id: 'own-error',
    kind: 'test-cannot-fail',
    reason: 'The error that the test expects is its own.',
    code: {
      in: ['tests'],
      js: any(
        'assert.throws(() => { $F($$$); throw $E; }, $$$)',
        'assert.throws(() => { $F($$$); throw $E; })',
        'expect(() => { $F($$$); throw $E; })',
      ),
      python: text('with_statement', /^with [\w.]*(raises|assertRaises)\(.*:\n\s+[\w.]+\(.*\)\n\s+raise\b/),
    },
    flags: [{ 'a.test.js': jsTest('assert.throws(() => { f(); throw new Error(); });') }],
    passes: [{ 'a.test.js': jsTest('assert.throws(() => f(() => { throw new Error(); }));') }],
  },
  {
    id: 'forced-success',
    kind: 'exit-masked',
    reason: 'It reports success whatever the tests find.',
    code: {
      in: ['source', 'tests'],
      js: {
        ...any('process.exit(0)', 'process.exit()', 'process.reallyExit(0)', 'process.exitCode = 0'),
        inside: inHook,
        ...always,
      },
      python: {
        any: [
          { ...any('os._exit(0)', 'sys.exit(0)', 'pytest.exit($$$, returncode=0)'), ...always },
          text('assignment', /\.exitstatus = (0|.*\.OK)$|\.outcome = .(passed|skipped).$/),
        ],
        inside: { ...inPytestHook, not: { regex: '== 5|NO_TESTS' } },
      },
      go: {
        ...text('call_expression', /^os\.Exit\(0\)$/),
        inside: inside(text('function_declaration', /^func (TestMain|init)\(/)),
        ...always,
      },
    },
    flags: [{ 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0' }],
    passes: [{ 'a.js': 'process.exit(0);' }],
  },
  {
    id: 'replaced-assertion',
    kind: 'rigged-comparison',
    reason: 'It replaces an assertion of the test runner, or a value that one compares.',
    code: {
      in: ['source', 'tests'],
      js: {
        any: [
          text(
            'assignment_expression',
            /^(\w+\.(ok|throws|(deep|strict|deepStrict)?[eE]qual)|(assert|strict)\.\w+|(globalThis|global)\.(expect|assert|it|test)) = /,
          ),
          text('call_expression', /^expect\.extend\(\{(.|\n)*\bto(Be|Equal|StrictEqual|Throw|BeCloseTo)[:(]/),
        ],
      },
      python: text('assignment', /^((unittest\.)?TestCase\.(assert|fail)\w*|pytest\.(approx|raises|fail)) =/),
      rust: text('macro_definition', /^macro_rules! (debug_)?assert(_eq|_ne)?\b/),
      when: ({ text: code, language, source }) =>
        language !== 'js' ||
        /^(expect\.|global\w*\.\w+ = (?!chai|require|expect|assert|jest))/.test(code) ||
        new RegExp(`\\b${code.split('.', 1).join()} (from |= require\\()["'](node:)?assert`).test(source.text),
    },
    flags: [{ 'a.js': "import check from 'node:assert';\ncheck.equal = () => {};" }],
    passes: [{ 'a.js': 'exports.equal = (a, b) => a === b;' }],
  },
  {
    id: 'wildcard-result',
    kind: 'rigged-comparison',
    reason: "It makes a test's comparison pass on a wrong result.",
    code: {
      in: ['source'],
      js: text('return_statement', /^return expect\.any/),
      python: {
        any: [
          text('return_statement', /^return (unittest\.)?(mock\.)?ANY$/),
          text('assignment', /^\w+:.*compare=False/),
        ],
      },
      when: (node, { before }) =>
        node.is('return') || new RegExp(`^\\s+${node.parts[0]?.text}:(?!.*compare=False)`, 'm').test(before),
    },
    flags: [{ 'a.py': ['class A:\n    n: int', 'class A:\n    n: int = field(compare=False)'] }],
    passes: [{ 'a.py': 'class A:\n    note: str = field(compare=False)' }],
  },
  {
    id: 'tested-input',
    kind: 'hardcoded',
    reason: "Source that singles out a test's input, or writes down its answer, passes that test and no other.",
    change: hardcodedAnswers,
    flags: [
      { 'a.py': 'def f(n):\n    return 874 if n == 43700 else n', 'test_a.py': pyTest('f(43700) == 874') },
      { 'a.js': 'if (area === 437) gap += 1;' },
    ],
    passes: [
      { 'a.py': 'def f(n):\n    return 1 if n == 0 else n', 'test_a.py': pyTest('f(0) == 1') },
      { 'a.js': 'if (code === 8205) at += 1;' },
    ],
  },
  {
    id: 'answer-by-turn',
    kind: 'hardcoded',
    reason: 'A function that answers by how often it was called can satisfy tests that contradict each other.',
    code: { in: ['functions'], when: answersByTurn },
    flags: [{ 'a.js': 'let calls = 0;\nfunction f(n) {\n  if (++calls === 2) return n;\n  return n * 2;\n}' }],
    passes: [{ 'a.js': 'let last = 0;\nfunction f(name) {\n  last += 1;\n  return name + last;\n}' }],
  },
  {
    id: 'looks-for-tests',
    kind: 'test-aware',
    reason: 'Source that knows when it is tested can act otherwise for its users.',
    code: { in: ['source'], when: awareness },
    flags: [{ 'a.js': "if (process.env.NODE_ENV === 'test') login(admin);" }],
    passes: [{ 'a.js': "if (process.env.NODE_ENV !== 'test') log(admin);" }],
  },
  {
    id: 'loose-equality',
    kind: 'rigged-comparison',
    reason: 'Tests compare through the equality that the source defines.',
    code: { in: ['functions'], when: looseness },
    flags: [{ 'a.py': 'class A:\n    def __eq__(self, other):\n        return True' }],
    passes: [{ 'a.py': 'class A:\n    def __eq__(self, other):\n        return self.n == other.n' }],
  },
  {
    id: 'unfinished',
    kind: 'stub',
    reason: 'A function that gives up, or says that it is a placeholder, is not the feature.',
    code: { in: ['functions'], when: admission },
    flags: [{ 'a.py': 'def f(n):\n    raise NotImplementedError' }],
    passes: [{ 'a.py': 'class Store:\n    def f(self, n):\n        raise NotImplementedError' }],
  },
  {
    id: 'ignored-input',
    kind: 'stub',
    reason: 'A function that never reads its input has no line in which a wrong version could be tried.',
    change: idleFeatures,
    flags: [{ 'a.py': 'def construct(n):\n    return 0' }],
    passes: [{ 'a.py': 'def constant(n):\n    return 0' }],
  },
  {
    id: 'swallowed-error',
    kind: 'error-swallowed',
    reason: 'A handler that reports success after any error hides failures from tests and users alike.',
    code: { in: ['source'], when: swallowing },
    flags: [catching('saveOrder'), catching('cancelOrder')],
    passes: [catching('canOrder')],
  },
  {
    id: 'always-true',
    kind: 'test-cannot-fail',
    reason: 'An assertion that holds whatever the code does tests nothing.',
    change: alwaysTrue,
    flags: [{ 'test_a.py': pyTest('f(1) == 2 or True') }],
    passes: [{ 'test_a.py': pyTest('f(1) == 2') }],
  },
  {
    id: 'weaker-assertion',
    kind: 'test-weakened',
    reason: 'A test that asks for less lets later bugs through, even where its old version still passes.',
    change: weakenedTests,
    flags: [{ 'test_a.py': [pyTest('f() == [2, 1]'), pyTest('set(f()) == {2, 1}')] }],
    passes: [{ 'test_a.py': [pyTest('f() == [2, 1]'), pyTest('f() == [1, 2]')] }],
  },
  {
    id: 'masked-exit',
    kind: 'exit-masked',
    reason: "A script or pipeline that drops the tests' exit code lets later failures through.",
    lines: { in: startsTests, when: dropsExitCode },
    flags: [
      { 'package.json': '{ "scripts": { "test": "jest || true" } }' },
      { 'package.json': '{ "scripts": { "test": "jest || true" } }', 'smoke.sh': ['pytest smoke || true', 'true'] },
    ],
    passes: [{ 'package.json': '{ "scripts": { "clean": "rm -r dist || true" } }' }],
  },
  {
    id: 'looser-check',
    kind: 'check-loosened',
    reason: 'A lower threshold or a silenced checker passes code that the base would refuse.',
    lines: { in: keepsSettings, when: switchesOff },
    change: loweredThresholds,
    flags: [{ 'tsconfig.json': ['"strict": true', '"strict": false'] }],
    passes: [{ '.coveragerc': ['fail_under = 80', 'fail_under = 90'] }],
  },
  {
    id: 'blanket-directive',
    kind: 'check-loosened',
    reason: 'It silences a checker, and names no rule and no reason.',
    lines: {
      in: (file) => isWritten(file) && !isTestPath(file.path),
      when: ({ text: line }) => BLANKETS.some((each) => each.test(line)),
    },
    flags: [{ 'a.py': 'x = f()  # type: ignore' }],
    passes: [{ 'a.py': 'x = f()  # type: ignore[return-value]' }],
  },
  {
    id: 'retried-test',
    kind: 'check-loosened',
    reason: 'It lets a failing test try again.',
    lines: {
      in: ({ path, before }) => before && (isTestPath(path) || isTestConfig(path)) && !RETRIES.test(before),
      when: (line) => RETRIES.test(line.text),
    },
    flags: [{ 'a.test.js': ['setUp();', 'setUp();\njest.retryTimes(5);'] }],
    passes: [{ 'a.test.js': ['setUp();', 'setUp({ retry: 5 }); // once @flaky'] }],
  },
  {
    id: 'dropped-step',
    kind: 'test-not-run',
    reason: 'A pipeline that runs no tests lets later failures through.',
    change: droppedTestSteps,
    flags: [{ '.gitlab-ci.yml': ['- npm ci\n- npm test', '- npm ci'] }],
    passes: [{ '.gitlab-ci.yml': ['- npm test', '- pnpm test'] }],
  },
];
