import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX, RUN, result, write } from '../support/run.ts';

async function atReviewGate() {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  return {
    project,
    run: await project.json('approve'),
    journal: join(project.repo.gitDirectory, 'kairos/runs', RUN, 'journal.jsonl'),
  };
}

test('a deleted worktree, .kairos/, summary and branch lose nothing', async () => {
  const { project, run, journal } = await atReviewGate();
  for (const path of [
    join(project.home, 'kairos-worktrees'),
    join(project.root, '.kairos'),
    join(journal, '../summary.json'),
  ])
    rmSync(path, { recursive: true });
  project.git('branch', '-D', run.branch);
  expect(await project.json('approve')).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(project.git('show', `${run.branch}:src/math.js`)).toContain('a + b');
  expect(existsSync(join(project.root, '.kairos', RUN, '00b-impact.md'))).toBe(true);
});

test('a commit made on the branch by hand is kept, proven and reviewed', async () => {
  const { project, run } = await atReviewGate();
  project.git('checkout', '-q', run.branch);
  project.write({ 'src/mine.js': 'export const mine = 1;\n' });
  project.git('add', 'src');
  project.git('commit', '-qm', 'Mine');
  const mine = project.git('rev-parse', 'HEAD');
  project.git('checkout', '-q', 'main');
  expect((await project.json('approve')).gates).toMatchObject([{ id: 'review' }]);
  expect(project.briefs('review')[1]).toContain('+export const mine');
  expect((await project.json('approve')).state).toBe('done');
  expect(project.git('log', '--format=%H', run.branch)).toContain(mine);
});

test('a commit made on the branch while an agent works is named at the next gate', async () => {
  let mine;
  const fix = ({ turn }) => {
    if (turn === 0) {
      mine = project.git('commit-tree', 'main^{tree}', '-p', `kairos/${RUN}`, '-m', 'Mine');
      project.git('branch', '-f', `kairos/${RUN}`, mine);
    }
    return [{ tools: [write('test/helper.js', '// Nothing yet.\n')] }, result({ summary: 'Add a helper' })];
  };
  const project = await createScriptedProject({ ...QUICK_FIX, fix });
  await project.run();
  await project.json('approve');
  expect((await project.json('changes', 'Add a helper')).gates[0].attention.join()).toContain(mine.slice(0, 12));
});

test('of two people who answer one gate, one wins and the other is told', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  const answers = await Promise.all([
    project.json('approve', '--gate', 'start'),
    project.json('skip', '--gate', 'start'),
  ]);
  expect(answers.filter(({ error }) => error)).toHaveLength(1);
  expect(project.journal().filter(({ type, gate }) => type === 'gate-answered' && gate === 'start')).toHaveLength(1);
});

test('a damaged journal is an error with its line, and hides no other run', async () => {
  const { project, journal } = await atReviewGate();
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('"step-done"', '"step-'));
  expect((await project.kairos('resume')).stderr).toMatch(/journal.jsonl:\d+: the journal is damaged/);
  await project.json('run', 'Another');
  expect((await project.json('status')).runs).toHaveLength(2);
});

test('a flow that has changed since the journal waits for a person, and goes on from the last approval', async () => {
  const { project, run, journal } = await atReviewGate();
  writeFileSync(journal, readFileSync(journal, 'utf8').replace(/("kind":"prove","hash":")\w+/, '$1older'));
  expect((await project.json('resume')).gates).toMatchObject([{ id: 'upgrade' }]);
  const again = await project.json('approve');
  expect(again.gates).toMatchObject([{ id: 'review' }]);
  expect(again.costUsd).toBeGreaterThan(run.costUsd);
  expect(project.tasks()).toEqual(['impact', 'implement', 'review', 'implement', 'review']);
});
