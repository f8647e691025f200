import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  ADD_TEST,
  createScriptedProject,
  edit,
  FIX_CODE,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  read,
  result,
  SAMPLE,
  shell,
  testFile,
  until,
  WRITTEN,
  write,
} from '../support/run.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const UNATTENDED = ['run', REQUEST, '--areas', 'all', '--unattended'];

test('a correction reaches the agent in the middle of its call, and log --follow shows its edits', async () => {
  let release;
  const told = new Promise((resolve) => (release = resolve));
  const project = await createScriptedProject({ ...QUICK_FIX, implement: () => told.then(() => QUICK_FIX.implement) });
  const engine = project.start(UNATTENDED);
  await until(() => project.tasks().includes('implement'));
  const follower = project.start(['log', '--follow']);
  expect((await project.kairos('tell', 'Use no semicolons')).stdout).toContain('implementer-coder');
  await until(() => project.journal().some(({ type }) => type === 'told'));
  release();
  expect((await engine.finished).code).toBe(0);
  const [first, second] = project.model.requests.filter(({ task }) => task === 'implement');
  expect([first.text, second.text].map((text) => text.includes('Use no semicolons'))).toEqual([false, true]);
  expect((await follower.finished).stdout).toMatch(/implementer-coder edits: .*src\/math.js/);
});

test('attachments and nested conventions reach the model', async () => {
  const conventions = {
    'CLAUDE.md': 'Root rule.',
    'src/CLAUDE.md': 'Source rule.',
    '.claude/rules/docs.md': '---\npaths: docs/**\n---\nDocs rule.',
    '.kairos-cfg/roles/impact-assessment.extend.md': 'Our addition.',
  };
  const project = await createScriptedProject(QUICK_FIX, { ...SAMPLE, ...conventions, 'trace.txt': 'A stack trace' });
  writeFileSync(join(project.root, 'screen.png'), Buffer.from(PIXEL, 'base64'));
  await project.run(REQUEST, '--attach', 'screen.png');
  const [impact] = project.model.requests;
  expect(JSON.stringify(impact.body)).toMatch(/"type":"image"/);
  expect(impact.system).toMatch(/Root rule[\s\S]*Our addition/);
  await project.json('changes', 'See this too', '--attach', 'trace.txt');
  expect(project.briefs('impact')[1]).toMatch(/See this too[\s\S]*A stack trace/);
  await project.json('approve');
  expect(project.briefs('implement')[0]).toContain('Source rule.');
  expect(project.briefs('implement')[0]).not.toContain('Docs rule.');
});

test('back redoes a phase and keeps the discarded commits; revise reopens the finished run', async () => {
  const implement = ({ call }) => [
    QUICK_FIX.implement[0],
    { tools: [edit('src/math.js', 'a - b', call ? 'b + a' : 'a + b'), ADD_TEST] },
    result(WRITTEN),
  ];
  const fix = [
    { tools: [read('src/math.js')] },
    { tools: [edit('src/math.js', 'export', '/** A sum. */\nexport')] },
    result({ summary: 'Say what it is' }),
  ];
  const project = await createScriptedProject({ ...QUICK_FIX, implement, fix });
  await project.run();
  const { head } = await project.json('approve');
  expect((await project.kairos('back', 'implementaton')).stderr).toContain('Did you mean "implementation"?');
  expect((await project.json('back', 'implementation')).gates).toMatchObject([{ id: 'review' }]);
  const done = await project.json('approve');
  expect(project.git('show', `${done.branch}:src/math.js`)).toContain('b + a');
  expect(project.git('for-each-ref', '--contains', head, 'refs/kairos')).not.toBe('');

  expect((await project.json('revise', 'Add a comment')).gates).toMatchObject([{ id: 'review' }]);
  expect(await project.json('approve')).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  // The first result was never pushed, so the revision joins its one commit.
  expect(project.git('rev-list', '--count', `main..${done.branch}`)).toBe('1');
  expect(project.git('show', `${done.branch}:src/math.js`)).toMatch(/A sum[^]*b \+ a/);
  expect(project.git('for-each-ref', '--contains', done.head, 'refs/kairos')).not.toBe('');
  expect((await project.kairos('verify', done.branch)).code).toBe(0);
});

