import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changes, files, finding, PASSING, simulate } from './world.ts';

const CORRECTIONS = [
  'skip pm',
  'add architect',
  'effort medium',
  'effort simple_fix',
  'every gate',
  'add qa-plan',
  'skip code-reviewer',
  'add bug-triage',
  'add implementer',
  'areas review',
  'note: later',
  'Do it better',
];

/** A world whose facts, results and answers come from a list of numbers. Once that runs out, all goes well. */
function randomWorld(numbers) {
  const left = [...numbers];
  const roll = (sides) => (left.shift() ?? 0) % sides;
  const oneOf = (...choices) => choices[roll(choices.length)];
  const raised = () =>
    oneOf(
      {},
      {},
      { risks: [{ description: 'Risk', impact: oneOf('low', 'high'), fix: 'Mend' }] },
      { questions: ['Why?'] },
      { reply: { status: 'failed', reason: 'No' } },
      { reply: { status: 'blocked', blocked: { reason: 'Stuck', paths: ['src/more.js'] } } },
    );
  const facts = () => ({
    domains: [oneOf('backend', 'db', 'auth', 'frontend')],
    contract_change: oneOf(false, true),
    ...raised(),
  });
  const writer = () => ({ ...oneOf({}, {}, { writes: [] }), ...raised() });
  const reviewer = () => ({ findings: Array.from({ length: roll(3) }, () => finding(oneOf('high', 'medium'))) });
  const hooks = {
    setup: () => ({ gates: oneOf('few', 'few', 'phases', 'every', undefined) }),
    impact: () => ({ files: files(oneOf(1, 3, 11, 0)), kind: oneOf('feature', 'bug', 'bug', 'analysis'), ...facts() }),
    requirements: raised,
    architecture: () => ({ test_first: oneOf(true, false), ...facts() }),
    plan: () => ({ files: files(oneOf(1, 3, 11)), ...raised() }),
    implement: writer,
    red: writer,
    green: () => ({ tidy: oneOf([], ['It']), ...writer() }),
    fix: () => ({
      criteria_changes: oneOf([], [{ id: `AC-${roll(3) + 1}`, text: 'Other', kind: 'new' }]),
      ...writer(),
    }),
    review: reviewer,
    'security-review': reviewer,
    'test-verification': reviewer,
    seeRed: () => ({ red: oneOf(true, true, false) }),
    baseline: () =>
      oneOf(
        {},
        {},
        { state: 'broken' },
        { state: 'none', checks: [] },
        { state: 'failing', checks: [{ ...PASSING, passed: false }] },
      ),
    prove: () =>
      oneOf(
        {},
        {},
        { state: 'failed' },
        { findings: [{ id: `f${roll(3)}`, kind: 'stub', file: 'a', line: 1, evidence: '' }] },
      ),
    edits: () => oneOf([], [], [], ['src/by-hand.js']),
    gate: (gate) =>
      oneOf(
        {},
        {},
        { answers: { Q1: 'Because' } },
        gate.choices.skip && { choice: 'skip' },
        gate.choices.changes && changes(oneOf(...CORRECTIONS)),
        gate.options && { option: oneOf(...gate.options).id },
      ),
  };
  return { hooks, pick: roll };
}

const forRandomRuns = (numRuns, check) =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.nat(719), { maxLength: 150, size: 'max' }), async (numbers) => {
      const { hooks, pick } = randomWorld(numbers);
      await check(await simulate(hooks, { areas: undefined }, { pick }), numbers);
    }),
    { seed: 20270101, numRuns, endOnFailure: true },
  );

test('every run ends, no writer runs before its gate, and only a fully proven commit is sealed', () =>
  forRandomRuns(250, ({ type, steps }) => {
    expect(type).toBe('done');
    const firstWriter = steps.findIndex(({ kind, input }) => kind === 'agent' && input.paths);
    const before = steps.slice(0, Math.max(firstWriter, 0));
    const approved = before
      .filter(({ kind, result }) => kind === 'gate' && result.choice !== 'changes')
      .map(({ input }) => input);
    if (['implement', 'red'].includes(steps[firstWriter]?.input.task)) {
      expect(approved.some(({ decided = [] }) => decided.some((line) => line.startsWith('May write:')))).toBe(true);
      expect(before.findLast(({ kind }) => kind === 'baseline').result.state).not.toBe('broken');
    } else if (firstWriter >= 0) expect(approved.map(({ id }) => id)).toContain('start');

    const seal = steps.find(({ kind }) => kind === 'seal');
    if (!seal) return;
    const proof = steps.findLast(({ kind }) => kind === 'prove');
    expect(proof.input).toMatchObject({ commit: seal.input.commit, scope: 'full' });
    expect(proof.result.state).toBe('passed');
    expect(seal.input.waivers.map(({ finding }) => finding.id)).toEqual(
      expect.arrayContaining(proof.result.findings.map(({ id }) => id)),
    );
  }));

test('replay from any prefix of the journal gives the same run', () =>
  forRandomRuns(60, async ({ results, outcome }, numbers) => {
    const kept = results.slice(0, (numbers[0] ?? 0) % (results.length + 1));
    const rest = results.slice(kept.length);
    const started = [];
    const recorded = ({ name }) => (started.push(name), rest.find(({ step }) => step === name).result ?? undefined);
    const pick = (_, waiting) => waiting.findIndex(({ name }) => name === rest[started.length].step);
    const again = await simulate({ recorded }, { areas: undefined }, { results: [...kept], pick });
    expect(started).toEqual(rest.map(({ step }) => step));
    expect(again.results).toEqual(results);
    expect(again.outcome).toEqual(outcome);
  }));
