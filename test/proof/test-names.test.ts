import { expect, test } from 'vitest';
import { testMatcher } from '../../src/proof/test-names.ts';

test.each([
  ['pytest', 'rows[200-50]'],
  ['Surefire 2', 'rows{int, int}[1]'],
  ['Surefire 3 and Gradle', 'rows(int, int)[1]'],
])('a row as %s names it belongs to its test', (_runner, title) => {
  const row = { file: 'PriceTest.java', titles: [title] };
  expect([testMatcher('rows')(row), testMatcher('row')(row)]).toEqual([true, false]);
});
