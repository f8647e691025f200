import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { callsIn } from '../../src/artifacts/usage.ts';
import { diffOf } from '../../src/web/views/diff.ts';
import { phasesOf } from '../../src/web/views/phases.ts';
import { spansIn, timelineOf } from '../../src/web/views/timeline.ts';
import { usageOver } from '../../src/web/views/usage.ts';
import { createProject } from '../support/project.ts';

const DAY = 86_400;
const at = (seconds) => new Date(seconds * 1000).toISOString();
const starts = (seconds, step, role) => ({ type: 'agent-started', at: at(seconds), step, role, model: 'small' });
const ends = (seconds, step) => ({ type: 'step-done', at: at(seconds), step, result: { status: 'result' } });
const opens = (seconds, step) => ({ type: 'gate-opened', at: at(seconds), step, gate: { title: 'Plan' } });

describe('the timeline', () => {
  const events = [
    starts(0, 'plan/agent', 'implementer'),
    ends(10, 'plan/agent'),
    opens(10, 'plan/gate'),
    { type: 'paused', at: at(10), state: 'waiting' },
    { type: 'resumed', at: at(DAY + 10) },
    { type: 'gate-answered', at: at(DAY + 10), step: 'plan/gate' },
    starts(DAY + 10, 'implementation/a', 'implementer'),
    starts(DAY + 20, 'implementation/b', 'implementer'),
    ends(DAY + 40, 'implementation/a'),
  ];

  test('gives parallel work a lane each, and does not let a day at a gate crowd it out', () => {
    const { lanes, ...figures } = timelineOf(spansIn(events, (DAY + 50) * 1000, true));
    expect(figures).toEqual({ workedMs: 50_000, waitedMs: DAY * 1000, mostAtOnce: 2 });
    expect(lanes.map(({ name, bars }) => [name, bars.map(({ state }) => state)])).toEqual([
      ['Implementer', ['done', 'done']],
      ['Implementer', ['open']],
      ['You', ['done']],
    ]);
    expect(lanes[2].bars[0].width).toBeLessThan(0.1);
    expect(lanes[1].bars[0].left + lanes[1].bars[0].width).toBeCloseTo(1);
  });

  test('ends what a crash cut off at the last sign of life', () => {
    const cutOff = { state: 'cut', end: (DAY + 40) * 1000 };
    expect(spansIn(events, 9 * DAY * 1000, false).at(-1)).toMatchObject(cutOff);
    expect(spansIn([...events, { type: 'resumed', at: at(2 * DAY) }], 9 * DAY * 1000, true).at(-1)).toMatchObject(
      cutOff,
    );
  });

  test('the flow shows where the run is, and what its pipeline still holds', () => {
    const report = { settings: { active_agents: ['implementer-coder-agent', 'code-reviewer-agent', 'qa-plan-agent'] } };
    const flowOf = (state) =>
      phasesOf({ state, flow: 'feature' }, spansIn(events, (DAY + 50) * 1000, state === 'running'), report).map(
        (phase) => `${phase.name} ${phase.state}`,
      );
    expect(flowOf('running')).toEqual(['Plan done', 'Build working', 'Review ahead', 'QA plan ahead', 'Result ahead']);
    expect(flowOf('interrupted')[1]).toBe('Build halted');
  });
});

test('usage falls on the day of each call, and only within the range', () => {
  const noon = (daysAgo) => new Date(new Date().setHours(12 - 24 * daysAgo)).getTime() / 1000;
  const call = (seconds, costUsd) => [
    starts(seconds, 'a', 'pm'),
    {
      type: 'usage',
      at: at(seconds),
      step: 'a',
      model: 'small',
      input: 1,
      output: 1,
      cacheWrite: 0,
      cacheRead: 0,
      costUsd,
    },
  ];
  const events = [...call(noon(20), 4), ...call(noon(3), 2), ...call(noon(1), 1)];
  const usageIn = (journal, range) => usageOver([{ id: 'a' }], new Map([['a', { calls: callsIn(journal) }]]), range);
  const usage = usageIn(events, { days: '7' });
  expect(usage.total.costUsd).toBe(3);
  expect(
    usage.days.flatMap(({ date, byModel }) => byModel.map(({ costUsd }) => [Number(date.slice(8)), costUsd])),
  ).toEqual([
    [new Date(noon(3) * 1000).getDate(), 2],
    [new Date(noon(1) * 1000).getDate(), 1],
  ]);

  const early = call(Date.parse('2020-03-02T03:00Z') / 1000, 1);
  const firstDayIn = (zone) => usageIn(early, { days: 'all', zone }).days[0];
  expect(firstDayIn('UTC')).toMatchObject({ date: '2020-03-02', byModel: [{ costUsd: 1 }] });
  expect(firstDayIn('America/Los_Angeles')).toMatchObject({ date: '2020-03-01' });
});

test('a diff numbers its lines, whatever the files are called or hold', async () => {
  const moved = 'a file that moves\n'.repeat(5);
  const project = createProject({ 'a "b"\t.sql': 'one\r\n-- two\r\nthree', old: moved, 'run.sh': '', link: 'text\n' });
  const from = project.git('rev-parse', 'HEAD');
  for (const name of ['old', 'link']) rmSync(join(project.root, name));
  project.write({
    'a "b"\t.sql': 'one\r\n++ 2\r\ndiff --git a/x b/x\r\nthree',
    'né w': moved,
    'logo.png': Buffer.from([0, 1]),
  });
  chmodSync(join(project.root, 'run.sh'), 0o755);
  symlinkSync('run.sh', join(project.root, 'link'));

  const [sql, link, logo, renamed, script] = await diffOf(project.repo, from, project.commit());
  expect(sql.lines.slice(1)).toEqual([
    { kind: 'same', text: 'one', before: 1, after: 1 },
    { kind: 'removed', text: '-- two', before: 2 },
    { kind: 'added', text: '++ 2', after: 2 },
    { kind: 'added', text: 'diff --git a/x b/x', after: 3 },
    { kind: 'same', text: 'three', before: 3, after: 4 },
  ]);
  expect(link.lines.map(({ kind }) => kind)).toEqual(['hunk', 'removed', 'hunk', 'added']);
  expect(logo.note).toBe('A binary file.');
  expect(renamed).toMatchObject({ from: 'old', path: 'né w', lines: [], note: undefined });
  expect(script.note).toContain('100755');
});
