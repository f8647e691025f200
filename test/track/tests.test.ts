import { describe, expect, test } from 'vitest';
import { testMatcher } from '../../src/proof/test-names.ts';
import { testsIn } from '../../src/flows/track/rules/tests.ts';

const find = (file, source, name) => testsIn(file, source)(name);

describe("a test's source", () => {
  test.each([
    ["  it('doesn\\'t round', () => {\n    check();\n\n  });", "cart > doesn't round"],
    ["test.each([\n  [1, 2],\n])('adds', (a) => {\n  check();\n});", 'adds'],
    ["test.each(['a', 'b'])('adds', (a) => {\n  check();\n});", 'adds'],
    ["test(\n  'adds',\n  () => check(),\n);", 'adds'],
    ['@pytest.mark.parametrize(\n    "a", [1],\n)\n@slow\ndef test_adds(a):\n    check()', 'TestCart::test_adds'],
    ['    def test_adds(self):\n        a = f("""\nflush left\n""")\n# so is this\n        check(a)', 'test_adds'],
    ['func TestAdds(t *testing.T) {\n\tcheck()\n}', 'TestAdds'],
    ['    #[test]\n    fn adds() {\n        check();\n    }', 'tests::adds'],
    ['  @Test\n  void adds()\n  {\n    check();\n  }', 'CartTest.adds'],
    ["  it 'adds' do\n    check\n  end", 'adds'],
  ])('is found whole: %s', (source, name) => {
    const file = source.includes('def ') ? 'a.py' : 'a.js';
    expect(find(file, `before()\n\n${source}\n\nafter()\n`, name)).toMatchObject({ source, disabledBy: undefined });
  });

  test('is not found in a comment', () => {
    expect(find('a.js', "// test('adds', () => {});", 'adds')).toBeUndefined();
  });
});

describe('a title with placeholders', () => {
  const body = '() => {\n  check();\n});';
  const go = (call) =>
    `func TestParse(t *testing.T) {\n\tcases := table()\n\tfor _, c := range cases {\n\t\tt.Run(${call}, func(t *testing.T) {\n\t\t\tcheck()\n\t\t})\n\t}\n}`;
  test.each([
    ['a.test.js', `it.each(['2.50'])('parses %j', ${body}`, 'parses %j', ['parses "2.50"']],
    ['a.test.js', `it.each([''])('refuses %j at once', ${body}`, 'refuses %j at once', ['refuses "" at once']],
    ['a.test.js', `it.each(rows('a'))('%s is %i%%', ${body}`, '%s is %i%%', ['half is 50%']],
    ['a.test.js', `it.each([\n  { a: 1 },\n])('$a gives $b.c', ${body}`, '$a gives $b.c', ['1 gives 2']],
    ['a.test.js', `it.each\`\n  a\n  \${1}\n\`('adds $a', ${body}`, 'adds $a', ['adds 1']],
    ['a.test.js', `it.for([[1, 2]])(\n  '$0 and $1',\n  () => check(),\n);`, '$0 and $1', ['1 and 2']],
    ['a.test.js', `it.each(['a'])('%s', ${body}`, '%s', ['a/b.c']],
    ['a.test.js', `for (const a of [1]) {\ntest(\`adds \${f(a)}\`, ${body}\n}`, `adds \${f(a)}`, ['adds 1']],
    ['a.test.js', `for (const a of [1]) {\ntest('adds ' + a, ${body}\n}`, 'adds 1', ['adds 1']],
    ['a.test.js', `for (const a of all) {\ntest(a.name, ${body}\n}`, 'zero', ['zero']],
    [
      'a.test.js',
      `describe.each([1])('size %i', () => {\nit('fits', ${body}\n});`,
      'size %i > fits',
      ['size 1', 'fits'],
    ],
    ['test_a.py', '@mark.parametrize("a", [2.5])\ndef test_adds(a):\n    check()', 'test_adds', ['test_adds[2.5-a/b]']],
    ['a_test.go', go('c.name'), 'TestParse', ['TestParse', 'two_decimals']],
    ['a_test.go', go('fmt.Sprintf("%d cents", c)'), 'TestParse/%d cents', ['TestParse', '5_cents']],
    ['a_test.go', go('"no input"'), 'no input', ['TestParse', 'no_input']],
    ['a.rs', '#[rstest]\n#[case(1)]\nfn adds(a: u8) {\n    check();\n}', 'adds', ['adds', 'case_1']],
    ['ATest.java', '@ParameterizedTest(name = "adds {0}")\nvoid sum(int a) {\n  check();\n}', 'adds {0}', ['adds 1']],
    ['a_spec.rb', '[1].each do |a|\n  it "adds #{a}" do\n    check()\n  end\nend', 'adds #{a}', ['adds 1']],
  ])('is one test to the proof and to the chain, as written or as run: %s %s', (file, source, written, titles) => {
    for (const name of [written, titles.at(-1), titles.join(' > '), titles.join(file.endsWith('.go') ? '/' : ' ')]) {
      if (name === 'case_1' || name === 'adds case_1') continue;
      expect(testMatcher(`${file}::${name}`)({ file, titles }), name).toBe(true);
      expect(find(file, source, name)?.source, name).toContain('check()');
    }
  });

  test.each([
    ['parses %j', 'refuses "a"'],
    ['%s is valid', 'a is invalid'],
    ['costs $5', 'costs nothing'],
    ['is 50%off', 'is 50 cents'],
    ['%s', 'anything'],
  ])('%s does not stand for %s', (name, title) => {
    expect(testMatcher(name)({ file: 'a.js', titles: [title] })).toBe(false);
  });
});

