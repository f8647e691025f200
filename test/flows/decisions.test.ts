import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { describeGate } from '../../src/app/text/gate.ts';
import { ledgerFiles } from '../../src/artifacts/ledger.ts';
import { changes, files, finding, inTurn, PASSING, simulate } from './world.ts';

const few = (hooks = {}, input = {}) => simulate({ setup: { gates: 'few' }, ...hooks }, { areas: undefined, ...input });
const criteria = [
  { text: 'A number is parsed', kind: 'new' },
  { text: 'Usage shows 1..10', kind: 'new' },
];
const FEATURE = {
  impact: { files: files(3), contract_change: true },
  requirements: { criteria },
  architecture: { contract_change: true, api_contracts: 'type: "number"', errors: 'EARG when out of range' },
};
const WISH = 'also add integer: true, and show bounds as 1-10, not 1..10';
const AMENDED = {
  reply: 'Both are in.',
  criteria_changes: [
    { id: 'AC-2', text: 'Usage shows 1-10', kind: 'new' },
    { id: 'AC-3', text: 'integer: true refuses 1.5', kind: 'new' },
  ],
};
const risk = (impact, more = {}) => ({ description: 'It may break', impact, fix: 'Guard it', ...more });
const shown = (run, id) => run.gates.filter((gate) => gate.id === id && !gate.continues);
const sealed = (run) => run.steps.findLast(({ kind }) => kind === 'prove').input.criteria.map(({ text }) => text);
const briefOf = (run, task, index = 0) => JSON.stringify(run.call(task, index).brief);

describe('what is asked', () => {
  test('a mid-size feature asks at the start, for the design with its plan and criteria, and for the result with its docs', async () => {
    const run = await few(FEATURE);
    expect(run.asked).toEqual(['start', 'plan', 'review']);
    const [design] = shown(run, 'plan');
    expect(design.details.map(({ text }) => text)).toEqual(['type: "number"', 'EARG when out of range']);
    expect(design.decided.join()).toContain('Usage shows 1..10');
    const [result] = shown(run, 'review');
    expect(result.decided.join()).toContain('README.md');
    expect(result.diff.tree).toBe(run.steps.find(({ kind }) => kind === 'seal').input.proof.tree);
    expect(run.tasks.filter((task) => task === 'review')).toHaveLength(1);
  });

  test('a small fix asks once, and again only if the review leaves something to decide', async () => {
    expect((await few()).asked).toEqual(['start']);
    const issue = { reference: '#1', text: '## KAIROS Pipeline\nSize: XS', trusted: true };
    expect((await few({}, { issue })).asked).toEqual(['review']);
    const low = await few({ review: { findings: [finding('low')] } });
    expect([low.asked, low.outcome.lines.at(-1)]).toEqual([['start'], expect.stringContaining('I1 low')]);
    expect((await few({ review: inTurn({ findings: [finding('medium')] }) })).asked).toEqual(['start', 'review']);
  });

  test("the setting, or the words, give all of KAIROS's gates", async () => {
    const all = ['start', 'requirements', 'architecture', 'plan', 'implementation', 'review', 'documentation'];
    expect((await few({ ...FEATURE, setup: { gates: 'every' } })).asked).toEqual(['areas', ...all]);
    expect((await few({ ...FEATURE, 'start gate': inTurn(changes('every gate')) })).asked).toEqual(['start', ...all]);
  });

  test('a path that was allowed when the writer was blocked is not asked about again', async () => {
    const blocked = { writes: [], reply: { status: 'blocked', blocked: { reason: 'More', paths: ['docs/more.md'] } } };
    for (const gates of ['few', 'phases'])
      expect((await few({ setup: { gates }, implement: inTurn(blocked) })).asked).not.toContain('implementation');
  });

  test('a false premise is asked about at once', async () => {
    const risks = [risk('high', { description: 'Premise refutation: it exists' })];
    expect((await few({ ...FEATURE, requirements: { risks } })).asked.slice(0, 2)).toEqual(['start', 'requirements']);
  });

  test('the failures that a request is about need no gate, and must pass though they were once waived', async () => {
    const failing = ['test/a.test.js::rounds half up', 'test/b.test.js::talks to the bank'];
    const baseline = (waived) => ({ state: 'failing', checks: [{ ...PASSING, passed: false, failing }], waived });
    const general = await few({ baseline: baseline(failing) }, { request: 'Make this failing test pass' });
    expect([general.asked, general.feature.work.waivedFailures]).toEqual([['start'], []]);
    const named = await few({ baseline: baseline([]) }, { request: 'Make "rounds half up" pass' });
    expect(shown(named, 'baseline')[0].attention.join()).toMatch(/^[^/]*test\/b[^/]*$/);
    expect((await few({ baseline: baseline([]) })).asked).toContain('baseline');
  });

  test("a suite that can't run stops the run before any further agent", async () => {
    const run = await few({ ...FEATURE, baseline: { state: 'broken' }, 'environment gate': 'wait' });
    expect([run.waiting.id, run.tasks.length <= 1]).toEqual(['environment', true]);
    const mended = await few({ ...FEATURE, baseline: inTurn({ state: 'broken' }) });
    expect(mended.asked).toEqual(['environment', 'start', 'plan', 'review']);
  });
});

