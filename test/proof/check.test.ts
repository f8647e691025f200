import { expect, test } from 'vitest';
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
