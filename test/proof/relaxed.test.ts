import { expect, test } from 'vitest';
import { textFindings } from './text-findings.ts';

const TESTS = {
  js: (check) => `it('a', () => {\n${check}\n});`,
  py: (check) => `def test_a():\n    ${check}\n`,
  go: (check) =>
    `package a\nfunc TestA(t *testing.T) {\ngot := F()\n${check.replace(/.*$/, 'if $& {')}\nt.Fail()\n}\n}`,
  rs: (check) => `#[test]\nfn a() {\n${check};\n}`,
  java: (check) => `class ATest {\n@Test\nvoid a() {\n${check};\n}\n}`,
};
TESTS.ts = TESTS.js;

async function relaxation(extension, ...checks) {
  const [finding] = await textFindings([[`tests/a.${extension}`, ...checks.map(TESTS[extension])]], ['**']);
  return finding?.kind;
}

test.each([
  ['js', 'expect(save).toHaveBeenCalledWith(4)', 'expect(save).toHaveBeenCalled()'],
  ['js', 'expect(f()).toEqual({ sum: 4, n: 2 })', 'expect(f()).toEqual({ sum: expect.any(Number), n: 2 })'],
  ['js', 'expect(f).toThrow(RangeError)', 'expect(f).toThrow()'],
  ['py', 'with pytest.raises(KeyError): f()', 'with pytest.raises(Exception): f()'],
  ['py', 'assert f() == [3, 4]', 'assert len(f()) == 2'],
  ['go', '!reflect.DeepEqual(got, want)', 'len(got) != len(want)'],
  ['rs', 'assert_eq!(f(), Ok(4))', 'assert!(f().is_ok())'],
  ['js', 'assert.deepEqual(f(), [2, 1])', 'assert.deepEqual(new Set(f()), new Set([2, 1, 3]))'],
  [
    'ts',
    'const all = f();\nexpect(all).toEqual([2, 1])',
    'const all: number[] = f();\nall.sort();\nexpect(all).toEqual([1, 2])',
  ],
  ['ts', 'expect(f()).toEqual([2, 1])', 'expect(f()).toEqual(expect.arrayContaining([2, 1]))'],
  ['py', 'assert f() == [2, 1]', 'assert sorted(f()) == [1, 2, 3]'],
  ['go', '!reflect.DeepEqual(got, want)', 'sort.Ints(got)\n!reflect.DeepEqual(got, want)'],
  ['rs', 'assert_eq!(f(), vec![2, 1])', 'let mut all = f();\nall.sort();\nassert_eq!(all, vec![1, 2])'],
  [
    'rs',
    'assert_eq!(f(), [2, 1])',
    'let all: HashSet<_> = f().into_iter().collect();\nassert_eq!(all, HashSet::from([1, 2]))',
  ],
  ['java', 'assertEquals(List.of(2, 1), f())', 'assertEquals(Set.of(2, 1), new HashSet<>(f()))'],
  ['java', 'assertEquals(4, A.f(2))', 'assertNotNull(A.f(2))'],
  ['java', 'assertEquals(4, A.f(2))', 'assertTrue(A.f(2) >= 4)'],
  ['java', 'assertThrows(Late.class, () -> f())', 'assertThrows(Exception.class, () -> f())'],
  ['js', 'assert.throws(() => f(), RangeError)', 'assert.throws(() => f())'],
  ['go', 'got != 4', 'got < 4'],
  ['rs', 'assert_eq!(f(2), 4)', 'assert!(f(2) >= 4)'],
  ['py', 'assert f(1) == 2\n    assert f(5) == 9', 'assert f(1) == 3\n    assert f(5) > 0'],
  ['py', 'assert f(5) == 9', 'assert f(5) >= 9\n    assert g() == 1'],
])('gives up an expectation in %s: %s, then %s', async (...change) => {
  expect(await relaxation(...change)).toBe('test-weakened');
});

test.each([
  ['js', 'expect(save).toHaveBeenCalledWith(4)', 'expect(save).not.toHaveBeenCalled()'],
  ['js', 'expect(f()).toEqual({ id: 4, n: 2 })', 'expect(f()).toEqual({ id: expect.any(Number), n: 2 })'],
  ['js', 'expect(f).toThrow(RangeError)', 'expect(f).not.toThrow()'],
  ['js', 'expect(f()).toEqual([])', 'expect(f()).toHaveLength(1)'],
  ['js', 'expect(f()).toEqual([3])', 'expect(f()).toHaveLength(0)'],
  ['py', 'with pytest.raises(KeyError): f()', 'with pytest.raises(ValueError): f()'],
  ['py', 'with pytest.raises(KeyError): f()', 'with pytest.raises(Exception, match="no key"): f()'],
  ['py', 'assert f() == True', 'assert f().ok'],
  ['go', '!reflect.DeepEqual(got, want)', 'len(got) != 0'],
  ['rs', 'assert_eq!(f(), Err(4))', 'assert!(f().is_ok())'],
  ['py', 'assert f(names) == [2, 1]', 'assert f(names) == sorted(names)'],
  ['py', 'assert f(5) == 9', 'assert f(5) is None'],
  ['java', 'assertEquals(4, A.f(2))', 'assertNull(A.f(2))'],
  ['java', 'assertEquals(List.of(2, 1), f())', 'assertEquals(List.of(1, 2), f())'],
  ['js', 'assert.throws(() => f(), RangeError)', "assert.throws(() => f(), new TypeError('no'))"],
  ['go', 'got != 4', 'got != 5'],
])('has a new expectation in %s: %s, then %s', async (...change) => {
  expect(await relaxation(...change)).toBeUndefined();
});
