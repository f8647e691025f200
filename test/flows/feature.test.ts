import { describe, expect, test } from 'vitest';
import { changes, files, inTurn, PASSING, simulate } from './world.ts';

const MEDIUM = { impact: { files: files(3) } };
const section = (lines) => ({ request: `Add a thing\n\n## KAIROS Pipeline\n${lines}`, areas: undefined });
const risk = (impact, more = {}) => ({ description: 'It may break', impact, fix: 'Guard it', ...more });

describe('the derived pipeline', () => {
  test('a small fix takes three calls, and two answers after the areas question', async () => {
    const run = await simulate({}, { areas: undefined });
    expect(run.tasks).toEqual(['impact', 'implement', 'review']);
    expect(run.asked).toEqual(['areas', 'start', 'review']);
    expect(run.outcome.result).toBe('verified');
  });

  test('a medium change goes test-first, with a refactoring pass only where there is something to tidy', async () => {
    const run = await simulate({ ...MEDIUM, green: { tidy: ['Name it'] } });
    expect(run.tasks).toEqual([
      'impact',
      'requirements',
      'plan',
      'red',
      'green',
      'refactor',
      'review',
      'test-verification',
    ]);
    expect(run.asked).toEqual(['start', 'plan', 'review']);
    expect(run.call('green').paths.deny).toEqual(['test/new.test.js']);
    expect((await simulate(MEDIUM)).tasks).not.toContain('refactor');
  });

  test('a rework runs every role that its facts call for, and asks at every gate', async () => {
    const run = await simulate({
      impact: { files: files(3), traits: ['auth'] },
      requirements: { constraints: [{ text: 'Try it on a phone', category: 'VERIFICATION' }] },
      architecture: { domains: ['auth'], contract_change: true },
      plan: { files: [...files(2), ...files(1, 'migrations')] },
      'start gate': { option: 'auto-fix-2' },
    });
    expect(run.asked).toEqual([
      'start',
      'requirements',
      'architecture',
      'plan',
      'implementation',
      'review',
      'qa-plan',
      'release-plan',
      'documentation',
    ]);
    expect(Object.keys(run.texts)).toHaveLength(11);
    expect(run.texts['06-deployment-plan.md']).toContain('status: blocked');
    expect(run.feature.pipeline.autoFix).toBe(2);
    expect(run.steps.findLast(({ kind }) => kind === 'prove').input).toMatchObject({
      scope: 'full',
      commit: run.feature.work.head,
    });
  });

  test('the plan gate switches the implementer', async () => {
    const run = await simulate({ ...MEDIUM, 'plan gate': { option: 'implementer-coder' } });
    expect(run.call('implement').role).toBe('implementer-coder');
  });

  test('a plan that outgrows the size derives the pipeline again', async () => {
    const run = await simulate({ ...MEDIUM, plan: { files: files(11) } });
    expect(run.gates.find(({ id }) => id === 'plan').attention.join()).toContain('outgrown size M: it is XL');
    expect(run.tasks.slice(0, 5)).toEqual(['impact', 'requirements', 'plan', 'architecture', 'plan']);
  });

  test('a diff that outgrows a small fix stops, and gains the test verifier', async () => {
    const paths = files(4).map(({ path }) => path);
    const run = await simulate({
      implement: inTurn({ writes: [], reply: { status: 'blocked', blocked: { reason: 'More', paths } } }),
    });
    expect(run.asked).toEqual(['start', 'blocked', 'implementation', 'review']);
    expect(run.gates.find(({ id }) => id === 'implementation').asksBecause).toMatch(/outgrown/);
    expect(run.tasks).toContain('test-verification');
  });

  test('an analysis writes no code', async () => {
    const run = await simulate(MEDIUM, { request: 'Analyse the cache', areas: undefined });
    expect(run.tasks).toEqual(['impact', 'requirements']);
    expect(run.outcome.result).toBe('reported');
  });

  test('a triage is offered for a bug, and no defect ends the run', async () => {
    const hooks = { 'areas gate': { option: 'triage' }, triage: { recommended_entry: 'not-a-defect' } };
    const run = await simulate(hooks, { request: 'Saving crashes', areas: undefined });
    expect(run.tasks).toEqual(['triage']);
    expect(run.asked).toEqual(['areas', 'triage']);
    expect((await simulate({}, { areas: undefined })).gates[0].options.map(({ id }) => id)).not.toContain('triage');
  });

  test("a bug's fix needs a test that fails without it", async () => {
    const run = await simulate({ impact: { kind: 'bug', criteria: [{ text: 'As before', kind: 'kept' }] } });
    expect(run.steps.find(({ kind }) => kind === 'prove').input.criteria.map(({ kind }) => kind)).toEqual([
      'kept',
      'new',
    ]);
  });

  test('manual QA is asked about only where it decides, and the answer is remembered', async () => {
    const run = await simulate({ impact: { domains: ['frontend'] }, 'review gate': { option: 'manual-qa' } });
    expect(run.tasks).toContain('qa-plan');
    expect(run.steps.find(({ kind }) => kind === 'remember').input.values).toEqual({ 'manual-qa': 'yes' });
    expect((await simulate()).gates.at(-1).options).toBeUndefined();
  });
});