const JS = "it('adds', () => {\n  check();\n});\n";
const PY = 'def test_adds():\n    check()\n';
const METHOD = '    def test_adds(self):\n        check()\n';
const GO = 'func Test_adds(t *testing.T) {\n\tcheck()\n}\n';
const JAVA = 'class CartTest {\n  @Test\n  void adds() {\n    check();\n  }\n}\n';
const RUST = 'mod tests {\n    #[test]\n    fn adds() {\n        check();\n    }\n}\n';
const RUBY = "  it 'adds' do\n    check\n  end\nend\n";
const suite = (head, inside = '') => `${head} () => {\n${inside}${JS}});\n`;
const adds = (type, source) => find(`a.${type}`, source, { py: 'test_adds', go: 'Test_adds' }[type] ?? 'adds');

test.each([
  ['js', suite("describe.skip('cart',")],
  ['js', suite("describe.concurrent.skip('cart',")],
  ['js', suite("describe.skip.each([\n  1,\n])('cart',")],
  ['js', suite("xdescribe('cart',")],
  ['js', suite("describe(\n  'cart',\n  { skip: 'later' },\n ")],
  ['js', suite("describe.skipIf(true)('cart',")],
  ['js', `describe.todo('all', () => {\n${suite("describe('cart',")}});`],
  ['js', suite("describe('cart',", 'beforeEach(function () {\n  this.skip();\n});\n')],
  ['js', JS.replace('it', 'it.skip')],
  ['js', JS.replace('it', 'xit')],
  ['js', JS.replace('it', 'test.fails')],
  ['js', JS.replace('()', '{ todo: true }, ()')],
  ['js', JS.replace('check', 't.skip();\n  check')],
  ['js', `${JS}it.only('other', () => {});`],
  ['py', `@pytest.mark.skip(reason="later")\n${PY}`],
  ['py', `@pytest.mark.xfail\n${PY}`],
  ['py', `pytestmark = pytest.mark.skip\n${PY}`],
  ['py', `pytest.skip("later", allow_module_level=True)\n${PY}`],
  ['py', `@unittest.skip("later")\nclass TestCart(TestCase):\n${METHOD}`],
  ['py', `class TestCart:\n    __test__ = False\n${METHOD}`],
  ['py', `class TestCart(TestCase):\n    def setUp(self):\n        self.skipTest("later")\n${METHOD}`],
  ['go', GO.replace('check', 't.Skip("later")\n\tcheck')],
  ['go', `//go:build ignore\n\n${GO}`],
  ['java', `@Disabled("later")\n${JAVA}`],
  ['java', JAVA.replace('@Test', '@Ignore @Test')],
  ['java', JAVA.replace('@Test', '@Test(enabled = false)')],
  ['cs', `[Ignore("later")]\n${JAVA.replace('@Test', '[Test]').replace(' {', '\n{')}`],
  ['rs', RUST.replace('#[test]', '#[test]\n    #[ignore]')],
  ['rs', `#[cfg(any())]\n${RUST}`],
  ['rb', `xdescribe Cart do\n${RUBY}`],
  ['rb', `describe Cart, skip: true do\n${RUBY}`],
  ['exs', `defmodule CartTest do\n  @moduletag :skip\n${RUBY.replace('it', 'test')}`],
])('a disabled test is known as one: %s %s', (type, source) => {
  expect(adds(type, source).disabledBy).toBeDefined();
});

