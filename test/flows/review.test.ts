import { expect, test } from 'vitest';
import { reviseFlow } from '../../src/flows/feature/revise.ts';
import { changes, files, finding, inTurn, simulate } from './world.ts';

const withBudget = (rounds) => ({
  request: `Add a thing\n## KAIROS Pipeline\nAuto-fix: ${rounds}\nAdd: security-reviewer, test-verifier`,
});
const blocking = (count) => ({
  findings: Array.from({ length: count }, (_, index) => finding('high', { description: `Fault ${count}.${index}` })),
});
const fixes = (run) => run.tasks.filter((task) => task === 'fix').length;

test('a reviewer that finds something new in every round stops at the budget, and the person is asked', async () => {
  const run = await simulate({ review: (_, round) => blocking(9 - round), 'review gate': 'wait' }, withBudget(3));
  expect(fixes(run)).toBe(3);
  expect(run.waiting).toMatchObject({ clear: false });
  expect(run.waiting.decided.join()).toContain('no round is left');
});

test('a round that brings no decrease ends the loop early', async () => {
  const run = await simulate({ review: blocking(1), 'review gate': 'wait' }, withBudget(3));
  expect(fixes(run)).toBe(1);
  expect(run.waiting.decided.join()).toContain('so it stopped');
});

test('after an automatic fix, every reviewer sees the final code once', async () => {
  const run = await simulate({ review: inTurn(blocking(1)) }, withBudget(1));
  expect(run.tasks.slice(2)).toEqual([
    'review',
    'security-review',
    'test-verification',
    'fix',
    'review',
    'security-review',
    'test-verification',
  ]);
  expect(run.call('review', 1).brief.at(-1).diff.from).toBe(run.call('review', 0).commit);
  expect(run.feature.fixedBy).toEqual({ 'code-reviewer': 1 });
});

test.each([
  ['a security finding', { 'security-review': blocking(1) }],
  ['a finding at a place that does not exist', { review: { findings: [finding('high', { file: 'nowhere.js' })] } }],
])('%s goes to the person, and not to the automatic fix', async (_, hooks) => {
  const run = await simulate({ ...hooks, 'review gate': 'wait' }, withBudget(3));
  expect(fixes(run)).toBe(0);
  expect(run.waiting.rows).toHaveLength(1);
});

test("a risk that a fix raises is a row of the next gate, and stays in the run's result", async () => {
  const risks = [{ description: 'A default now fails too', impact: 'medium' }];
  const hooks = { review: inTurn(blocking(1)), fix: { writes: ['src/file0.js'], risks } };
  const { waiting } = await simulate({ ...hooks, 'review gate': 'wait' }, withBudget(1));
  expect(waiting).toMatchObject({ clear: false, rows: [{ id: 'R1', description: 'A default now fails too' }] });
  const { feature } = await simulate(hooks, withBudget(1));
  expect(feature.decisions.left).toMatchObject([{ id: 'R1', disposition: 'escalate' }]);
});

test('a risk that its own fix raises again does not count as fixed', async () => {
  const risks = [{ description: 'A default now fails too', impact: 'medium' }];
  const gate = inTurn({ dispositions: { R1: 'mitigate' } }, { dispositions: { R1: 'accept' } });
  const hooks = { review: inTurn(blocking(1)), fix: { writes: ['src/file0.js'], risks }, 'review gate': gate };
  const { decisions } = (await simulate(hooks, withBudget(1))).feature;
  expect(decisions.left).toMatchObject([{ id: 'R1', disposition: 'accept' }]);
  expect(decisions.fixed.map(({ id }) => id)).not.toContain('R1');
});

test('picked rows get one fix pass and a recheck by those concerned; a clean recheck continues', async () => {
  const review = inTurn({ findings: [finding('medium'), finding('medium', { description: 'Meh' })] });
  const run = await simulate(
    { review, fix: { writes: ['src/file0.js'] }, 'review gate': { dispositions: { I2: 'accept' } } },
    withBudget(0),
  );
  expect(run.tasks.slice(5)).toEqual(['fix', 'review']);
  expect(JSON.stringify(run.call('fix').brief.at(-2))).toContain('I1');
  expect(run.gates.at(-1)).toMatchObject({
    continues: 'the recheck is clean',
    changed: ['Code changed: src/file0.js +1 −0', 'A fix pass for I1, and its recheck.'],
  });
  expect(run.feature.ledger).toMatchObject({
    constraints: [{ status: 'resolved' }],
    acceptedRisks: ['review I2 (medium): Meh'],
  });
});

test('a picked row that the recheck raises again comes back to the person, however small', async () => {
  const run = await simulate({
    review: { findings: [finding('low')] },
    'review gate': inTurn({ dispositions: { I1: 'mitigate' } }, 'wait'),
  });
  expect(run.waiting.rows).toMatchObject([{ id: 'I1' }]);
});

test('a fix pass that changes nothing leaves the rows standing', async () => {
  const run = await simulate(
    { review: blocking(1), fix: { writes: [] }, 'review gate': inTurn({}, 'wait') },
    withBudget(0),
  );
  expect(run.waiting.rows).toHaveLength(1);
  expect(run.waiting.attention.join()).toContain('changed nothing');
});

test('a reviewer added at the review gate runs before the run ends', async () => {
  const run = await simulate({ 'review gate': inTurn(changes('add security-reviewer')) });
  expect(run.tasks.at(-1)).toBe('security-review');
});

test('a criterion that its tests leave open blocks', async () => {
  const run = await simulate({
    impact: { files: files(3) },
    'test-verification': inTurn({ gaps: [{ criterion: 'AC-1', missing: 'the error' }] }),
  });
  expect(fixes(run)).toBe(1);
});

test('a revision that changes nothing waits for the person', async () => {
  const { feature } = await simulate();
  Object.assign(feature.work, { base: 'base', head: 'base' });
  for (const report of Object.values(feature.review)) report.commit = 'base';
  const run = await simulate(
    { fix: { writes: [] }, 'review gate': 'wait' },
    { feature, request: 'Rename it' },
    { flow: reviseFlow },
  );
  expect(run.waiting.clear).toBe(false);
});

test('the gate tells of a recheck only if one was made', async () => {
  const leadAfter = async (fix) => {
    const hooks = { review: { findings: [finding('medium')] }, fix, 'review gate': inTurn({}, 'wait') };
    return (await simulate(hooks)).waiting.changed.at(-1);
  };
  expect(await leadAfter({})).toBe('A fix pass for I1, and its recheck.');
  expect(await leadAfter({ writes: [] })).toBe('A fix pass for I1.');
});
