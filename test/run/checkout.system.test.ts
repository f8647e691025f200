import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX, REQUEST, RUN } from '../support/run.ts';

test("merge takes only the run's change, and never stashes a person's edit", async () => {
  const project = await createScriptedProject(QUICK_FIX);
  const start = project.git('rev-parse', 'HEAD');
  project.git('switch', '-qc', 'wip');
  project.write({ 'wip.txt': 'Not for main' });
  project.commit('WIP');
  await project.run(REQUEST, '--unattended');
  project.git('switch', '-q', 'main');

  project.git('config', 'merge.autoStash', 'true');
  project.git('config', 'branch.main.mergeOptions', '--squash');
  project.write({ 'src/math.js': 'half-typed' });
  expect(await project.json('merge')).toMatchObject({
    code: 1,
    merged: [],
    left: [{ reason: expect.stringContaining('src/math.js, where you have uncommitted') }],
  });
  expect((await project.kairos('status')).stdout).not.toContain('merged');
  expect([project.read('src/math.js'), project.git('rev-parse', 'HEAD')]).toEqual(['half-typed', start]);

  project.git('checkout', '-q', 'src/math.js');
  expect(await project.json('merge')).toMatchObject({
    code: 0,
    merged: [{ leftOut: [expect.stringContaining('WIP')] }],
  });
  expect((await project.kairos('status')).stdout).toContain('verified, merged');
  expect(project.git('diff', '--name-only', start, 'main')).toBe('src/math.js\ntest/add.test.js');
  expect(project.git('log', '--format=%B', `${start}..main`)).not.toMatch(/WIP|Kairos-Receipt/);

  project.write({ 'src/math.js': 'export const add = (a, b) => b + a;\n' });
  project.git('commit', '-qam', 'Later');
  expect(await project.json('merge')).toMatchObject({
    code: 0,
    merged: [{ commit: project.git('rev-parse', 'HEAD') }],
  });
});

test('a waiting run outlives an amend, gc and git clean, and is answered from another linked worktree', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  project.git('commit', '-q', '--amend', '-m', 'Reworded');
  project.git('reflog', 'expire', '--expire=now', '--all');
  project.git('gc', '-q', '--prune=now');
  project.git('clean', '-qxfd');
  const { path } = await project.json('view', `.kairos/${RUN}/00b-impact.md`);
  expect(readFileSync(path, 'utf8')).toContain('subtracts');

  const impact = project.artifact('00b-impact.md');
  project.write({ [`.kairos/${RUN}/00b-impact.md`]: impact.replace('add(2, 3) is 5', 'add(2, 3) is exactly five') });
  const cwd = join(project.root, '../linked');
  project.git('worktree', 'add', '-q', cwd);
  const there = (...args) => project.start(args, { cwd }).finished;
  expect((await there('approve')).stdout).toContain(`../project/.kairos/${RUN}/04-review.md`);
  expect(project.briefs('implement')[0]).toContain('exactly five');
  expect((await there('approve')).code).toBe(0);
  expect(existsSync(join(cwd, '.kairos'))).toBe(false);

  expect((await project.json('merge')).code).toBe(0);
  expect(project.git('log', '--format=%s', 'main')).toBe('Make add add\nReworded');
});
