import { expect, test } from 'vitest';
import { github } from './fakes/github.ts';
import { projectOn } from './runs.ts';

test('pr publishes no commit from before the run, and --update leaves them out', async () => {
  const { fake, project } = await projectOn(github);
  const main = project.git('rev-parse', 'HEAD');
  project.write({ 'wip.txt': 'Not for anyone yet' });
  project.commit('WIP');
  const run = await project.json('run', '#42', '--unattended');
  const calls = project.tasks().length;

  expect(await project.json('pr')).toMatchObject({ code: 1, error: expect.stringContaining('WIP') });
  expect([fake.pulls, fake.git('branch', '--list', run.branch)]).toEqual([[], '']);

  expect(await project.json('pr', '--update')).toMatchObject({ code: 0, created: true });
  expect(fake.git('log', '--format=%s', `${main}..${run.branch}`)).not.toContain('WIP');
  expect(fake.git('diff', '--name-only', main, run.branch)).toBe('src/math.js\ntest/add.test.js');
  expect(project.tasks()).toHaveLength(calls);
  expect(await project.json('verify', run.branch)).toMatchObject({ code: 0 });
});
