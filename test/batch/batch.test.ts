import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { byTask, createScriptedProject } from '../support/run.ts';
import { backlog, requestFor, runFor } from './backlog.ts';

const gatesOf = ({ runs }) => runs.map(({ gates }) => gates[0]?.id);

test('a run at a gate frees its slot, and the batch goes on where it was', async () => {
  const project = await createScriptedProject(backlog());
  const batch = (...names) => project.json('batch', ...names.map(requestFor), '--parallel', '1', '--areas', 'all');
  const first = await batch('ape', 'bee');
  expect([first.code, ...gatesOf(first)]).toEqual([3, 'start', 'start']);

  await project.json('stop', 'bee');
  const second = await batch('cat', 'bee', 'ape', 'ape');
  expect(second.runs.map(({ id, state }) => [id, state])).toEqual([
    [runFor('cat'), 'waiting'],
    [runFor('bee'), 'stopped'],
    [runFor('ape'), 'waiting'],
  ]);
  expect(project.tasks()).toEqual(['impact', 'impact', 'impact']);
});

test('the total budget holds back the queue, and binds a run that another command drives', async () => {
  const script = byTask(backlog());
  const project = await createScriptedProject(async (request) => ({
    ...(await script(request)),
    usage: { output: 100_000 },
  }));
  const batch = (...flags) =>
    project.json('batch', requestFor('ape'), requestFor('bee'), '--parallel', '1', '--areas', 'all', ...flags);
  expect(await batch('--budget', '0.5')).toMatchObject({ code: 3, queued: [requestFor('bee')], budgetUsd: 0.5 });
  expect(await project.json('approve')).toMatchObject({ code: 3, gates: [{ id: 'batch-budget' }] });
  expect(await batch()).toMatchObject({ queued: [requestFor('bee')], budgetUsd: 0.5 });
  expect(project.tasks()).toEqual(['impact']);

  expect(gatesOf(await batch('--budget', '$100'))).toEqual(['review', 'start']);
});

test.each([
  [[], 'There is nothing to run.'],
  [['fix', 'the', 'login'], '"fix" would be a request of its own.'],
  [['Fix it', '--parallel', '0'], '--parallel: "0" is not a whole number above 0.'],
  [['Fix it', '--detach'], '--detach is for a batch on workers.'],
  [['-f', 'missing.txt'], 'There is no file missing.txt.'],
])('kairos batch %j is refused', async (args, error) => {
  expect(await createProject({}).kairos('batch', ...args, '--json')).toMatchObject({ code: 2, json: { error } });
});
