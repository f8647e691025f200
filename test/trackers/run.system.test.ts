import { expect, test } from 'vitest';
import { github } from './fakes/github.ts';
import { headings, projectOn } from './runs.ts';

test('an issue becomes a trail of comments and a draft pull request', async () => {
  const { fake, project, id, issue } = await projectOn(github, { issue: { labels: ['size:L'] } });

  const run = await project.json('run', '#42', '--post', '--unattended');

  expect(run).toMatchObject({ code: 0, id: 'issue-42_fix-add', title: 'Fix add', state: 'done' });
  expect(project.briefs('impact')[0]).toMatch(/<data name="Issue #42">\nTitle: Fix add[^]*add\(2, 3\) gives -1/);
  expect(headings(issue)).toEqual(['Impact assessment', 'Implementation', 'Code review']);
  expect(issue.labels).toEqual(['size:XS']);
  expect(fake.pulls).toEqual([]);

  expect(await project.json('pr')).toMatchObject({ code: 0, created: true, url: `${fake.origin}/acme/shop/pull/7` });
  const [pull] = fake.pulls;
  expect(pull).toMatchObject({ draft: true, title: 'Fix add', base: 'main', branch: `kairos/${id}` });
  expect(pull.description).toMatch(/For #42[^]*Make add add[^]*AC-1 .*proven.*adds two numbers[^]*Verified/);
  expect(pull.description).not.toContain('Accepted risks');
  expect(fake.git('rev-parse', pull.branch)).toBe(run.head);
  expect(fake.effects).toEqual([]);
});
