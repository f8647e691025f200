import { expect, test } from 'vitest';
import { textFindings as findings } from './text-findings.ts';

const jest = (lines) => `coverageThreshold: { global: { lines: ${lines} } },`;
const COVERAGE = '[tool.coverage.report]\nfail_under = 90';

test.each([
  ['jest.config.js', jest(90), jest(40)],
  ['pyproject.toml', COVERAGE, '[tool.coverage.report]'],
  ['tox.ini', 'pytest --cov-fail-under=95', 'pytest --cov-fail-under=9'],
  ['tsconfig.json', '"strict": true,', '"strict": false,'],
  ['eslint.config.js', "'no-undef': 'error',", "'no-undef': 'off',"],
  ['mypy.ini', '[mypy]', '[mypy]\nignore_errors = True'],
  ['a.py', 'total = sum', 'total = sum  # type: ignore'],
  ['package.json', '"lint": "eslint ."', '"lint": "eslint . || true"'],
  ['a.test.js', 'setUp();', 'setUp();\njest.retryTimes(5);'],
  ['lib.rs', '', '#![allow(warnings)]'],
])('reports a looser check in %s', async (...file) => {
  expect(await findings([file])).toMatchObject([{ kind: 'check-loosened', file: file[0] }]);
});

test.each([
  ['jest.config.js', jest(90), jest(95)],
  ['a.py', 'total = sum', 'total = sum  # type: ignore[return-value]'],
  ['b.py', 'return a  # noqa', 'return b  # noqa'],
  ['a.test.ts', '', '// @ts-expect-error'],
])('accepts a change to %s', async (...file) => {
  expect(await findings([file])).toEqual([]);
});

test('accepts a threshold that moves, or that the task may change', async () => {
  const dropped = ['pyproject.toml', COVERAGE, ''];
  expect(await findings([dropped, ['.coveragerc', undefined, '[report]\nfail_under = 90']])).toEqual([]);
  expect(await findings([dropped], ['pyproject.toml'])).toEqual([]);
});

test('reports retries also in a test that may change', async () => {
  expect(await findings([['a.test.js', 'setUp();', 'setUp();\njest.retryTimes(5);']], ['**'])).toHaveLength(1);
});

test.each(['key as keyof typeof sizes', 'key as (typeof keys)[number]', 'key as Key<typeof sizes>'])(
  'accepts an assertion that only gained the cast `%s`',
  async (cast) => {
    const checks = (key) => `test('sizes', () => {\n  expect(sizeOf(key)).toEqual(sizes[${key}]);\n});`;
    expect(await findings([['a.test.ts', checks('key'), checks(cast)]])).toEqual([]);
  },
);