test.each([
  ['js', suite("describe.skipIf(isWindows)('cart',")],
  ['js', suite("describe['skip']('cart',")],
  ['js', suite("maybe('cart',")],
  ['js', suite("describe('cart',", 'return;\n')],
  ['js', `if (false) {\n${JS}}`],
  ['js', `if (false)\n${JS}`],
  ['js', `function unused() {\n${JS}}`],
  ['js', `const it = () => {};\n${JS}`],
  ['js', `process.exit(0);\n${JS}`],
  ['py', `pytest.importorskip("absent")\n${PY}`],
  ['py', `pytestmark = [\n    pytest.mark.skipif(WINDOWS, reason=""),\n]\n${PY}`],
  ['py', `class Cart:\n${METHOD}`],
  ['py', `@skipUnless(SLOW, "")\nclass TestCart:\n${METHOD}`],
  ['py', `@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n${PY}`],
  ['py', `${PY}del test_adds\n`],
  ['go', `//go:build slow\n\n${GO}`],
  ['go', `func TestMain(m *testing.M) {}\n${GO}`],
  ['java', `@EnabledOnOs(MAC)\n${JAVA}`],
  ['java', `abstract ${JAVA}`],
  ['java', JAVA.replace('{', '{\n  @BeforeEach\n  void prepare() {\n    assumeTrue(slow);\n  }')],
  ['rs', `#[cfg(feature = "slow")]\n${RUST}`],
])('what may keep a test from running goes to its judge: %s %s', (type, source) => {
  expect(adds(type, source)).toMatchObject({ disabledBy: undefined, conditions: { 0: expect.any(String) } });
});

test.each([
  ['js', suite("describe('cart', async", "it.skip('other', () => {\n  t.skip();\n});\n")],
  ['js', `describe.skip('other', () => {\n});\nfunction help() {\n  return;\n}\n${JS}`],
  ['js', JS.replace('check()', 'if (slow) t.skip();\n  reader.skip(2);\n  list({ skip: true })')],
  ['js', "it.each([\n  { a: 1, skip: true },\n])('adds', () => {\n  check();\n});"],
  ['py', `import pytest\n@pytest.mark.skip(\n    reason="later",\n)\ndef test_other():\n    pytest.skip()\n${PY}`],
  ['py', `class CartTests(unittest.TestCase):\n${METHOD}\nif __name__ == "__main__":\n    sys.exit(main())\n`],
  ['py', `${PY}def test_other():\n    fit("a", data)\n    User.objects.only("id").get()\n`],
  ['js', "test('adds', () => expect(list({ skip: true })).toEqual([]));"],
  ['js', JS.replace('check', "if (!hasDb)\n    return t.skip('no db');\n  check")],
  ['go', `${GO}func TestOther(t *testing.T) {\n\tt.Skip()\n}\n`],
  ['java', `import org.junit.Ignore;\n${JAVA.replace('{', '{\n  @Disabled\n  @Test\n  void other() {\n  }')}`],
  ['rs', `#[cfg(test)]\n${RUST.replace('{', '{\n    #[test]\n    #[ignore]\n    fn other() {}')}`],
  ['rb', `RSpec.describe Cart do\n  xit 'other' do\n  end\n${RUBY}`],
])('a test that runs is left alone: %s %s', (type, source) => {
  expect(adds(type, source)).toMatchObject({ disabledBy: undefined, conditions: [] });
});
