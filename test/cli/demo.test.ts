import { expect, test } from 'vitest';
import { createProject, scratch } from '../support/project.ts';

test('the demo needs no account or terminal, and catches a false "done"', async () => {
  const { code, json, stderr } = await createProject({}, { env: { TMPDIR: scratch() } }).kairos('demo', '--json');
  expect(stderr).toContain('scripted');
  expect(stderr).toMatch(/all tests pass[\s\S]*engine: ✗[\s\S]*engine: ✓ node --test: 4 passed/);
  expect(stderr).toMatch(/gap at src\/cart\.js:3[\s\S]*5 passed[\s\S]*no gap/);
  expect(json).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(code).toBe(0);
});