test('at its cap a run waits for a person, and a rate limit costs no retry', async () => {
  const impact = ({ call }) =>
    call === 0
      ? { status: 429, retryAfter: 1 }
      : { ...result({ ...IMPACT, summary: 'Handle 429 rate limits' }), usage: { output: 100_000 } };
  const project = await createScriptedProject({ ...QUICK_FIX, impact });
  expect(
    await project.run('Handle 429 rate limits: usage limit reached', '--budget', '1', '--unattended'),
  ).toMatchObject({ code: 3, gates: [{ id: 'budget' }] });
  expect(project.tasks()).not.toContain('implement');
  const done = await project.json('changes', '10');
  expect(done).toMatchObject({ state: 'done', budgetUsd: 10 });
  expect(project.journal(done.id).filter(({ type, kind }) => type === 'step-done' && kind === 'agent')).toHaveLength(3);
});

test("two runs at once don't touch each other or a dirty checkout, and merge proves them together", async () => {
  const isSecond = ({ brief }) => brief.includes('二倍');
  const project = await createScriptedProject({
    ...QUICK_FIX,
    impact: (request) =>
      result(
        isSecond(request)
          ? { ...IMPACT, kind: 'feature', files: [{ path: 'src/double.js', kind: 'code', change: 'New' }] }
          : IMPACT,
      ),
    implement: (request) =>
      isSecond(request)
        ? [
            {
              tools: [
                write('src/double.js', 'export const double = (n) => n * 2;\n'),
                write(
                  'test/double.test.js',
                  testFile('adds two numbers', 'assert.equal(math.double(4), 8)').replace('math.js', 'double.js'),
                ),
              ],
            },
            result(WRITTEN),
          ]
        : QUICK_FIX.implement,
  });
  project.git('checkout', '-q', '--detach');
  project.write({ 'src/math.js': 'half-typed', 'notes.txt': 'mine' });
  project.git('add', 'notes.txt');
  const fingerprint = () =>
    execFileSync(
      'sh',
      [
        '-c',
        'find . -path ./.git -prune -o -path ./.kairos -prune -o -type f -print | sort | xargs cksum .git/index .git/HEAD',
      ],
      { cwd: project.root },
    ).toString();
  const before = fingerprint();
  const runs = await Promise.all(
    [REQUEST, '数を二倍にする関数を追加してください'].map((request) => project.run(request, '--unattended')),
  );
  expect(fingerprint()).toBe(before);
  expect(runs.map(({ branch }) => project.git('diff', '--name-only', 'main', branch))).toEqual([
    'src/math.js\ntest/add.test.js',
    'src/double.js\ntest/double.test.js',
  ]);

  expect((await project.kairos('merge', RUN)).stderr).toContain('no branch');
  project.git('checkout', '-q', 'main');
  expect(await project.json('merge', RUN)).toMatchObject({ code: 1 });
  expect(project.read('src/math.js')).toBe('half-typed');
  project.git('checkout', '-q', 'src/math.js');
  expect((await project.json('merge', ...runs.map(({ id }) => id))).merged).toHaveLength(2);
  expect(project.git('ls-files', 'src')).toBe('src/double.js\nsrc/math.js');
});

test("what a writer's command changes outside its paths is undone", async () => {
  const implement = [
    { tools: [read('src/math.js'), shell('echo mine > stray.js')] },
    { tools: [FIX_CODE, ADD_TEST, write('other.js', 'x')] },
    result(WRITTEN),
  ];
  const project = await createScriptedProject({ ...QUICK_FIX, implement });
  const { gates, branch } = await project.run(REQUEST, '--unattended');
  expect(gates[0].attention.join()).toContain('stray.js');
  expect(project.git('diff', '--name-only', 'main', branch)).toBe('src/math.js\ntest/add.test.js');
});

test('a writer that a limit cuts short goes on with what it wrote', async () => {
  const [reading, editing, done] = QUICK_FIX.implement;
  const project = await createScriptedProject({
    ...QUICK_FIX,
    implement: ({ call }) => (call === 0 ? [reading, editing, { status: 429, retryAfter: 0 }] : done),
  });
  expect(await project.run(REQUEST, '--unattended')).toMatchObject({ state: 'done' });
  expect(project.briefs('implement').at(-1)).toContain('interrupted');
});

test('a project with nothing to run ends as unverified, on the branch and with the message of its templates', async () => {
  const config = 'branch: fix/{slug}\ncommit-message: "fix: {summary}"\n';
  const implement = [QUICK_FIX.implement[0], { tools: [FIX_CODE] }, result({ summary: 'Make add add' })];
  const project = await createScriptedProject(
    { ...QUICK_FIX, implement },
    { 'src/math.js': SAMPLE['src/math.js'], '.kairos-cfg/config': config },
  );
  expect((await project.kairos(...UNATTENDED)).stdout).toContain('unverified');
  expect(project.git('log', '-1', '--format=%s', 'fix/fix-add-it-subtracts')).toBe('fix: Make add add');
});
