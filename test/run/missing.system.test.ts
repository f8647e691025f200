import { expect, test } from 'vitest';
import { createProject, writeFiles } from '../support/project.ts';
import {
  ADD_TEST,
  createScriptedProject,
  FIX_CODE,
  IMPACT,
  QUICK_FIX,
  read,
  result,
  SAMPLE,
  WRITTEN,
  write,
} from '../support/run.ts';

/** A quick fix that also plans and writes one more file. */
const alsoWriting = (path) => ({
  ...QUICK_FIX,
  impact: result({ ...IMPACT, files: [...IMPACT.files, { path, kind: 'code', change: 'Add' }] }),
  implement: [{ tools: [read('src/math.js')] }, { tools: [FIX_CODE, ADD_TEST, write(path, '{}\n')] }, result(WRITTEN)],
});

test('an approved file reaches the branch though git ignores its folder', async () => {
  const project = await createScriptedProject(alsoWriting('ui/data/labels.json'), {
    ...SAMPLE,
    '.gitignore': 'data/\n',
  });
  const run = await project.run(undefined, '--unattended');
  expect(run).toMatchObject({ state: 'done' });
  expect(project.git('show', `${run.branch}:ui/data/labels.json`)).toBe('{}');
});

test('an unattended run waits when its writer has written in a submodule', async () => {
  const project = await createScriptedProject(alsoWriting('vendor/lib/new.json'));
  project.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '-q',
    createProject({ a: '' }).root,
    'vendor/lib',
  );
  project.commit();
  const { code, gates } = await project.run(undefined, '--unattended');
  expect([code, gates[0].attention.join()]).toEqual([3, expect.stringContaining('vendor/lib/new.json')]);
  const { outcome } = await project.json('approve');
  const [commit] = /\b[0-9a-f]{12}\b/.exec(outcome.lines.join());
  expect(project.git('show', `${commit}:vendor/lib/new.json`)).toBe('{}');
});

test('an edit at the budget gate is named, and can be brought back', async () => {
  const costly = { ...QUICK_FIX.implement[1], usage: { output: 60_000 } };
  const project = await createScriptedProject({ ...QUICK_FIX, implement: QUICK_FIX.implement.with(1, costly) });
  const waiting = await project.run(undefined, '--unattended', '--budget', '0.4');
  expect(waiting.gates).toMatchObject([{ id: 'budget' }]);
  writeFiles(waiting.worktree, { 'NOTES.md': 'Mine\n' });
  const { gates } = await project.json('changes', '500');
  const line = gates[0].attention.find((each) => each.includes('NOTES.md'));
  project.git('-C', waiting.worktree, 'cherry-pick', '-n', line.split(' ').at(-1));
  const done = await project.json('approve');
  expect(done.state).toBe('done');
  expect(project.git('show', `${done.branch}:NOTES.md`)).toBe('Mine');
  expect(done.outcome.lines.filter((each) => each.includes('NOTES.md'))).toEqual([expect.stringMatching(/^Changed:/)]);
});
