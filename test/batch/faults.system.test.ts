import { afterAll, expect, test } from 'vitest';
import { createScriptedProject, SAMPLE, until } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { NO_ANSWER, startFake } from '../trackers/fakes/server.ts';
import { addRemote } from '../trackers/fakes/services.ts';
import { headings } from '../trackers/runs.ts';
import { backlog, requestFor } from './backlog.ts';
import { closeFleets, fleetOf, kill, startTemporal } from './fleet.ts';

afterAll(closeFleets);

const NAMES = Array.from({ length: 20 }, (_, index) => `c${index + 1}`);

test('twenty runs end right when one of two workers is killed for good and the server is restarted', async () => {
  const [server, fake] = await Promise.all([startTemporal(), startFake(github)]);
  const project = await createScriptedProject(backlog(), SAMPLE, { env: fake.env });
  addRemote(project, fake);
  const issues = NAMES.map((name, index) => fake.addIssue(index + 1, { title: requestFor(name), labels: ['night'] }));
  const fleet = fleetOf(project, server, 'worker-timeout: 20\ntracker-timeout: 600\n');
  const workers = [await fleet.startWorker(2), await fleet.startWorker(2)];
  const batch = (...flags) =>
    project.json('batch', '--label', 'night', '--post', '--areas', 'all', ...fleet.flags, ...flags);

  const waiting = await batch();
  expect(waiting.runs.map(({ gates }) => gates[0]?.id)).toEqual(NAMES.map(() => 'start'));
  expect(new Set(waiting.runs.map(({ worker }) => worker)).size).toBe(2);

  // The worst moment for a worker to die: the tracker has its comment, and it has not heard so.
  const [doomed, survivor] = workers;
  const exposed = waiting.runs.findIndex(({ worker }) => worker === doomed.name);
  fake.fail(new RegExp(`^POST .*/issues/${exposed + 1}/comments`), NO_ANSWER, { stored: true });
  const approver = fleet.machine();
  const approve = async ({ id }) => expect(await approver.json('approve', '--run', id)).toMatchObject({ code: 0 });
  const [first, ...others] = [waiting.runs[exposed], ...waiting.runs.toSpliced(exposed, 1)];
  for (const run of [...others.splice(0, 2), first]) await approve(run);
  await until(() => issues[exposed].comments.length > 0, 'the comment');
  await kill(doomed.child);
  for (const run of others) await approve(run);
  await kill(server.child);
  await server.start();

  // Without --unattended, only the approvals can take a run past its Start Gate.
  const reviewed = await batch();
  expect(reviewed.runs.map(({ gates }) => gates[0]?.id)).toEqual(NAMES.map(() => 'review'));
  const { code, runs } = await batch('--unattended');
  expect(code).toBe(0);

  for (const [index, { id, outcome, worker, branch }] of runs.entries()) {
    expect([outcome.result, worker]).toEqual(['verified', survivor.name]);
    expect(project.git('diff', '--name-only', 'main', branch)).toBe(
      `src/${NAMES[index]}.js\ntest/${NAMES[index]}.test.js`,
    );
    expect(headings(issues[index])).toEqual(['Impact assessment', 'Implementation', 'Code review']);
    const approvals = project.journal(id).filter(({ type, gate }) => type === 'gate-answered' && gate === 'start');
    expect(approvals).toMatchObject([{ answer: { choice: 'approve', via: 'command' } }]);
  }
  expect(project.briefs('impact')).toHaveLength(NAMES.length);
}, 1_800_000);