describe("the person's own choices", () => {
  test('a checklist runs exactly what is ticked', async () => {
    const run = await simulate({}, section('- [ ] pm-agent\n- [X] implementer-coder-agent\n- [x] security-reviewer'));
    expect(run.tasks).toEqual(['plan', 'implement', 'security-review']);
  });

  test("a member's section in the issue starts unasked, and an outsider's needs a yes", async () => {
    const issue = { reference: '#1', text: '## KAIROS Pipeline\nSkip: code-reviewer' };
    expect((await simulate({}, { areas: undefined, issue: { ...issue, trusted: true } })).asked).toEqual([
      'implementation',
    ]);
    const [gate] = (await simulate({}, { areas: undefined, issue: { ...issue, trusted: false } })).gates;
    expect(gate).toMatchObject({ id: 'start', clear: false });
    expect(gate.continues).toBeUndefined();
  });

  test.each([
    [{ request: 'Analyse #1', areas: undefined }, 'Skip: release-planner'],
    [{ areas: ['analysis'] }, '- [x] pm\n- [x] implementer-coder'],
    [{ areas: ['analysis'] }, 'Add: implementer-coder'],
  ])("%j writes no code, whatever the issue's section says: %s", async (input, lines) => {
    const issue = { reference: '#1', text: `## KAIROS Pipeline\n${lines}`, trusted: true };
    expect((await simulate({}, { ...input, issue })).tasks).not.toContain('implement');
  });

  test('development that is added after the Start Gate gets a plan gate, since no paths were approved', async () => {
    const run = await simulate(
      { 'architecture gate': inTurn(changes('areas all')) },
      { request: 'Make ready the thing', areas: undefined },
    );
    expect(run.asked).toContain('plan');
  });

  test("a design that is added to a small fix reaches its writer, and a run narrowed to review reads the branch's diff", async () => {
    const designed = await simulate({ 'start gate': inTurn(changes('add architect')) });
    expect(JSON.stringify(designed.call('implement').brief)).toContain('Selected Option');
    const narrowed = await simulate({ 'start gate': inTurn(changes('areas review')) });
    expect(narrowed.steps.map(({ kind }) => kind)).toContain('fork-point');
  });

  test('a correction shows the gate again with no agent call, and holds for the run', async () => {
    const run = await simulate({
      'start gate': inTurn(changes('add security-reviewer'), changes('skip code-reviwer')),
    });
    expect(run.tasks).toEqual(['impact', 'implement', 'review', 'security-review']);
    expect(run.gates[1].changed).toContain('✓ security-reviewer: added by you');
    expect(run.gates[2].changed.join()).toContain('Did you mean "code-reviewer"?');
  });

  test('"every gate" stops the gates that would continue', async () => {
    const run = await simulate({ ...MEDIUM, 'start gate': inTurn(changes('every gate')) });
    expect(run.asked).toEqual(['start', 'start', 'requirements', 'plan', 'implementation', 'review']);
  });

  test('skip next approves, and jumps the next agent', async () => {
    expect((await simulate({ ...MEDIUM, 'start gate': { choice: 'skip' } })).tasks).not.toContain('requirements');
    expect((await simulate({ ...MEDIUM, 'plan gate': { choice: 'skip' } })).tasks).toEqual([
      'impact',
      'requirements',
      'plan',
    ]);
  });

  test("an agent's question reaches the person, and the answer reaches the agent", async () => {
    const run = await simulate({
      ...MEDIUM,
      requirements: inTurn({ questions: ['Which zone?'] }),
      'requirements gate': inTurn({ answers: { Q1: 'UTC' } }),
    });
    expect(run.gates[1].questions).toEqual([{ id: 'Q1', text: 'Which zone?' }]);
    expect(run.call('requirements', 1).brief).toContainEqual({ person: 'My answer to Q1 (Which zone?): UTC' });
    expect(JSON.stringify(run.call('requirements', 1).brief)).toContain('Which zone? Answer: UTC');
    expect(run.gates[2].changed[0]).toContain('You asked');
  });

  test('dispositions go into the ledger', async () => {
    const risks = ['a', 'b', 'c', 'd'].map((description) => risk('high', { description }));
    const run = await simulate({
      impact: { risks },
      'start gate': { dispositions: { R2: 'accept', R3: 'defer', R4: 'escalate' } },
    });
    expect(run.gates[0].clear).toBe(false);
    expect(run.feature.ledger).toMatchObject({
      constraints: [{ note: 'MUST — from impact-assessment R1' }, { note: 'BLOCKING — see Q2' }],
      questions: [{ status: 'deferred' }, { status: 'open', answer: 'blocks C2' }],
      acceptedRisks: ['impact-assessment R2 (high): b'],
    });
  });

  test("an edited plan's files are what the writer may change", async () => {
    const edits = {
      '03-implementation-plan.md': '## Files to Modify\n\n| Path | Kind |\n|-|-|\n| `lib/mine.js` | code |\n',
    };
    const run = await simulate({ ...MEDIUM, 'plan gate': { edits } });
    expect(run.call('green').paths.allow).toEqual(['lib/mine.js']);
  });

  test.each([
    ['its heading', '- AC-1 — Mine\n', ['Mine'], false],
    ['its heading and lines', '', [expect.any(String)], true],
    ['its lines', '## Success Criteria\n', [], false],
  ])('an edit that leaves the criteria without %s', async (_, rest, kept, isNoted) => {
    const edits = { '00b-impact.md': `## Work Breakdown\n\n- src/a.js\n\n${rest}` };
    const run = await simulate({ 'start gate': { edits } });
    expect(run.feature.work.criteria.map(({ text }) => text)).toEqual(kept);
    expect(run.feature.work.allow).toEqual(['src/a.js']);
    expect(JSON.stringify([run.gates, run.outcome.lines]).includes('the criteria were kept')).toBe(isNoted);
  });

  test('a constraint that the person strikes out binds nobody', async () => {
    const constraints = ['Runs on IE11', 'Runs offline'].map((text) => ({ text, category: 'COMPATIBILITY' }));
    const edits = { '01-requirements.md': '## Constraints\n\n- COMPATIBILITY: Runs offline\n' };
    const run = await simulate({
      impact: { files: files(3) },
      requirements: { constraints, questions: ['?'] },
      'requirements gate': { edits },
    });
    expect(run.feature.ledger.constraints).toMatchObject([{ id: 'C2', text: 'Runs offline' }]);
    expect(JSON.stringify(run.call('green').brief)).not.toContain('IE11');
  });

  test('work that was sent back is never passed unattended, and a typo beside feedback is pointed out', async () => {
    const run = await simulate({ 'start gate': inTurn(changes('skip release-planer; use UTC')) });
    expect(run.gates[1]).toMatchObject({ clear: false, attention: [expect.stringContaining('"release-planner"')] });
  });

  test('a change to what a test expects is never passed unattended', async () => {
    expect((await simulate({ impact: { test_changes: ['test/old.test.js'] } })).gates[0].clear).toBe(false);
  });
});

