import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/project.ts';
import { createScriptedProject, QUICK_FIX, RUN, result, SAMPLE, WRITTEN } from '../support/run.ts';

test('a quick fix goes from request to merge, by commands alone', async () => {
  const project = await createScriptedProject(
    QUICK_FIX,
    { ...SAMPLE, '.kairos-cfg/config': 'model.code-reviewer-agent: haiku\n' },
    { name: 'a project' },
  );
  const asked = await project.start(['run', 'Fix add: it subtracts', '--json'], { input: 'a\ny\n\n' }).finished;
  expect(asked).toMatchObject({ code: 3, json: { id: RUN, state: 'waiting', gates: [{ id: 'areas' }] } });

  const start = await project.kairos('approve');
  expect(start.code).toBe(3);
  expect(start.stdout).toMatch(/May write: src\/math.js[\s\S]*haiku \(.kairos-cfg\/config:1\)[\s\S]*kairos approve/);
  expect(start.stdout.split('\n').length).toBeLessThan(30);
  expect(project.tasks()).toEqual(['impact']);

  const edited = project.artifact('00b-impact.md').replace('add(2, 3) is 5', 'add(2, 3) is five, as I say');
  project.write({ [`.kairos/${RUN}/00b-impact.md`]: edited.replaceAll('\n', '\r\n') });
  expect(await project.json('approve')).toMatchObject({
    code: 3,
    gates: [{ id: 'review', criteria: [{ state: 'proven' }] }],
  });
  expect(project.briefs('implement')[0]).toContain('AC-1 — add(2, 3) is five, as I say');

  const done = await project.json('approve');
  expect(done).toMatchObject({ code: 0, state: 'done', branch: `kairos/${RUN}`, outcome: { result: 'verified' } });
  expect(project.tasks()).toEqual(['impact', 'implement', 'review']);
  expect(project.artifact('00b-impact.md')).toContain('as I say');
  expect(project.artifact('_tracking.md')).toContain('edited 00b-impact.md');
  expect(project.git('log', '-1', '--format=%an %s', done.branch)).toBe('Test User Make add add');

  const [impact, , reviewer] = project.model.requests.filter(({ turn }) => turn === 0);
  expect([impact.model, impact.effort, reviewer.model]).toEqual([
    expect.stringContaining('opus'),
    'medium',
    expect.stringContaining('haiku'),
  ]);
  expect([...impact.tools, ...reviewer.tools].filter((tool) => /edit|write|bash/i.test(tool))).toEqual([]);

  expect((await project.kairos('diff')).stdout).toContain('+export const add = (a, b) => a + b;');
  expect((await project.kairos('log')).stdout).toContain('start gate: approve, by Test User');
  expect(Object.keys((await project.json('usage')).byRole)).toEqual([
    'impact-assessment',
    'implementer-coder',
    'code-reviewer',
  ]);
  expect((await project.kairos('verify', done.branch)).code).toBe(0);
  expect(project.read('src/math.js')).toContain('a - b');
  expect((await project.kairos('merge')).code).toBe(0);
  expect(project.read('src/math.js')).toContain('a + b');
  await project.kairos('clean');
  expect(existsSync(done.worktree)).toBe(false);
});

test('a model that changes nothing and reports success does not reach done', async () => {
  const lie = result({ ...WRITTEN, summary: 'Done. All tests pass.' });
  const project = await createScriptedProject({ ...QUICK_FIX, implement: lie, fix: lie });
  expect(await project.run(undefined, '--unattended')).toMatchObject({ code: 3, gates: [{ id: 'proof' }] });
  expect(await project.json('approve', '--reason', 'I believe it')).toMatchObject({
    code: 3,
    gates: [{ id: 'proof' }],
  });
});

test('code that is changed while a gate waits is checked again before the approval counts', async () => {
  const project = await createScriptedProject({ ...QUICK_FIX, fix: result(WRITTEN) });
  await project.run();
  const { worktree } = await project.json('approve');
  const source = join(worktree, 'src/math.js');
  const proven = readFileSync(source, 'utf8');
  writeFileSync(source, proven.replace('a + b', 'a * b'));
  expect(await project.json('approve')).toMatchObject({
    code: 3,
    gates: [{ id: 'proof', checks: [{ passed: false }] }],
  });

  writeFiles(worktree, { 'src/math.js': `// By hand.\n${proven}` });
  const again = await project.json('approve');
  expect(again.gates).toMatchObject([
    {
      id: 'review',
      changed: [expect.stringContaining('src/math.js +1'), expect.stringContaining('You changed src/math.js')],
    },
  ]);
  const { branch } = await project.json('approve');
  expect(project.git('show', `${branch}:src/math.js`)).toContain('By hand');

  writeFiles(worktree, { 'src/math.js': 'broken' });
  expect(await project.json('merge')).toMatchObject({
    code: 1,
    left: [{ reason: expect.stringContaining('changed since it was proven') }],
  });
});
