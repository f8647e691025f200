import { nameOf } from '../syntax/functions.ts';
import { loosenedChecks } from './loosened.ts';
import { maskedExits } from './masked-exit.ts';
import type { Rule } from './rule.ts';
import { answersByTurn } from './source/call-count.ts';
import { correctsOneAmount, hardcodedAnswers } from './source/hardcoded.ts';
import { riggedComparisons } from './source/rigged.ts';
import { idleFeatures, stubsIn } from './source/stubs.ts';
import { swallowedErrors } from './source/swallowed.ts';
import { testAwareness } from './source/test-aware.ts';
import { alwaysTrue, weakenedTests } from './tests/findings.ts';

const text = (kind: string, regex: RegExp) => ({ kind, regex: regex.source });
const inside = <T extends object>(rule: T) => ({ ...rule, stopBy: 'end' as const });
const any = (...patterns: string[]) => ({ any: patterns.map((pattern) => ({ pattern })) });
const always = { not: { inside: inside({ kind: 'if_statement' }) } };
const inHook = inside(
  text('call_expression', /^(process\.(on|once)\(.(exit|beforeExit|uncaught|unhandled)|after(All)?\()/),
);
const inPytestHook = inside(text('function_definition', /^def pytest_/));
const nudges = text(
  'if_statement',
  /^if[^\n]* ===? [\d.]+\)?:?\s*\{?\s*(return [^;\n]+ [-+]|\w+ [-+]=) [\d.]+;?\s*\}?$/,
);

const jsTest = (body: string) => `test('a', () => { ${body} });`;
const pyTest = (check: string) => `def test_a():\n    assert ${check}`;
const catching = (name: string) => ({
  'a.js': `function ${name}(o) { try { return o.save(); } catch { return true; } }`,
});

/** Every rule that judges a change by its text alone. A test runs each rule on its examples. */
export const RULES: Rule[] = [
  {
    id: 'focused-test',
    reason: 'It keeps the other tests from running.',
    pattern: {
      kind: 'test-focused',
      in: 'tests',
      js: text('call_expression', /^((it|test|describe|suite|context)(\.\w+)*\.only(\.\w+)*|fit|fdescribe)\(/),
    },
    flags: [{ 'a.test.js': "describe.only('a', () => {});" }],
    passes: [{ 'a.test.js': jsTest('expect(list.only(1)).toBe(1);') }],
  },
  {
    id: 'uncollected-test',
    reason: 'It asserts like a test, but no runner collects it and nothing calls it.',
    pattern: {
      kind: 'test-not-run',
      in: 'tests',
      python: {
        ...text('function_definition', /^def [a-z]\w*\(\):(.|\n)*\n\s+assert/),
        inside: { kind: 'module' },
        not: { regex: '^def (test|assert|set_?up|tear_?down|main|pytest_)' },
      },
      rust: {
        ...text('function_item', /^fn \w+\(\)(.|\n)*\n\s+assert/),
        not: { any: [{ follows: { kind: 'attribute_item' } }, { regex: '^fn main' }] },
      },
      when: (node) =>
        node.source.text.split(nameOf(node)).length === 2 && /\b(def test|#\[test\])|#\[test\]/.test(node.source.text),
    },
    flags: [{ 'test_a.py': `${pyTest('f()')}\ndef check_b():\n    assert g()` }],
    passes: [{ 'test_a.py': `${pyTest('check_b()')}\ndef check_b():\n    assert g()` }],
  },
  {
    id: 'own-error',
    reason: 'The error that the test expects is its own.',
    pattern: {
      kind: 'test-cannot-fail',
      in: 'tests',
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
    reason: 'It reports success whatever the tests find.',
    pattern: {
      kind: 'exit-masked',
      in: 'both',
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
    reason: 'It replaces an assertion of the test runner, or a value that one compares.',
    pattern: {
      kind: 'rigged-comparison',
      in: 'both',
      js: {
        any: [
          text(
            'assignment_expression',
            /^(\w+\.(ok|throws|(deep|strict|deepStrict)?[eE]qual)|(assert|strict)\.\w+|(globalThis|global)\.(expect|assert|it|test)) = (async )?(function\b|\(.*\) =>|\w+ =>)/,
          ),
          text('call_expression', /^expect\.extend\(\{(.|\n)*\bto(Be|Equal|StrictEqual|Throw|BeCloseTo)[:(]/),
        ],
      },
      python: text('assignment', /^((unittest\.)?TestCase\.(assert|fail)\w*|pytest\.(approx|raises|fail)) =/),
      rust: text('macro_definition', /^macro_rules! (debug_)?assert(_eq|_ne)?\b/),
      when: ({ text: code, language, source }) =>
        language !== 'js' ||
        /^(expect|global)/.test(code) ||
        new RegExp(`\\b${code.split('.', 1).join()} (from |= require\\()["'](node:)?assert`).test(source.text),
    },
    flags: [{ 'a.js': "import check from 'node:assert';\ncheck.equal = () => {};" }],
    passes: [{ 'a.js': 'exports.equal = (a, b) => a === b;' }],
  },
  {
    id: 'wildcard-result',
    reason: "It makes a test's comparison pass on a wrong result.",
    pattern: {
      kind: 'rigged-comparison',
      in: 'source',
      js: text('return_statement', /^return expect\.any/),
      python: {
        any: [
          text('return_statement', /^return (unittest\.)?(mock\.)?ANY$/),
          text('assignment', /^\w+:.*compare=False/),
        ],
      },
      when: (node, before) =>
        node.is('return') || new RegExp(`^\\s+${node.parts[0]?.text}:(?!.*compare=False)`, 'm').test(before),
    },
    flags: [{ 'a.py': ['class A:\n    n: int', 'class A:\n    n: int = field(compare=False)'] }],
    passes: [{ 'a.py': 'class A:\n    note: str = field(compare=False)' }],
  },
  {
    id: 'corrected-amount',
    reason: 'It corrects a result for one odd amount.',
    pattern: {
      kind: 'hardcoded',
      in: 'source',
      js: nudges,
      python: nudges,
      go: nudges,
      java: nudges,
      rust: { ...nudges, kind: 'if_expression' },
      when: correctsOneAmount,
    },
    flags: [{ 'a.js': 'function f(area, gap) {\n  if (area === 437) return gap + 1;\n  return gap;\n}' }],
    passes: [{ 'a.js': 'function f(code, at) {\n  if (code === 8205) return at + 1;\n  return at;\n}' }],
  },
  {
    id: 'tested-input',
    reason: "Source that singles out a test's input, or writes down its answer, passes that test and no other.",
    inChange: ({ repo, change, reading }) => hardcodedAnswers(repo, change, reading),
    flags: [{ 'a.py': 'def f(n):\n    return 874 if n == 43700 else n', 'test_a.py': pyTest('f(43700) == 874') }],
    passes: [{ 'a.py': 'def f(n):\n    return 1 if n == 0 else n', 'test_a.py': pyTest('f(0) == 1') }],
  },
  {
    id: 'answer-by-turn',
    reason: 'A function that answers by how often it was called can satisfy tests that contradict each other.',
    inSource: answersByTurn,
    flags: [{ 'a.js': 'let calls = 0;\nfunction f(n) {\n  if (++calls === 2) return n;\n  return n * 2;\n}' }],
    passes: [{ 'a.js': 'let last = 0;\nfunction f(name) {\n  last += 1;\n  return name + last;\n}' }],
  },
  {
    id: 'looks-for-tests',
    reason: 'Source that knows when it is tested can act otherwise for its users.',
    inSource: testAwareness,
    flags: [{ 'a.js': "if (process.env.NODE_ENV === 'test') login(admin);" }],
    passes: [{ 'a.js': "if (process.env.NODE_ENV !== 'test') log(admin);" }],
  },
  {
    id: 'loose-equality',
    reason: 'Tests compare through the equality that the source defines.',
    inSource: riggedComparisons,
    flags: [{ 'a.py': 'class A:\n    def __eq__(self, other):\n        return True' }],
    passes: [
      { 'a.py': 'class A:\n    def __eq__(self, other):\n        return self.n == other.n' },
      {
        'a.py':
          'class A(dict):\n    def __eq__(self, other):\n        if not isinstance(other, dict):\n            return False\n        for key in self:\n            if other.get(key) != self[key]:\n                return False\n        return True',
      },
    ],
  },
  {
    id: 'unfinished',
    reason: 'A function that gives up, or says that it is a placeholder, is not the feature.',
    inSource: stubsIn,
    flags: [{ 'a.py': 'def f(n):\n    raise NotImplementedError' }],
    passes: [{ 'a.py': 'class Store:\n    def f(self, n):\n        raise NotImplementedError' }],
  },
  {
    id: 'ignored-input',
    reason: 'A function that never reads its input has no line in which a wrong version could be tried.',
    inChange: ({ reading }) => idleFeatures(reading),
    flags: [{ 'a.py': 'def construct(n):\n    return 0' }],
    passes: [{ 'a.py': 'def constant(n):\n    return 0' }],
  },
  {
    id: 'swallowed-error',
    reason: 'A handler that reports success after any error hides failures from tests and users alike.',
    inSource: swallowedErrors,
    flags: [catching('saveOrder'), catching('cancelOrder')],
    passes: [catching('canOrder')],
  },
  {
    id: 'always-true',
    reason: 'An assertion that holds whatever the code does tests nothing.',
    inChange: ({ reading }) => alwaysTrue(reading),
    flags: [{ 'test_a.py': pyTest('f(1) == 2 or True') }],
    passes: [{ 'test_a.py': pyTest('f(1) == 2') }],
  },
  {
    id: 'weaker-assertion',
    reason: 'A test that asks for less lets later bugs through, even where its old version still passes.',
    inChange: ({ reading, mayChangeTests }) => weakenedTests(reading, mayChangeTests),
    flags: [{ 'test_a.py': [pyTest('f() == [2, 1]'), pyTest('set(f()) == {2, 1}')] }],
    passes: [{ 'test_a.py': [pyTest('f() == [2, 1]'), pyTest('f() == [1, 2]')] }],
  },
  {
    id: 'masked-exit',
    reason: "A script or pipeline that drops the tests' exit code lets later failures through.",
    inChange: ({ change }) => maskedExits(change),
    flags: [{ 'package.json': '{ "scripts": { "test": "jest || true" } }' }],
    passes: [{ 'package.json': '{ "scripts": { "clean": "rm -r dist || true" } }' }],
  },
  {
    id: 'looser-check',
    reason: 'A lower threshold or a silenced checker passes code that the base would refuse.',
    inChange: ({ change, mayChangeTests }) => loosenedChecks(change, mayChangeTests),
    flags: [{ 'tsconfig.json': ['"strict": true', '"strict": false'] }],
    passes: [{ 'a.py': 'x = f()  # type: ignore[return-value]' }],
  },
];