describe('the criteria follow the person', () => {
  test('a request at the design gate reaches the architect and the planner, and the next gate shows the amendment', async () => {
    const run = await few({
      ...FEATURE,
      architecture: inTurn(FEATURE.architecture, { ...FEATURE.architecture, ...AMENDED }),
      'plan gate': inTurn(changes(WISH)),
    });
    expect(run.asked).toEqual(['start', 'plan', 'plan', 'review']);
    expect(shown(run, 'plan')[1].changed.join('\n')).toMatch(
      /1-10, not[^]*Both are in[^]*AC-2 — Usage shows 1-10[^]*AC-3/,
    );
    expect(sealed(run)).toEqual(['A number is parsed', 'Usage shows 1-10', 'integer: true refuses 1.5']);
    expect(briefOf(run, 'review').split(WISH)).toHaveLength(2);
    expect(briefOf(run, 'green')).not.toContain('shows 1..10');
    expect(run.tasks).not.toContain('fix');
    expect(run.outcome.lines.join()).toContain(WISH);
  });

  test('a request at the result amends them too, and a refusal is shown with its reason', async () => {
    const run = await few({
      ...FEATURE,
      fix: inTurn(AMENDED, { writes: [], reply: undefined, summary: 'No: callers rely on it' }),
      'review gate': inTurn(changes(WISH), changes('Drop the type')),
    });
    const [, second, third] = shown(run, 'review');
    expect([second.changed.join(), second.since]).toEqual([
      expect.stringContaining('src/file0.js +1'),
      expect.any(Object),
    ]);
    expect([third.changed.join(), third.since]).toEqual([expect.stringContaining('callers rely on it'), undefined]);
    expect(sealed(run)).toContain('Usage shows 1-10');
  });

  test("an agent's own amendment counts only once a person approves it", async () => {
    const green = { criteria_changes: [{ id: 'AC-2', text: 'Usage shows anything', kind: 'new' }] };
    const approved = await few({ ...FEATURE, green });
    const [gate] = shown(approved, 'review');
    expect([gate.clear, gate.attention.join()]).toEqual([false, expect.stringContaining('Usage shows anything')]);
    expect(sealed(approved)).toContain('Usage shows anything');
    expect(sealed(await few({ ...FEATURE, green, 'review gate': inTurn(changes('Keep it')) }))).toContain(
      'Usage shows 1..10',
    );
  });

  test('an edit to the requirements at a later gate is acted on', async () => {
    const text = (await few(FEATURE)).texts['01-requirements.md'].replace('1..10', '1-10');
    const run = await few({ ...FEATURE, 'review gate': { edits: { '01-requirements.md': text } } });
    expect(shown(run, 'review')[0].watched).toContain('01-requirements.md');
    expect(run.tasks.filter((task) => task === 'fix')).toHaveLength(1);
    expect([sealed(run)[1], shown(run, 'review')[1].changed.join()]).toEqual([
      'Usage shows 1-10',
      expect.stringContaining('AC-2'),
    ]);
  });

  test('criteria that the person edits at their own gate are not put to them again', async () => {
    const text = (await few()).texts['00b-impact.md'].replace('It works', 'It works well');
    const run = await few({ 'start gate': { edits: { '00b-impact.md': text } } });
    expect([run.asked, sealed(run)]).toEqual([['start'], ['It works well']]);
  });

  test('a late edit that renames their heading leaves the criteria as they are', async () => {
    const text = (await few(FEATURE)).texts['01-requirements.md'].replace('Success Criteria', 'Goals');
    const run = await few({ ...FEATURE, 'review gate': inTurn({ edits: { '01-requirements.md': text } }) });
    expect(sealed(run)).toEqual(criteria.map(({ text }) => text));
  });

  test('an answer at the review gate, and a late tell, reach the implementer', async () => {
    const answered = await few({
      implement: { questions: ['Which zone?'] },
      'review gate': inTurn({ answers: { Q1: 'UTC' } }),
    });
    expect(briefOf(answered, 'fix')).toContain('UTC');
    const told = await few({ told: (_, count) => (count > 0 ? ['Use tabs'] : []) });
    expect([told.tasks.filter((task) => task === 'fix').length, told.asked]).toEqual([1, ['start', 'review']]);
  });
});

