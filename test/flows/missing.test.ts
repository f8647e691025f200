import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { requiredCoverage } from '../../src/proof/coverage.ts';
import { splitFrontmatter } from '../../src/lib/markdown.ts';
import { createProject } from '../support/project.ts';
import { changes, files, inTurn, PASSING, simulate } from './world.ts';

const HALF_DONE = { impact: { files: files(2) }, implement: { writes: ['src/file0.js', 'test/new.test.js'] } };
const SUBMODULE = { cause: 'submodule', paths: ['vendor/lib/a.js'], commit: 'saved' };
const named = (gate, path) => gate.attention.filter((line) => line.includes(path)).length;

test('a planned file that the writer never changed waits for a person, and is on the last screen', async () => {
  const { gates, asked, outcome } = await simulate(HALF_DONE);
  expect(asked).toEqual(['start', 'review']);
  expect([gates.at(-1).clear, named(gates.at(-1), 'src/file1.js')]).toEqual([false, 1]);
  expect(outcome.lines.join()).toContain('src/file1.js');
});

test('once a fix has changed it, it is named no more', async () => {
  const { outcome } = await simulate({ ...HALF_DONE, 'review gate': inTurn(changes('Do the other file too')) });
  expect(outcome.lines.join()).not.toContain('not changed');
});

test('tests in a file of another name stand for the planned one', async () => {
  const planned = [...files(1), { path: 'test/planned.test.js', kind: 'test', change: 'Add' }];
  const { gates, outcome } = await simulate({ ...HALF_DONE, impact: { files: planned } });
  expect(gates.at(-1).clear).toBe(true);
  expect(outcome.lines.join()).toMatch(/test\/planned.test.js.*test\/new.test.js/);
});

test.each([
  [['test/e2e/pay.test.js'], ['test/new.test.js']],
  [['test/pay.test.js'], ['test/helper.js', 'test/case.json']],
  [['test/pay.test.js', 'test/refund.test.js'], ['test/new.test.js']],
])('the planned tests %j are not all excused by %j', async (paths, writes) => {
  const { gates } = await simulate({
    impact: { files: [...files(1), ...paths.map((path) => ({ path, kind: 'test', change: 'Add' }))] },
    implement: { writes: ['src/file0.js', ...writes] },
  });
  expect([gates.at(-1).clear, named(gates.at(-1), paths.at(-1))]).toEqual([false, 1]);
});

test('with no later gate, the run stops before sealing, and can send the implementer back', async () => {
  const { asked, tasks, outcome } = await simulate({
    ...HALF_DONE,
    'review gate': { by: 'rule' },
    'missing gate': changes('Finish it'),
  });
  expect(asked.filter((id) => id === 'missing')).toHaveLength(1);
  expect(tasks).toContain('fix');
  expect(outcome.lines.join()).not.toContain('not changed');
});

test('work that was left out at the last gate gets a gate of its own, once', async () => {
  const { gates, asked, outcome } = await simulate({ leftOut: (_, count) => (count > 0 ? [SUBMODULE] : []) });
  expect(asked).toEqual(['start', 'review', 'missing']);
  expect([Boolean(gates.at(-1).clear), named(gates.at(-1), 'vendor/lib/a.js')]).toEqual([false, 1]);
  expect(outcome.lines.join()).toContain('vendor/lib/a.js');
});

test.each([
  [12, undefined, 'UNKNOWN', 'READY'],
  [75, 90, 'FAIL', 'NEEDS_FIXES'],
  [90, 90, 'PASS', 'READY'],
])('coverage of %s against a threshold of %s is %s', async (coverage, threshold, status, verdict) => {
  const { texts } = await simulate({
    impact: { files: files(3) },
    prove: { checks: [{ ...PASSING, coverage }], requiredCoverage: threshold },
  });
  expect(parse(splitFrontmatter(texts['05-test-verification.md']).head)).toMatchObject({
    status: verdict,
    coverage_summary: { status, line: coverage },
  });
});

test.each([
  ['package.json', '{ "jest": { "coverageThreshold": { "global": { "branches": 5, "lines": 80 } } } }', 80],
  ['package.json', '{ "scripts": { "test": "c8 --check-coverage --lines 95 node --test" } }', 95],
  ['package.json', '{ "eslintConfig": { "rules": { "max-lines": 2 } } }', undefined],
  ['pyproject.toml', '[tool.coverage.report]\n# fail_under = 10\nfail_under = 87.5', 87.5],
])('reads the threshold in %s', async (name, text, threshold) => {
  expect(await requiredCoverage(createProject({ [name]: text }).repo, 'HEAD')).toBe(threshold);
});