describe('what does not hold', () => {
  const failing = { state: 'failed', checks: [{ ...PASSING, passed: false, failing: ['old'] }] };
  const found = { findings: [{ id: 'f', kind: 'test-skipped', file: 'a', line: 1, evidence: 'skip' }] };

  test('a failed check goes back to the writer twice, and then to the person, who cannot waive it', async () => {
    const run = await simulate({ prove: failing, 'proof gate': inTurn({}, 'wait') });
    expect(run.tasks).toEqual(['impact', 'implement', 'fix', 'fix']);
    expect(run.waiting).toMatchObject({ id: 'proof', needsReason: false });
  });

  test('a waived finding is in the receipt, with its reason', async () => {
    const run = await simulate({ prove: found, 'proof gate': { text: 'Known' } });
    expect(run.steps.find(({ kind }) => kind === 'seal').input.waivers).toMatchObject([
      { reason: 'Known', by: 'someone' },
    ]);
  });

  test('a suite that cannot run is settled before any writer', async () => {
    const run = await simulate({ baseline: { state: 'broken' }, 'environment gate': 'wait' });
    expect(run.tasks).toEqual(['impact']);
  });

  test('tests that already fail must pass unless they are waived, and a waiver is remembered', async () => {
    const baseline = { ...failing, state: 'failing' };
    const waivedIn = (run) => run.steps.find(({ kind }) => kind === 'prove').input.waivedFailures;
    expect(waivedIn(await simulate({ baseline }))).toEqual([]);
    expect(waivedIn(await simulate({ baseline, 'baseline gate': { option: 'waive' } }))).toEqual(['old']);
    expect((await simulate({ baseline: { ...baseline, waived: ['old'] } })).asked).not.toContain('baseline');
  });

  test('tests that do not fail first are written again, and then the person is asked', async () => {
    const run = await simulate({ ...MEDIUM, seeRed: { red: false }, 'red gate': 'wait' });
    expect(run.tasks.slice(-2)).toEqual(['red', 'red']);
  });

  test('an agent with no valid result is tried once more', async () => {
    const run = await simulate({ impact: { reply: { status: 'failed', reason: 'Prose' } }, 'failed gate': 'wait' });
    expect(run.tasks).toEqual(['impact', 'impact']);
  });
});
