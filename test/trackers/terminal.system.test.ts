import { expect, test } from 'vitest';
import { result } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';
import { github } from './fakes/github.ts';
import { asColleague, headings, projectOn } from './runs.ts';

test('a terminal asks before it posts, updates a branch or posts a finding', async () => {
  const findings = [];
  const { fake, project, issue } = await projectOn(github, {
    tasks: { review: () => result({ summary: 'Read.', findings }) },
    files: { '.gitignore': '.kairos\n' },
  });

  const run = inTerminal(project, ['run', '#42']);
  await run.shows(/Post each approved artifact on #42\? \[y\/N\]/);
  run.type('y');
  await run.shows(/gate review[^]*Approve[^]*\n>/);
  run.type('a');
  await run.shows(/#42: Posted: [^]*exit 0/);
  expect(headings(issue)).toHaveLength(3);

  const main = asColleague(project, fake.bare, 'main', { 'NOTES.md': 'Mine\n' });
  const pr = inTerminal(project, ['pr']);
  await pr.shows(/main has moved on by 1 commit\. Merge it in/);
  pr.type('y');
  await pr.shows(/Opened a draft: [^]*exit 0/);
  expect(fake.git('merge-base', 'main', fake.pulls[0].branch)).toBe(main);

  findings.push(
    ...['One', 'Two'].map((description) => ({ file: 'src/math.js', line: 1, impact: 'low', description, fix: 'Fix' })),
  );
  const review = inTerminal(project, ['review', '7']);
  await review.shows(/I2 low[^]*Post which findings/);
  review.type('I2');
  await review.shows(/Posted: I2[^]*exit 0/);
  expect(fake.pulls[0].comments).toMatchObject([{ body: expect.stringContaining('Two') }]);
});
