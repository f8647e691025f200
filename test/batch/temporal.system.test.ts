import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { byTask, createScriptedProject, QUICK_FIX, REQUEST, RUN, until } from '../support/run.ts';
import { TASKS } from '../trackers/runs.ts';
import { backlog, requestFor, runFor } from './backlog.ts';
import { closeFleets, fleetOf, kill, startTemporal, wholeHistory } from './fleet.ts';

let server;
beforeAll(async () => {
  server = await startTemporal();
});
afterAll(closeFleets);

const UNATTENDED = ['--unattended', '--areas', 'all'];

/** A run's artifacts, without what differs between any two runs: times, durations, commits and sizes. */
function artifactsOf(project) {
  const folder = join(project.root, '.kairos', RUN);
  const names = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
  const steady = (text) =>
    text
      .replace(/\d{4}-\d\d-\d\d[T ][\d:.]+Z?/g, 'TIME')
      .replace(/"durationMs": [\d.]+|\b(\d+m )?\d+(\.\d)?s\b/g, 'DURATION')
      .replace(/\b[0-9a-f]{7,64}\b/g, 'HASH');
  return Object.fromEntries(names.map((name) => [name, steady(project.read(join('.kairos', RUN, name)))]));
}

test('a run gives the same artifacts, steps and tree on Temporal as here, and the history holds none of its text', async () => {
  const script = byTask(QUICK_FIX);
  const fixedUsage = async (request) => ({ ...(await script(request)), usage: { input: 1000, output: 100 } });
  const [here, there] = await Promise.all([1, 2].map(() => createScriptedProject(fixedUsage)));
  const fleet = fleetOf(there, server);
  const worker = await fleet.startWorker(1, fleet.machine({ GITHUB_TOKEN: 'dummy-token-of-the-worker' }));
  const [local, remote] = await Promise.all([
    here.json('batch', REQUEST, ...UNATTENDED),
    there.json('batch', REQUEST, ...UNATTENDED, ...fleet.flags),
  ]);
  expect([local.code, remote.code, remote.runs[0].worker]).toEqual([0, 0, worker.name]);

  const treeOf = (project) => project.git('rev-parse', `kairos/${RUN}^{tree}`);
  const stepsOf = (project) => project.journal().flatMap(({ hash, step }) => (hash ? step : []));
  expect(treeOf(there)).toBe(treeOf(here));
  expect(artifactsOf(there)).toEqual(artifactsOf(here));
  expect(stepsOf(there).sort()).toEqual(stepsOf(here).sort());

  const history = wholeHistory(server);
  for (const step of stepsOf(there)) expect(history).toContain(`"activityId":"${step}"`);
  for (const text of ['dummy-token', 'add() subtracts', 'a + b', 'Sound.', REQUEST])
    expect(history).not.toContain(text);
  expect(await there.json('merge')).toMatchObject({ code: 0, merged: [{ id: RUN }] });
  await kill(worker.child);
});

