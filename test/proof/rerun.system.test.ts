import { expect, test } from 'vitest';
import { ADD, ADDS, calculator, REFACTOR, testFile, testOf } from './calculator.ts';
import { PASSED, sealed } from './sealed.ts';

test('--rerun bypasses the cache', async () => {
  const { kairos, check, runs } = await sealed(REFACTOR);
  await check('--base', 'HEAD~1');
  expect((await kairos('verify', '--rerun')).code).toBe(0);
  expect(runs()).toBe(2);
});

test('--rerun exposes a receipt that was made up', async () => {
  const { kairos } = await sealed({ 'calc.mjs': ADD.replace('+', '-') });
  expect(await kairos('verify', '--rerun')).toMatchObject({ code: 1, stdout: expect.stringContaining('1 failed') });
});

const BROKEN = { 'calc.mjs': ADD.replace('+', '-') };
const SKIPPED = { 'test/calc.test.mjs': testFile(ADDS.replace('test(', 'test.skip('), testOf('zero', 'add(0, 0)', 0)) };
const waiving = (...waivedFailures) => ({ terms: { mayChangeTests: [], waivedFailures } });

test.each(['test', 'test/calc.test.mjs::adds'])(
  '--rerun ignores a waiver of %s, which passes on the base',
  async (id) => {
    const checks = [{ ...PASSED, tests: { passed: 3, failed: 0, skipped: 0 } }];
    const { kairos } = await sealed(BROKEN, { ...waiving(id), checks });
    const { code, stdout } = await kairos('verify', '--rerun');
    expect(code).toBe(1);
    expect(stdout).not.toContain('3 passed');
  },
);

test('--rerun honours a waived failure that the base has too, and lists it', async () => {
  const project = calculator({ files: { 'test/old.test.mjs': testFile(testOf('is old', 'add(1, 1)', 3)) } });
  const { kairos } = await sealed(REFACTOR, waiving('test'), project);
  expect(await kairos('verify', '--rerun')).toMatchObject({ code: 0, stdout: expect.stringContaining('::is old') });
});

test('--rerun takes the base from the target branch, and asks for it where there is none', async () => {
  const project = calculator();
  project.git('switch', '-qc', 'work');
  project.write(SKIPPED);
  const { kairos, git } = await sealed(BROKEN, { base: project.commit() }, project);
  const skipped = { code: 1, json: { seen: { base: project.base, findings: [{ kind: 'test-skipped' }] } } };
  expect(await kairos('verify', '--rerun', '--json')).toMatchObject(skipped);
  git('branch', '-m', 'main', 'release');
  expect(await kairos('verify', '--rerun')).toMatchObject({ code: 2, stderr: expect.stringContaining('--base') });
  expect(await kairos('verify', '--rerun', '--base', 'release', '--json')).toMatchObject(skipped);
});

test('--rerun lists the tests that were let change, and each waived finding as it saw it', async () => {
  const first = await sealed(SKIPPED);
  const [finding] = (await first.kairos('verify', '--rerun', '--json')).json.seen.findings;
  const { kairos } = await sealed(
    { ...SKIPPED, 'test/more.test.mjs': testFile(testOf('more', 'add(1, 1)', 2)) },
    {
      terms: { mayChangeTests: ['test/m*'], waivedFailures: [] },
      waivers: [{ finding: { ...finding, kind: 'typo', file: 'README.md' }, reason: 'Harmless', by: 'Test User' }],
    },
  );
  const { code, stdout } = await kairos('verify', '--rerun');
  expect(code).toBe(0);
  expect(stdout).toMatch(/test\/more\.test\.mjs[^]*test-skipped[^]*Harmless/);
  expect(stdout).not.toContain('README.md');
});

test("--rerun sees a commit that is on the local main branch and not on origin's", async () => {
  const project = calculator();
  project.git('update-ref', 'refs/remotes/origin/main', project.base);
  project.write(SKIPPED);
  const { kairos } = await sealed(BROKEN, { base: project.commit() }, project);
  expect(await kairos('verify', '--rerun')).toMatchObject({ code: 1, stdout: expect.stringContaining('test-skipped') });
});
