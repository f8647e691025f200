import { afterAll, expect, onTestFinished, test } from 'vitest';
import { until } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { addRemote } from '../trackers/fakes/services.ts';
import { projectOn } from '../trackers/runs.ts';
import { closeFleets, fleetOf, startTemporal } from './fleet.ts';

afterAll(closeFleets);

test('a watch that keeps running gives its run, the answer and the repair to a worker', async () => {
  const { fake, project, id, issue } = await projectOn(github, {
    gates: 'few',
    issue: { description: 'add(2, 3) gives -1.' },
  });
  const fleet = fleetOf(project, await startTemporal(), 'gates: few\n');
  const machine = fleet.machine();
  addRemote(machine, fake);
  const worker = await fleet.startWorker(1, machine);
  const watch = project.start(['watch', '--interval', '1', ...fleet.flags]);
  onTestFinished(() => watch.child.kill('SIGKILL'));
  const shown = (text) =>
    until(() => watch.output().includes(text), text).catch(() => expect.fail(watch.output() + worker.output()));

  fake.label(issue, 'kairos');
  await shown('at the start gate');
  fake.addComment(issue.comments, '/kairos approve', { author: 'mia' });
  await shown('waiting for CI');
  const tip = () => fake.git('rev-parse', fake.pulls[0].branch);
  const first = tip();
  fake.checks[first] = { docs: 'failed' };
  await until(() => tip() !== first && (fake.checks[tip()] = { docs: 'passed' }), 'the repair');
  await shown('ready for review');

  watch.child.kill('SIGINT');
  expect((await watch.finished).code).toBe(0);
  expect((await project.json('status', id)).worker).toBe(worker.name);
  expect(project.tasks().filter((task) => task !== 'review')).toEqual(['impact', 'implement', 'fix']);
});
