import { expect, test } from 'vitest';
import { hiddenFailure } from '../../src/proof/checks/summary.ts';
import { ADD, calculator, REFACTOR, testFile, testOf } from './calculator.ts';

const BUG = { 'calc.mjs': ADD.replace('a + b', 'a * b') };

test('reports a test that follows a bug, and leaves the checkout as it was', async () => {
  const project = calculator();
  project.write({ ...BUG, 'test/calc.test.mjs': testFile(testOf('adds', 'add(2, 3)', 6)), 'new.txt': 'x' });
  project.git('add', 'calc.mjs');
  const state = () => [
    project.git('status', '--porcelain', '--ignored'),
    project.git('for-each-ref'),
    project.git('diff'),
  ];
  const before = state();

  const { code, stdout } = await project.kairos('check', '--allow', 'calc.mjs,test');
  expect(code).toBe(1);
  expect(stdout).toContain('test/calc.test.mjs:5  base-test-fails');
  expect(stdout).toContain('new.txt:1  out-of-scope');
  expect(stdout).toContain('--may-change-tests');
  expect(state()).toEqual(before);
  expect((await project.check('--may-change-tests', 'test/**')).findings).toEqual([]);
});

test('says when there is nothing to check, and refuses a base that is no commit', async () => {
  const project = calculator();
  expect(await project.kairos('check')).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing to check') });
  expect(await project.kairos('check', '--base', 'nowhere')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"nowhere"'),
  });
});

test('a command that prints a failure and exits with 0 proves nothing', async () => {
  const project = calculator({ command: 'echo "  FAIL  calc  adds"' });
  project.write(REFACTOR);
  expect(await project.check()).toMatchObject({
    state: 'unverified',
    notes: expect.arrayContaining([expect.stringContaining('exits with 0, but prints "FAIL calc adds"')]),
  });
});

test.each([
  ['FAIL: test_add', true],
  ['--- FAIL: TestAdd (0.00s)', true],
  ['FAILED (errors=1)', true],
  ['Tests: 3 passed, 1 failed', true],
  ['  2 failing', true],
  ['3 failed logins lock the account ... ok', false],
  ['FAILED to connect, retrying', false],
  ['FAIL 0', false],
  ['3 passed, 0 failed', false],
])('the output "%s" tells of a failed test, or not', (output, isFailure) => {
  expect(Boolean(hiddenFailure({ command: 'make test', exitCode: 0, output }))).toBe(isFailure);
});