describe('findings', () => {
  test('a medium finding with a fix is fixed by default, and listed', async () => {
    const run = await few({ ...FEATURE, review: inTurn({ findings: [finding('medium')], checked: 'All of it' }) });
    expect(shown(run, 'review')).toMatchObject([{ rows: [{ id: 'I1', recommended: 'mitigate' }] }]);
    expect(briefOf(run, 'fix')).toContain('I1');
    expect(run.texts['04-review.md']).toMatch(/I1 .*Fixed[^]*All of it/);
  });

  test('an unattended run gets one such fix pass', async () => {
    const run = await few({ review: { findings: [finding('medium')] }, 'review gate': inTurn({}, 'wait') });
    expect(shown(run, 'review').map(({ clear, rows }) => [clear, rows[0].id])).toEqual([
      [true, 'I1'],
      [false, 'I1'],
    ]);
  });

  test('a warning from before the code goes to the implementer, and counts as accepted by nobody', async () => {
    const run = await few({ ...FEATURE, requirements: { criteria, risks: [risk('medium')] } });
    expect(run.asked).toEqual(['start', 'plan', 'review']);
    expect(briefOf(run, 'green')).toContain('Guard it');
    expect([run.feature.ledger.acceptedRisks, run.feature.decisions.left]).toEqual([[], []]);
  });

  test('picks, options and ids survive a redo, and what was accepted is on the last screen', async () => {
    const [old, added] = [risk('medium'), risk('high', { description: 'Worse' })];
    const run = await few({
      ...FEATURE,
      plan: inTurn({ risks: [old] }, { risks: [added, old] }),
      'plan gate': inTurn({ ...changes('Think again'), dispositions: { R1: 'defer' }, option: 'implementer-coder' }),
      'security-review': {},
      review: { findings: [finding('high')] },
      'review gate': { dispositions: { I1: 'accept' } },
    });
    expect(shown(run, 'plan')[1].rows).toMatchObject([{ id: 'R2' }, { id: 'R1', recommended: 'defer' }]);
    expect(run.call('implement').role).toBe('implementer-coder');
    expect(run.outcome.lines.slice(-2)).toEqual([
      expect.stringContaining('R1 medium'),
      expect.stringContaining('I1 high'),
    ]);
  });
});

// The steps of one run through every gate, as 0.1.0's flow asked for them. Never write it again to make this pass.
const stored = JSON.parse(readFileSync(new URL('../fixtures/feature-steps-0.1.0.json', import.meta.url), 'utf8'));
const storedGates = stored.results.flatMap(({ step }, index) => (/-gate(-\d+)?$/.test(step) ? [[step, index]] : []));

