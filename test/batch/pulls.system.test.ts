import { afterAll, expect, test } from 'vitest';
import { until } from '../support/run.ts';
import { Raw } from '../trackers/fakes/server.ts';
import { gitlab } from '../trackers/fakes/gitlab.ts';
import { addRemote } from '../trackers/fakes/services.ts';
import { headings, projectOn } from '../trackers/runs.ts';
import { closeFleets, fleetOf, startTemporal } from './fleet.ts';

afterAll(closeFleets);

test("a worker's run gets its attachments, and its pull request is opened, revised and updated from any clone", async () => {
  const { fake, project, id, issue } = await projectOn(gitlab, { issue: { files: ['trace.txt'] } });
  fake.files.set('trace.txt', new Raw('at add (math.js:1)'));
  const fleet = fleetOf(project, await startTemporal());
  const [workers, theirs] = [fleet.machine(), fleet.machine()];
  for (const machine of [workers, theirs]) addRemote(machine, fake);
  await fleet.startWorker(1, workers);
  const reach = (what) =>
    until(async () => {
      const run = await theirs.json('status', id);
      return (run.gates[0]?.id ?? run.state) === what && run;
    }, what);

  expect(await project.json('batch', '#42', '--post', ...fleet.flags)).toMatchObject({ code: 3 });
  await theirs.json('post', id, '--cancel');
  await project.json('approve');
  await reach('done');
  expect(headings(issue)).toEqual(['Impact assessment', 'Implementation']);
  expect(JSON.stringify(project.model.requests[0])).toContain('at add (math.js:1)');
  expect(await project.json('pr')).toMatchObject({ code: 0, created: true });
  await theirs.json('post', id);
  expect(headings(issue)).toEqual(['Impact assessment', 'Implementation', 'Code review']);

  const [pull] = fake.pulls;
  fake.addComment(pull.comments, 'Please document this', { author: 'mia', file: 'src/math.js', line: 1 });
  theirs.write({ 'style.txt': 'Comments are sentences' });
  expect(await theirs.json('revise', id, '--unattended', '--attach', 'style.txt')).toMatchObject({ state: 'running' });
  expect((await reach('revise')).gates[0].rows).toMatchObject([{ description: 'mia: Please document this' }]);
  await theirs.json('approve');
  await reach('push');
  await theirs.json('approve');
  const { head, branch } = await reach('done');
  expect(JSON.stringify(project.model.requests.find(({ task }) => task === 'fix'))).toContain('Comments are sentences');
  expect(fake.git('rev-parse', branch)).toBe(head);

  expect(await project.json('pr')).toMatchObject({ code: 0, created: false, commit: head });
  expect([fake.pulls.length, pull.comments.length, issue.comments.length]).toEqual([1, 2, 3]);
});
