import { expect, test } from 'vitest';
import { readReceipt, receiptProblems } from '../../src/proof/receipt.ts';
import { ADD, REFACTOR } from './calculator.ts';
import { PASSED, sealed } from './sealed.ts';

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
