import { expect, test } from 'vitest';
import { readReceipt, receiptProblems, sealReceipt } from '../../src/proof/receipt.ts';
import { ADD, ADDS, calculator, REFACTOR, testFile, testOf } from './calculator.ts';

const PASSED = {
  name: 'test',
  command: 'npm test',
  passed: true,
  exitCode: 0,
  timedOut: false,
  durationMs: 1,
  cached: false,
  partial: false,
  failing: [],
};

async function sealed(files, changes = {}, project = calculator()) {
  project.git('switch', '-qC', 'work');
  project.write(files);
  const commit = project.commit('Swap the operands');
  const receipt = {
    version: 1,
    run: 'swap',
    base: project.base,
    tree: project.git('rev-parse', 'HEAD^{tree}'),
    result: 'verified',
    checks: [PASSED],
    criteria: [
      {
        id: 'AC-1',
        text: 'Fixes PROJ-9 and #12 for @team [skip ci]\nand more',
        kind: 'manual',
        tests: [],
        state: 'manual',
        results: [],
      },
    ],
    terms: { mayChangeTests: [], waivedFailures: [] },
    waivers: [],
    gates: [{ gate: 'plan', choice: 'approve', by: 'Test User', via: 'terminal', subject: 'abc' }],
    models: [{ role: 'writer', model: 'small', costUsd: 0.25 }],
    costUsd: 0.25,
    ...changes,
  };
  project.git('reset', '-q', '--hard', await sealReceipt(project.repo, commit, receipt));
  return { ...project, receipt };
}

test('travels in the last commit, as text that no host acts on', async () => {
  const { repo, git, receipt, kairos, runs } = await sealed(REFACTOR);
  expect(await readReceipt(repo, 'HEAD')).toEqual(receipt);
  expect(git('log', '--format=%s')).toBe('Swap the operands\nStart');
  expect(git('log', '-1', '--format=%B')).not.toMatch(/Fixes PROJ|#12|@team|\[skip ci\]/);
  expect(await kairos('verify')).toMatchObject({ code: 0, stdout: expect.stringContaining('by Test User') });
  expect(runs()).toBe(0);
});

test("0.1.0's trailer still verifies", async () => {
  const { repo, git, receipt } = await sealed(REFACTOR);
  const message = `Swap\n\nKairos-Receipt: ${JSON.stringify(receipt)}`;
  const old = git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD^', '-m', message);
  expect([await readReceipt(repo, old), await receiptProblems(repo, old)]).toEqual([receipt, []]);
});

test('holds for no other tree, and for no later commit', async () => {
  const { repo, git, write, commit } = await sealed(REFACTOR);
  write({ 'calc.mjs': ADD });
  git('commit', '-qa', '--amend', '--no-edit', '--allow-empty');
  expect(await receiptProblems(repo, 'HEAD')).toEqual([expect.stringContaining('changed after the proof')]);
  commit('More');
  expect(await receiptProblems(repo, 'HEAD')).toEqual([expect.stringContaining('carries no receipt')]);
  commit('More\n\nKairos-Receipt: {"version":1}');
  expect(await receiptProblems(repo, 'HEAD')).toEqual([expect.stringContaining('damaged')]);
});

test.each([
  ['lists no test run', { checks: [] }],
  ['nobody waived', { checks: [{ ...PASSED, passed: false }] }],
  ['Only part', { checks: [{ ...PASSED, partial: true }] }],
  [
    "results don't show",
    { criteria: [{ id: 'AC-1', text: '', kind: 'new', tests: [], state: 'proven', results: [] }] },
  ],
])('is incomplete where it says: %s', async (problem, changes) => {
  const { repo } = await sealed(REFACTOR, changes);
  expect(await receiptProblems(repo, 'HEAD')).toEqual([expect.stringContaining(problem)]);
});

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