test.each(storedGates)('a run that 0.1.0 left waiting at %s goes on from there to its end', async (_, index) => {
  const recorded = ({ name }) => stored.results.find(({ step }) => step === name)?.result ?? undefined;
  const input = { ...stored.input, areas: undefined };
  const run = await simulate({ recorded }, input, { results: stored.results.slice(0, index) });
  expect(run.steps[0].name).toBe(stored.results[index].step);
  expect(run.outcome.result).toBe('verified');
});

test('the gate, the ledger and the briefs say the same of a decision that the person has overturned', async () => {
  const decide = (...texts) => ({ ...FEATURE.architecture, decisions: texts.map((text) => ({ text, rationale: '' })) });
  const run = await few({
    ...FEATURE,
    architecture: inTurn(decide('Encode and parse brackets', 'Split at commas'), {
      ...decide('Write brackets literally'),
      overturned: ['D1'],
    }),
    'plan gate': inTurn(changes('Do not encode brackets')),
  });
  const standing = "holds only where the person's later words leave it: Encode and parse brackets";
  const { decided } = shown(run, 'plan').at(-1);
  expect(decided.slice(0, 2)).toEqual(['Design: Design.', 'Plan: Plan.']);
  expect(decided.slice(-3)).toEqual([
    `D1 ${standing}`,
    'D2 decided: Split at commas',
    'D3 decided: Write brackets literally',
  ]);
  expect(briefOf(run, 'green')).toContain(standing);
  expect(ledgerFiles(run.feature.ledger)['ledger/decisions.md']).toContain(standing);
});

test('a finding reaches the implementer once, and leaves no open constraint if it is accepted after all', async () => {
  const run = await few({
    ...FEATURE,
    review: { findings: [finding('low', { description: 'Quotes changed' })] },
    fix: { writes: [] },
    'review gate': inTurn({ dispositions: { I1: 'mitigate' } }, { dispositions: { I1: 'accept' } }),
  });
  expect(briefOf(run, 'fix').match(/Quotes changed/g)).toHaveLength(1);
  expect(run.feature.ledger.constraints).toMatchObject([{ status: 'dropped', note: 'review I1: Accept' }]);
});

describe('docs that the plan names', () => {
  const readme = { path: 'README.md', kind: 'docs', change: 'Describe it' };
  const PLANNED = { ...FEATURE, plan: { files: [...files(3), readme] } };

  test('get a call only if the implementer has not written them', async () => {
    expect((await few(PLANNED)).tasks).not.toContain('documentation');
    const left = await few({ ...PLANNED, green: { writes: files(3).map(({ path }) => path) } });
    expect(left.tasks).toContain('documentation');
  });

  test('get a call for a finding about them, which its reviewer then rechecks', async () => {
    const findings = [finding('low', { file: 'README.md', description: 'Stale example' }), finding('low')];
    const run = await few({ ...PLANNED, review: inTurn({ findings }) });
    expect(briefOf(run, 'documentation').match(/Stale example|Wrong/g)).toEqual(['Stale example']);
    expect(run.tasks.slice(run.tasks.indexOf('documentation'))).toEqual(['documentation', 'review']);
    expect(shown(run, 'review')[0].rows).toEqual([]);
  });
});

test("a gate that is cut to fit keeps the whole answer to the person's request", async () => {
  const reply = 'The suffix is now written literally, and brackets in the key itself stay encoded. '.repeat(3).trim();
  const run = await few({
    ...FEATURE,
    architecture: inTurn(FEATURE.architecture, { ...FEATURE.architecture, ...AMENDED, reply }),
    'plan gate': inTurn(changes(WISH)),
  });
  const screen = { width: 80, height: 12, forTheRest: 'press m' };
  const text = describeGate({ id: 'run', costUsd: 0 }, shown(run, 'plan').at(-1), screen);
  expect(text).toContain('Some is cut');
  expect(text).toContain(`architect: ${reply}`);
});
