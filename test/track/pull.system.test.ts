import { expect, test } from 'vitest';
import { github } from '../trackers/fakes/github.ts';
import { asColleague, projectOn } from '../trackers/runs.ts';
import { REQUEST, smoothTrack, TYPESCRIPT } from './samples.ts';

test("a track's pull request takes in a newer base, whose commits are not reviewed as the track's", async () => {
  const { fake, project } = await projectOn(github, { tasks: smoothTrack(), files: TYPESCRIPT.files });
  await project.json('track', REQUEST, '--unattended');
  const { branch } = await project.json('approve');
  const main = asColleague(project, fake.bare, 'main', { 'src/other.ts': 'export const other = 1;\n' });

  const sent = await project.json('pr', '--update');
  expect(sent, sent.stderr).toMatchObject({ code: 0, behind: 0 });
  expect(await project.json('verify', branch)).toMatchObject({ code: 0, receipt: { base: main } });
  expect(project.briefs('review').join()).not.toContain('other = 1');
  expect((await project.json('track', 'status', '--strict')).code).toBe(0);
});
