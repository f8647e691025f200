import { expect, test } from 'vitest';
import { ledgerFiles } from '../../src/artifacts/ledger.ts';
import { loadContract } from '../../src/contracts/contract.ts';
import { briefOf } from '../../src/flows/feature/feature.ts';
import { testsNamedAfter } from '../../src/lib/test-paths.ts';
import { describePaths } from '../../src/lib/writable-paths.ts';
import { handOver } from '../../src/steps/agent/hand-over.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { changes, files, inTurn, simulate } from './world.ts';

const MEDIUM = { files: files(4), contract_change: true };
const textOf = ({ brief }) => brief.map(({ text }) => text ?? '').join('\n');

test('the architect gets one list of criteria, and each decision once', async () => {
  const { call } = await simulate({
    impact: { ...MEDIUM, criteria: [{ text: 'A first guess', kind: 'new' }] },
    requirements: { decisions: [{ text: 'Round each line', rationale: 'Totals add up' }] },
  });
  const text = textOf(call('architecture'));
  expect(text.match(/AC-1/g)).toHaveLength(1);
  expect(text.match(/Round each line/g)).toHaveLength(1);
  expect(text).not.toMatch(/A first guess|Needs your attention/);
});

test('a checklist goes only to a design that it bears on', async () => {
  const { call } = await simulate({ impact: MEDIUM });
  const skillsFor = (topics) => loadContract('architect', undefined, topics).skills;
  expect(skillsFor(call('architecture').topics)).toEqual(['analysis-discipline', 'constraint-taxonomy']);
  expect(skillsFor(['db'])).toContain('migration-safety');
});

test("red and green get the impact assessment's warnings, and the planner its files", async () => {
  const { call } = await simulate({ impact: { ...MEDIUM, gaps: 'The parser drops a leading minus.' } });
  for (const task of ['red', 'green']) expect(textOf(call(task))).toContain('drops a leading minus');
  expect(call('plan').brief).toContainEqual({ files: files(4).map(({ path }) => path), testsAt: 'base' });
});

test('a path is never both allowed and refused', () => {
  const paths = { allow: ['src/a.ts', 'test/a.ts'], deny: ['test/a.ts'] };
  expect(describePaths(paths)).toBe('src/a.ts');
  expect(describePaths({ ...paths, tests: true })).toBe('src/a.ts, test files; except test/a.ts');
});

test('a pure refactor has no pm and no red stage', async () => {
  const criteria = [{ text: 'It still works', kind: 'kept' }];
  const { tasks } = await simulate({ impact: { files: files(4), kind: 'refactor', criteria } });
  expect(tasks.slice(0, 3)).toEqual(['impact', 'plan', 'implement']);
});

test('the tests that were seen to fail stay bound, whatever green calls them', async () => {
  const bound = (title) => ({ tests: [{ criterion: 'AC-1', titles: [title] }] });
  const { feature } = await simulate({ impact: MEDIUM, red: bound('new'), green: bound('a guess') });
  expect(feature.work.criteria[0].tests).toEqual(['new']);
});

test('reviewers share a brief, and a change to the README calls no test verifier', async () => {
  const { tasks, call } = await simulate({
    impact: { files: files(4) },
    fix: { writes: ['README.md'] },
    'review gate': inTurn(changes('Fix the table in the README')),
  });
  expect(tasks.slice(tasks.indexOf('fix'))).not.toContain('test-verification');
  expect(call('test-verification')).toMatchObject({ sharesBrief: true, brief: call('review').brief });
});

test("a decision gives way when the person's change overturns it, and not on an agent's word alone", async () => {
  const decisions = ['Accept hex', 'Round each line'].map((text) => ({ text, rationale: 'It is usual' }));
  const { feature } = await simulate({
    impact: MEDIUM,
    requirements: { decisions },
    green: { overturned: ['D2'] },
    fix: { overturned: ['d1'] },
    'review gate': inTurn(changes('Do not accept hex')),
  });
  const text = textOf({ brief: briefOf(feature, 'requirements') });
  expect(text.match(/Accept hex|Round each line/g)).toEqual(['Accept hex', 'Round each line']);
  expect(text.match(/D\d(?= decided)/g)).toEqual(['D2']);
  expect(ledgerFiles(feature.ledger)['ledger/decisions.md']).toContain('Accept hex');
});

test('a long test file is handed over by its start and its end, and other files whole', () => {
  const cwd = scratch();
  const text = Array.from({ length: 400 }, (_, index) => `// This is line number ${index + 1}.`).join('\n');
  writeFiles(cwd, { 'src/a.js': text, 'test/a.test.js': text });
  const [source, tests] = handOver({ cwd, mayRead: () => true }, ['src/a.js', 'test/a.test.js']);
  expect(source.text).toContain(text);
  expect(tests.text).toMatch(/number 50\.\n\[Lines 51 to 350 .*\n.*number 351\./);
});

test.each([
  ['src/query.ts', 'test/query.test.ts'],
  ['packages/b/src/query.ts', 'packages/b/test/query.spec.ts'],
  ['src/cart/index.js', 'test/cart.test.js'],
  ['shop/tax.py', 'tests/test_tax.py'],
  ['src/main/java/Price.java', 'src/test/java/PriceTest.java'],
])('the tests of %s are in %s', (source, tests) => {
  const others = ['test/query.test.ts', 'packages/a/test/query.spec.ts', 'test/fixtures/tax.py', source];
  expect(testsNamedAfter([source], [...others, tests])).toEqual([tests]);
});
