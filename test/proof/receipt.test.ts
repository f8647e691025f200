import { expect, test } from 'vitest';
import { readReceipt, receiptProblems, sealReceipt } from '../../src/proof/receipt.ts';
import { ADD, calculator, REFACTOR } from './calculator.ts';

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

async function sealed(files, changes = {}) {
  const project = calculator();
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
