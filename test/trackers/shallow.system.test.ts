import { expect, test } from 'vitest';
import { gitlab } from './fakes/gitlab.ts';
import { asColleague, projectOn } from './runs.ts';

test('a shallow clone is deepened to where the pull request left its base', async () => {
  const { fake, project } = await projectOn(gitlab);
  const forkPoint = fake.git('rev-parse', 'main');
  const commit = asColleague(project, fake.bare, 'double', { 'src/double.js': '' });
  fake.addPull({ branch: 'double', description: 'Doubles a number' });
  asColleague(project, fake.bare, 'main', { 'NOTES.md': 'Later\n' });
  project.git('fetch', '-q', '--depth=1', 'origin', 'main');

  expect(await project.json('review', '#7')).toMatchObject({ state: 'done', base: forkPoint });
  expect(project.git('merge-base', commit, 'origin/main')).toBe(forkPoint);
});
