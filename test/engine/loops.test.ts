import { expect, onTestFinished, test } from 'vitest';
import { answerGate } from '../../src/engine/answer.ts';
import { attempt } from '../../src/engine/attempt.ts';
import { createRunRecord } from '../../src/app/create.ts';
import { withSession } from '../../src/flows/drive.ts';
import { totalSpend } from '../../src/engine/spend.ts';
import { totalUsage } from '../../src/app/capability/execute.ts';
import { countTurns } from '../../src/hosts/turns.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { sharedSteps } from '../../src/steps/index.ts';
import { replaceEnv } from '../hosts/rig.ts';
import { cleanEnv, createProject, writeFiles } from '../support/project.ts';
import { SAMPLE } from '../support/run.ts';

const CLEAN = { status: 'result', value: { result: { summary: 'Sound.', findings: [] } } };

/** The engine on a flow that calls a reviewer once for each brief, each time on a new commit of the same tree. */
async function given(briefs, answer = () => CLEAN) {
  const project = createProject(SAMPLE);
  writeFiles(project.home, { '.kairos-cfg/config': 'sandbox: off\n' });
  const commits = briefs.map(() => {
    project.git('commit', '--allow-empty', '-m', 'Again');
    return project.git('rev-parse', 'HEAD').trim();
  });
  onTestFinished(replaceEnv(cleanEnv(project.home)));
  const { repo } = project;
  const run = { flow: 'review', input: {}, name: 'loop', title: 'Loop', base: commits[0], unattended: true };
  const id = await createRunRecord(repo, loadSettings(repo), run);
  const calls = [];
  const host = { call: async (call) => answer(calls.push(call)) };
  const hosts = { admit: async () => {}, hostFor: async () => host };
  async function flow(steps) {
    for (const [index, text] of briefs.entries()) {
      const input = {
        role: 'code-reviewer',
        task: 'review',
        commit: commits[index],
        brief: [{ title: 'Output', text }],
      };
      await steps.step(steps.next('review'), 'agent', input);
    }
    return { result: 'reported', lines: [] };
  }
  const go = () =>
    withSession(repo, id, [], async (session) => {
      const { type, error } = await attempt(session, { flow, handlers: sharedSteps({}) }, { hosts });
      if (error) throw error;
      return { type, gate: [...session.record.gates.values()][0] };
    });
  return { calls, go, reply: (gate, reply) => answerGate(repo, id, gate, { by: 'me', via: 'test', ...reply }) };
}

test('the same brief on the same tree waits for a person the third time, whatever its timings', async () => {
  const { calls, go, reply } = await given(
    [12, 340, 7, 9, 11].map(
      (ms) => `2027-01-02T13:10:56.${ms}Z 1 failed in ${ms}ms, seed ${ms}, 127.0.0.1:${ms}, ${ms}.3 runs/s`,
    ),
  );
  const { gate } = await go();
  expect([gate.id, calls.length]).toEqual(['repeat', 2]);
  expect([(await go()).gate.id, calls.length]).toEqual(['repeat', 2]);

  reply(gate, { choice: 'changes', text: 'Use the title as written.' });
  expect([(await go()).gate.id, calls.length]).toEqual(['repeat', 4]);
  expect(calls[2].brief).toContain('Use the title as written.');
});

test('two briefs that take turns open the gate too, and briefs that differ do not', async () => {
  const circling = await given(['a', 'b', 'a', 'b', 'a']);
  expect([(await circling.go()).gate.id, circling.calls.length]).toEqual(['repeat', 4]);
  const progressing = await given(['3 tests failed', '2 tests failed', '1 tests failed']);
  expect(await progressing.go()).toEqual({ type: 'done' });
});

test('a call that runs out of turns waits for a person, even unattended', async () => {
  const { calls, go, reply } = await given(['a'], (count) => (count === 1 ? { status: 'out-of-turns' } : CLEAN));
  const { gate } = await go();
  expect([gate.id, calls.length]).toEqual(['turns', 1]);
  expect([(await go()).gate?.id, calls.length]).toEqual(['turns', 1]);
  reply(gate, { choice: 'changes', text: 'Stop searching.' });
  expect(await go()).toEqual({ type: 'done' });
  expect(calls[1].brief).toContain('Stop searching.');
});

test('on a host that reports nothing, an estimate ends a loop at the cap and is then counted', () => {
  const usage = [];
  const call = { route: { model: 'm' }, system: ['', ''], brief: '', onUsage: (used) => usage.push(used) };
  const turns = countTurns({ ...call, withinBudget: (unreportedUsd) => unreportedUsd < 2 }, 1000);
  while (!turns.limitReached()) {
    turns.add('x'.repeat(20_000));
    turns.countToolCall();
  }
  expect(turns.limitReached()).toEqual({ status: 'capped' });
  turns.reportUnmetered();
  expect(totalSpend(usage).unpricedTokens / 200_000).toBeCloseTo(2.1, 0);
});

test('runs and single calls count cache reads of unknown cost at a tenth', () => {
  const replies = [{ input: 100, output: 10, cacheWrite: 20, cacheRead: 5000 }];
  expect(totalSpend(replies).unpricedTokens).toBe(630);
  expect(totalUsage(replies)).toMatchObject(totalSpend(replies));
});
