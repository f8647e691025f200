import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, scratch, writeFiles } from '../support/project.ts';
import { commitFiles, has, read, saved, setUp, write } from './open.ts';

test("commits in the user's name, and leaves their dirty checkout as it was", async () => {
  const { project, workspace, base } = setUp({ a: 'one' }, { name: 'my project [日本]' });
  project.write({ a: 'dirty', untracked: '' });
  const before = project.git('status', '--porcelain');

  const commit = await commitFiles(workspace, base, { a: 'two', '__pycache__/a.pyc': '' });
  expect(project.git('show', '--format=%an <%ae>', '--name-only', commit)).toBe('Test User <test@example.com>\n\na');
  expect([project.read('a'), project.git('status', '--porcelain')]).toEqual(['dirty', before]);
});

test('no checkout has a hidden folder in its path, where Express would refuse to send a file', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const paths = [
    (await workspace.worktree('main', base)).path,
    await workspace.withClean(base, async ({ path }) => path),
  ];
  for (const path of paths) expect(path.replace(project.home, '~')).toMatch(/^~\/kairos-worktrees\/[^.]*$/);
});

test('lists what changed, and undoes only the paths that it is given', async () => {
  const { project, workspace, base } = setUp({ kept: '1', edited: '1', gone: '1', 'folder/a': '1', '.gitignore': '' });
  const worktree = await workspace.worktree('main', base);
  const outside = { path: scratch() };
  write(outside, { a: 'theirs' });
  write(worktree, { kept: '2', edited: '2', '*': '', 'new/ü.txt': '', '.gitignore': 'hidden', hidden: '' });
  for (const path of ['gone', 'folder']) rmSync(join(worktree.path, path), { recursive: true });
  symlinkSync(outside.path, join(worktree.path, 'folder'));

  const changed = await worktree.changedPaths();
  expect(changed).toEqual(['*', '.gitignore', 'edited', 'folder', 'folder/a', 'gone', 'kept', 'new/ü.txt']);
  await worktree.undo([...changed.filter((path) => path !== 'kept'), 'never there']);
  expect(project.git('diff', '--name-only', base, (await worktree.commit('Change')).commit)).toBe('kept');
  expect([read(worktree, 'folder/a'), read(outside, 'a'), has(worktree, 'new')]).toEqual(['1', 'theirs', false]);
  expect(await worktree.changedPaths()).toEqual([]);
});

test('notices each further edit, however often it was asked what has changed', async () => {
  const { project, workspace, base } = setUp({ a: '1', b: '1', '.gitignore': '' });
  const worktree = await workspace.worktree('main', base);
  const steps = [
    [{ a: '2', new: '' }, ['a', 'new']],
    [{ a: '3' }, ['a', 'new']],
    [{ a: '1', b: '2' }, ['b', 'new']],
    [{ '.gitignore': 'new' }, ['.gitignore', 'b']],
  ];
  for (const [files, changed] of steps) {
    write(worktree, files);
    expect([await worktree.changedPaths(), await worktree.changedPaths()]).toEqual([changed, changed]);
  }
  write(worktree, { b: '3' });
  expect(project.git('show', `${(await worktree.commit('Change')).commit}:b`)).toBe('3');
});

test('an interrupted attempt is saved to a ref before the next one starts afresh', async () => {
  const { project, workspace, open, base } = setUp({ a: 'one' });
  write(await workspace.worktree('main', base), { a: 'half done', b: '' });

  const again = await open().worktree('main', base);
  expect([read(again, 'a'), has(again, 'b'), saved(project, 'a')]).toEqual(['one', false, ['half done']]);
  rmSync(again.path, { recursive: true });
  expect(read(await workspace.worktree('main', base), 'a')).toBe('one');
});

test("the engine's git calls run no hook, filter or monitor from the worktree", async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const marks = { path: scratch() };
  for (const [name, value] of [
    ['core.hooksPath', 'hooks'],
    ['core.fsmonitor', './hooks/post-commit'],
    ['filter.tidy.clean', './hooks/post-commit'],
    ['filter.tidy.smudge', './hooks/post-commit'],
  ])
    project.git('config', name, value);
  const worktree = await workspace.worktree('main', base);
  for (const hook of ['post-commit', 'post-checkout', 'post-index-change', 'reference-transaction']) {
    write(worktree, { [`hooks/${hook}`]: `#!/bin/sh\ntouch ${marks.path}/ran\n` });
    chmodSync(join(worktree.path, 'hooks', hook), 0o755);
  }
  write(worktree, { '.gitattributes': '* filter=tidy', a: 'two', b: '' });

  await worktree.undo(['b']);
  const { commit } = await worktree.commit('Change');
  await workspace.publish(commit);
  expect(await workspace.withClean(commit, async (clean) => read(clean, 'a'))).toBe('two');
  expect(has(marks, 'ran')).toBe(false);
});

test("each checkout has its own copy of the user's dependencies, and a clean one is repaired", async () => {
  const { project, workspace, base } = setUp({ 'package.json': '{}', '.gitignore': 'node_modules\ndist' });
  writeFiles(project.root, { 'node_modules/dep/index.js': 'real', 'node_modules/dep/other.js': 'real' });
  const spoil = async (worktree) => {
    const found = (await worktree.run('cat node_modules/dep/* dist/* 2>/dev/null')).output;
    await worktree.run(
      'cd node_modules/dep; echo fake > new.js; rm other.js; printf fake > index.js; touch -r .. index.js; mkdir ../../dist; echo x > ../../dist/x',
    );
    return found;
  };

  expect(await spoil(await workspace.worktree('main', base))).toBe('realreal');
  expect(await workspace.withClean(base, spoil)).toBe('realreal');
  expect(await workspace.withClean(base, spoil)).toBe('realreal');
  await workspace.remove();
  expect(await workspace.withClean(base, spoil)).toBe('realreal');
  expect(project.read('node_modules/dep/index.js')).toBe('real');
});

test('the version file that an install generated comes along, and stays out of the commit', async () => {
  const { project, workspace, base } = setUp({
    'pyproject.toml': '[tool.hatch]\nbuild.hooks.vcs.version-file = "src/shop/version.py"\n',
    '.gitignore': 'version.py',
  });
  project.write({ 'src/shop/version.py': 'version = "1"' });
  const worktree = await workspace.worktree('main', base);
  expect([read(worktree, 'src/shop/version.py'), await worktree.changedPaths()]).toEqual(['version = "1"', []]);
});

test("submodules are filled from the user's copy, with no fetch", async () => {
  const library = createProject({ 'lib.txt': 'library' });
  const { project, workspace } = setUp({ a: '' });
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor/lib');
  const base = project.commit();
  rmSync(library.root, { recursive: true });

  const commit = await commitFiles(workspace, base, { a: 'two' });
  expect(project.git('diff', '--name-only', base, commit)).toBe('a');
  expect(await workspace.withClean(commit, async (clean) => read(clean, 'vendor/lib/lib.txt'))).toBe('library');
});
