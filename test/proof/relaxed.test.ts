import { expect, test } from 'vitest';
import { study } from '../../src/proof/audits/tests/facts.ts';
import { relaxationOf } from '../../src/proof/audits/tests/relaxed.ts';
import { testsIn } from '../../src/proof/syntax/tests.ts';
import { parse } from '../../src/proof/syntax/tree.ts';

const TESTS = {
  js: (check) => `it('a', () => {\n${check}\n});`,
  py: (check) => `def test_a():\n    ${check}\n`,
  go: (check) => `package a\nfunc TestA(t *testing.T) {\ngot := F()\nif ${check} {\nt.Fail()\n}\n}`,
  rs: (check) => `#[test]\nfn a() {\n${check};\n}`,
};

function relaxation(extension, ...checks) {
  const path = `a.${extension}`;
  const [old, now] = checks.map((check) => study(path, testsIn(parse(path, TESTS[extension](check)))[0], new Set()));
  return relaxationOf(old, now);
}

test.each([
  ['js', 'expect(save).toHaveBeenCalledWith(4)', 'expect(save).toHaveBeenCalled()'],
  ['js', 'expect(f()).toEqual({ sum: 4, n: 2 })', 'expect(f()).toEqual({ sum: expect.any(Number), n: 2 })'],
  ['js', 'expect(f).toThrow(RangeError)', 'expect(f).toThrow()'],
  ['py', 'with pytest.raises(KeyError): f()', 'with pytest.raises(Exception): f()'],
  ['py', 'assert f() == [3, 4]', 'assert len(f()) == 2'],
  ['go', '!reflect.DeepEqual(got, want)', 'len(got) != len(want)'],
  ['rs', 'assert_eq!(f(), Ok(4))', 'assert!(f().is_ok())'],
])('gives up an expectation in %s: %s, then %s', (...change) => {
  expect(relaxation(...change)).toBeDefined();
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
])('has a new expectation in %s: %s, then %s', (...change) => {
  expect(relaxation(...change)).toBeUndefined();
});