test('a run is read, edited, answered and steered from other machines, and outlives its worker', async () => {
  const script = byTask(TASKS);
  let hanging = true;
  const project = await createScriptedProject((request) =>
    hanging && request.task === 'implement' ? { hang: true } : script(request),
  );
  const fleet = fleetOf(project, server);
  const [mine, theirs] = [fleet.machine(), fleet.machine()];
  const reach = (test, what) => until(async () => test(await mine.json('status', RUN)), what);

  const sent = await project.json('batch', REQUEST, '--areas', 'all', '--detach', ...fleet.flags);
  expect(sent).toMatchObject({
    code: 0,
    runs: [{ state: 'running' }],
    stderr: expect.stringContaining('No worker is up'),
  });
  const first = await fleet.startWorker(1);
  await reach(({ gates }) => gates[0]?.id === 'start', 'the Start Gate');

  const impact = `.kairos/${RUN}/00b-impact.md`;
  mine.write({ [impact]: mine.read(impact).replace('add(2, 3) is 5', 'add(2, 3) is five, as I say') });
  expect((await mine.json('tell', 'Keep it short')).code).toBe(0);
  expect(await mine.json('approve')).toMatchObject({ code: 0, state: 'running', gates: [] });
  expect((await theirs.json('changes', 'No')).error).toMatch(/No run waits at a gate/);
  await until(() => project.briefs('implement').length === 1, 'the implementer');
  expect(project.briefs('implement')[0]).toMatch(/as I say[\s\S]*Keep it short/);

  expect(await theirs.json('stop')).toMatchObject({ state: 'stopped' });
  await reach(({ state }) => state === 'stopped', 'the stop');
  await mine.json('resume');
  await until(() => project.briefs('implement').length === 2, 'the implementer again');

  hanging = false;
  await kill(first.child, 'SIGINT');
  expect(await first.finished).toMatchObject({ code: 0, stderr: expect.stringContaining(`${RUN}: interrupted`) });
  const second = await fleet.startWorker(1);
  await reach(({ gates, worker }) => gates[0]?.id === 'review' && worker === second.name, 'the review');
  expect((await mine.kairos('diff')).stdout).toContain('a + b');
  const answers = await Promise.all([mine, theirs].map((machine) => machine.json('approve')));
  expect(answers.flatMap(({ error }) => error ?? [])).toEqual([
    expect.stringMatching(/already answered: approve, by Test User|No run waits/),
  ]);
  await reach(({ state }) => state === 'done', 'the end');

  await mine.json('revise', RUN, 'Document add', '--unattended');
  await reach(({ state }) => state === 'done', 'the revision');
  expect((await theirs.json('merge')).code).toBe(0);
  expect(theirs.read('src/math.js')).toContain('The sum.');
  expect(project.git('ls-remote', 'fleet', 'refs/kairos-fleet/parcels/*')).toBe('');
  await kill(second.child);
});

test('of the letters that wait for a worker, a resume undoes a stop, and a batch does not', async () => {
  const project = await createScriptedProject(backlog());
  const fleet = fleetOf(project, server);
  const theirs = fleet.machine();
  const batch = (...names) => project.json('batch', ...names.map(requestFor), '--detach', ...fleet.flags);
  await batch('ape', 'bee');
  for (const name of ['ape', 'bee']) await theirs.json('stop', name);
  await batch('ape');
  await theirs.json('resume', 'bee');

  const worker = await fleet.startWorker(2);
  const endOf = (name) => until(() => new RegExp(`${runFor(name)}: (?!taken)(\\w+)`).exec(worker.output())?.[1], name);
  expect([await endOf('ape'), await endOf('bee')]).toEqual(['stopped', 'waiting']);
  await kill(worker.child);
});

test('one budget holds across workers', async () => {
  const script = byTask(backlog());
  const project = await createScriptedProject(async (request) => {
    // Each of the two alone stays under the cap, and neither reaches its implementer before both have spent.
    await until(() => project.briefs('impact').length === 2, 'both runs');
    return { ...(await script(request)), usage: { input: 0, output: request.task === 'impact' ? 100_000 : 1 } };
  });
  const fleet = fleetOf(project, server);
  const workers = [await fleet.startWorker(1), await fleet.startWorker(1)];
  const batch = (...flags) =>
    project.json('batch', requestFor('ape'), requestFor('bee'), '--areas', 'all', ...fleet.flags, ...flags);
  const { costUsd, runs } = await batch('--budget', '100');
  expect(new Set(runs.map(({ worker }) => worker)).size).toBe(2);

  const gatesOf = (output) => output.runs.map(({ gates }) => gates[0]?.id);
  expect(gatesOf(await batch('--budget', (costUsd * 0.75).toFixed(2), '--unattended'))).toEqual([
    'batch-budget',
    'batch-budget',
  ]);
  expect(project.briefs('implement')).toEqual([]);
  expect((await batch('--budget', '100')).code).toBe(0);
  await Promise.all(workers.map(({ child }) => kill(child)));
});
