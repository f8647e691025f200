import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/project.ts';
import { edit, IMPACT, NO_FINDINGS, read, result, until, WRITTEN } from '../support/run.ts';
import { github } from './fakes/github.ts';
import { gitlab } from './fakes/gitlab.ts';
import { jiraCloud, jiraDataCenter } from './fakes/jira.ts';
import { NO_ANSWER, Raw, status } from './fakes/server.ts';
import { approveUntil, headings, projectOn, SECTION } from './runs.ts';

const TRAIL = ['Impact assessment', 'Implementation', 'Code review'];
const writes = ({ requests }) => requests.filter(({ method }) => method !== 'GET');
const HOLE = {
  file: 'src/math.js',
  line: 1,
  impact: 'low',
  description: 'A huge operand hangs the server',
  fix: 'Cap it',
};

const qaPlanFor = (title) =>
  result({ summary: 'One case.', cases: [{ title, setup: 'None', steps: ['Add'], expected: '5' }], sign_off: ['Mia'] });

test.each([gitlab, jiraCloud, jiraDataCenter])(
  'on $name, the section starts the run, the epic gets the QA plan, and a pull request follows',
  async (service) => {
    const { fake, forge, project, id, issue } = await projectOn(service, {
      issue: { description: `${SECTION}\nAdd: qa-plan`, parent: 5, files: ['trace.txt'] },
      tasks: { 'qa-plan': qaPlanFor('Add by hand') },
      files: { '.kairos-cfg/config': 'qa-dir: docs/qa\nmanual-qa: no\n' },
    });
    const epic = fake.addIssue(5);
    fake.files.set('trace.txt', new Raw('at add (math.js:1)'));
    writeFiles(project.home, { '.kairos-cfg/config': 'sandbox: off\ngates: phases\ngap-time: off\npost: yes\n' });

    const first = await project.json('run', `Help me implement ${fake.key.replace(/^\d+/, 'issue #$&')}`);
    expect(first).toMatchObject({ id, gates: [{ id: 'review' }] });
    expect(await approveUntil(project, first)).toMatchObject({ state: 'done' });

    expect(JSON.stringify(project.model.requests[0])).toContain('at add (math.js:1)');
    expect(headings(issue)).toEqual([...TRAIL, 'QA plan']);
    expect(headings(epic)).toEqual([expect.stringMatching(/^QA plan for (#|PROJ-)42$/)]);
    expect(Boolean(epic.comments[0].internal)).toBe(service === gitlab);
    const file = `docs/qa/${service === gitlab ? 'epic' : 'PROJ'}-5.md`;
    expect(project.git('show', `kairos/${id}:${file}`)).toMatch(/^# QA plan for \S+5\n\n## \S+42\n[^]*Add by hand/);

    await project.json('pr');
    expect(forge.pulls).toMatchObject([
      { draft: true, title: service === gitlab ? 'Draft: Fix add' : 'PROJ-42: Fix add' },
    ]);
  },
);

test("an outsider's section needs a yes, even unattended, and nothing is posted without one", async () => {
  const { fake, project, id, issue } = await projectOn(github, {
    issue: { author: 'stranger', description: `${SECTION}Skip: code-reviewer` },
  });

  const run = await project.json('run', fake.issueUrl, '--unattended');
  expect(run).toMatchObject({
    code: 3,
    gates: [{ id: 'start', attention: expect.arrayContaining([expect.stringContaining('outside the project')]) }],
  });
  expect(run.stderr).toContain(`kairos post ${id}`);
  await project.json('changes', 'add code-reviewer; auto-fix 2');
  expect(await project.json('approve')).toMatchObject({ state: 'done' });
  expect(writes(fake)).toEqual([]);

  expect((await project.json('post')).runs).toEqual([]);
  await project.json('post', id);
  await project.json('post', id);
  expect(headings(issue)).toEqual(TRAIL);
  await project.json('post', '--pipeline');
  expect(issue.description).toBe(
    'add(2, 3) gives -1.\n\n## KAIROS Pipeline\n\n- Auto-fix: 2\n- Size: XS\n- Add: code-reviewer-agent',
  );
});

test('a comment is the approved text with its dispositions, and a redone phase updates it', async () => {
  const risks = [{ description: 'Callers rely on the bug', impact: 'high', fix: 'Tell them' }];
  const { project, id, issue } = await projectOn(github, { tasks: { impact: result({ ...IMPACT, risks }) } });
  await project.json('run', '#42', '--post');
  expect(issue.comments).toEqual([]);

  project.write({
    [`.kairos/${id}/00b-impact.md`]: project.artifact('00b-impact.md', id).replace('add() subtracts', 'My own words'),
  });
  await project.json('approve', '--set', 'R1=defer');
  expect(issue.comments[0].body).toMatch(/My own words[^]*\| Tell them \| Defer \|/);

  await project.json('back', 'impact');
  expect(issue.comments[0].body).toContain('My own words');
  await project.json('approve', '--set', 'R1=accept');
  expect(headings(issue)).toEqual(['Impact assessment', 'Implementation']);
  expect(issue.comments[0].body).toContain('| Tell them | Accept |');
});

test('on a public project, no security finding is in a comment or in the pull request', async () => {
  const { fake, project, issue } = await projectOn(github, {
    issue: { description: `${SECTION}Add: security-reviewer, qa-plan` },
    tasks: {
      'security-review': result({ summary: 'One hole.', findings: [HOLE] }),
      'qa-plan': qaPlanFor('Send a giant number'),
    },
  });
  fake.isPrivate = false;

  await project.json('run', '#42', '--post');
  const run = await project.json('approve', '--set', 'F1=defer');
  await approveUntil(project, run);
  await project.json('pr');

  expect(run.stderr).toContain('Not posted, since people outside the team could read it: 04b-security-review.md');
  expect(project.tasks()).toContain('qa-plan');
  expect(headings(issue)).toEqual(TRAIL);
  expect(fake.pulls[0].description).toContain('A security finding is withheld');
  expect(JSON.stringify(fake.requests)).not.toMatch(/huge operand|One hole|giant number/);
});

test('on a public project, no other agent retells a security finding', async () => {
  const review = (description, more) => result({ summary: description, findings: [{ ...HOLE, description, ...more }] });
  const { fake, project, issue } = await projectOn(github, {
    issue: { description: `${SECTION}Add: security-reviewer, qa-plan` },
    files: { '.kairos-cfg/config': 'qa-dir: docs/qa\n' },
    tasks: {
      review: ({ call }) =>
        call === 0
          ? review('An endless loop')
          : review('An enormous input still stalls it', { file: 'test/add.test.js' }),
      'security-review': ({ call }) => (call === 0 ? review(HOLE.description) : NO_FINDINGS),
      'qa-plan': qaPlanFor('Send a giant number'),
    },
  });
  fake.isPrivate = false;

  await project.json('run', '#42', '--post');
  await project.json('approve', '--set', 'I1=accept', '--set', 'F1=mitigate');
  await approveUntil(project, await project.json('approve', '--set', 'I2=accept'));
  expect(await project.json('pr')).toMatchObject({ code: 1, error: expect.stringMatching(/^docs\/qa.* may retell/) });
  expect(await project.json('pr', '--anyway')).toMatchObject({ code: 0 });

  expect(project.briefs('review')[1]).toContain(HOLE.description);
  expect(headings(issue)).toEqual(TRAIL.slice(0, 2));
  expect(JSON.stringify(fake.requests)).not.toMatch(/huge operand|endless loop|enormous input|giant number/);
});

test('on a public project, a hole that only the code reviewer saw stays out of comments, commits and the pull request', async () => {
  const hole = { ...HOLE, impact: 'high', security: true };
  const { fake, project, id, issue } = await projectOn(github, {
    issue: { description: SECTION },
    tasks: {
      review: ({ call }) =>
        result({ summary: call === 0 ? 'One hole.' : 'The stall is gone.', findings: call === 0 ? [hole] : [] }),
      fix: [
        { tools: [read('src/math.js')] },
        { tools: [edit('src/math.js', 'a + b', 'b + a')] },
        result({ ...WRITTEN, summary: 'Stop giant numbers from stalling the server' }),
      ],
    },
  });
  fake.isPrivate = false;

  await approveUntil(project, await project.json('run', '#42', '--post'));
  expect(await project.json('pr')).toMatchObject({ code: 0 });

  expect(project.briefs('fix')[0]).toContain(HOLE.description);
  expect(headings(issue)).not.toContain('Code review');
  expect(fake.pulls[0].description).toContain(WRITTEN.summary);
  expect(JSON.stringify(fake.requests) + project.git('log', `kairos/${id}`)).not.toMatch(/huge operand|stall/);
});

test('a tracker that hangs holds no step back, and a later run sends what waited', async () => {
  const { fake, project, id, issue } = await projectOn(github, {
    files: { '.kairos-cfg/config': 'tracker-timeout: 3600\n' },
  });
  fake.fail(/^POST/, NO_ANSWER, { stored: true });

  const run = await project.json('run', '#42', '--post', '--unattended');
  expect(run).toMatchObject({ code: 0, state: 'done', stderr: expect.stringContaining(`kairos post ${id}`) });
  expect(headings(issue)).toEqual(['Impact assessment']);

  fake.fail(/^(POST|GET)/, status(503), { times: 99 });
  expect(await project.json('post')).toMatchObject({ code: 1, runs: [{ error: expect.stringContaining('503') }] });
  fake.recover();
  await project.json('post', id, '--cancel');
  expect((await project.json('post')).runs).toEqual([]);
  fake.fail(/^(POST|GET)/, status(401));
  await project.json('post', id);
  fake.addIssue(43, { description: SECTION });
  await project.json('run', '#43', '--post');
  expect(headings(issue)).toEqual(TRAIL);
});

test('after kill -9 while posting, or a bad answer, no comment or pull request is repeated or lost', async () => {
  const { fake, project, issue } = await projectOn(github);
  fake.fail(/^POST/, NO_ANSWER, { stored: true });
  const { child, finished } = project.start(['run', '#42', '--post', '--unattended']);
  await until(() => issue.comments.length === 1);
  child.kill('SIGKILL');
  await finished;

  expect(await project.json('resume')).toMatchObject({ state: 'done' });
  await project.json('post');
  expect(headings(issue)).toEqual(TRAIL);

  fake.fail(/^POST.*pulls$/, status(502), { stored: true });
  expect(await project.json('pr')).toMatchObject({ code: 0, number: 7 });
  fake.pulls[0].open = false;
  expect(await project.json('pr')).toMatchObject({ code: 2, error: expect.stringContaining('merged or closed') });
  expect(fake.pulls).toHaveLength(1);
});

test("a batch's later --no-post stops its runs' posts, and a --post takes no no back", async () => {
  const { project, issue } = await projectOn(github);
  await project.json('batch', '#42', '--post');
  await project.json('batch', '#42', '--no-post');
  expect(await project.json('batch', '#42', '--post', '--unattended')).toMatchObject({ code: 0 });
  expect(headings(issue)).toEqual(TRAIL.slice(0, 2));
});

test('an impact assessment is reused only while the issue says the same', async () => {
  const { project, issue } = await projectOn(github, { issue: { author: 'stranger' } });
  await project.json('impact', '#42');
  issue.description += '\nAlso for negative numbers.';
  await project.json('run', '#42');
  expect(project.briefs('impact')).toEqual([
    expect.any(String),
    expect.stringMatching(/negative numbers[^]*An earlier assessment/),
  ]);
});

test('an edit to an impact assessment reaches the run that follows it', async () => {
  const { project, id } = await projectOn(github, { issue: { author: 'stranger' } });
  await project.json('impact', '#42');
  project.write({ [`.kairos/${id}/00b-impact.md`]: `${project.artifact('00b-impact.md', id)}\nMy own words\n` });
  await project.json('run', '#42');
  expect(project.briefs('impact')[1]).toContain('My own words');
});

test('an issue that cannot be read starts no run', async () => {
  const { project } = await projectOn(github);
  expect(await project.json('run', '#43')).toMatchObject({
    code: 1,
    error: expect.stringMatching(/^Could not read #43.*404/),
  });
  expect(await project.json('run', 'Fix add', '--post')).toMatchObject({
    code: 2,
    error: expect.stringContaining('names no issue'),
  });
  expect((await project.json('status')).runs).toEqual([]);
  expect(await project.json('run', 'Fix add, see #43', '--no-issue')).toMatchObject({
    code: 3,
    id: 'feature_fix-add-see-43',
  });
  expect(await project.json('impact', 'Fix add, see #43', '--no-issue')).toMatchObject({ code: 0 });
});

test('a run with no issue loads no tracker', async () => {
  const { project } = await projectOn(github);
  const coverage = scratch();
  await project.start(['run', 'Fix add for UTF-8'], { env: { NODE_V8_COVERAGE: coverage } }).finished;
  // In a bundle, the function that sets a module up is named after its file.
  const loaded = readdirSync(coverage)
    .flatMap((file) => JSON.parse(readFileSync(join(coverage, file), 'utf8')).result)
    .flatMap(({ functions }) => functions)
    .flatMap(({ functionName, ranges }) =>
      ranges[0].count > 0 && functionName.startsWith('src/') ? functionName : [],
    );
  expect(loaded).toContain('src/flows/feature/flow.ts');
  expect(loaded.filter((file) => /^src\/trackers\/.*(bitbucket|\/fit\.ts)/.test(file))).toEqual([]);
});
