import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { has, read, saved, setUp, write } from './open.ts';

/** File times come from a clock that moves in steps of some milliseconds. */
async function writeLater(worktree, files) {
  await sleep(25);
  write(worktree, files);
}

/** A writer whose file tools write `tools`, and whose commands write `commands`. */
const work = (worktree, allow, { tools = {}, commands = {} }) =>
  worktree.writing({ allow, tests: true }, async (willWrite) => {
    for (const path of Object.keys(tools)) willWrite(path);
    await writeLater(worktree, { ...tools, ...commands });
  });

function withSubmodule() {
  const library = createProject({ 'lib.txt': 'library', 'old.txt': '' });
  const { project, workspace } = setUp({ a: '' });
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor/lib');
  return { project, workspace, base: project.commit() };
}

test("a writer's new files are committed though git ignores them, and its build output is not", async () => {
  const { project, workspace, base } = setUp({ '.gitignore': 'data/\ndist/\n', 'target/mac.json': '' });
  const worktree = await workspace.worktree('main', base);
  const allow = ['ui/data/labels.json', 'app/data/*.csv', 'web/', 'target/*.json'];
  await work(worktree, allow, {
    tools: { 'test/data/sample.json': '', 'web/data/menu.json': '' },
    commands: { 'ui/data/labels.json': '', 'app/data/a.csv': '', 'target/linux.json': '', 'web/dist/out.js': '' },
  });
  const { commit } = await worktree.commit('Change');
  expect(project.git('diff', '--name-only', base, commit).split('\n')).toEqual([
    'app/data/a.csv',
    'target/linux.json',
    'test/data/sample.json',
    'ui/data/labels.json',
    'web/data/menu.json',
  ]);
  await workspace.publish(commit);
  await workspace.snapshot(commit);
  expect(await workspace.leftOut()).toEqual([]);
});

test("in a Cargo project, target/ gives only what was approved, and a person's ignored file is named", async () => {
  const { project, workspace, base } = setUp({ 'Cargo.toml': '', '.gitignore': 'data/\nnode_modules' });
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['target/linux.json'], { commands: { 'target/linux.json': '', 'target/debug/app': '' } });
  const { commit } = await workspace.publish((await worktree.commit('Change')).commit);
  expect(project.git('diff', '--name-only', base, commit)).toBe('target/linux.json');

  await writeLater(worktree, { 'ui/data/mine.json': '', 'node_modules/a/index.js': '' });
  await workspace.snapshot(commit);
  await workspace.snapshot(commit);
  expect(await workspace.leftOut()).toMatchObject([{ cause: 'ignored', paths: ['ui/data/mine.json'] }]);
});

test("a writer's and a person's edits inside a submodule are saved and named", async () => {
  const { project, workspace, base } = withSubmodule();
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['a', 'vendor/'], { tools: { a: 'two', 'vendor/lib/lib.txt': 'agent' } });
  const { commit } = await workspace.publish((await worktree.commit('Change')).commit);
  const [agents] = await workspace.leftOut();
  expect(agents).toMatchObject({ cause: 'submodule', paths: ['vendor/lib/lib.txt'] });
  expect(project.git('show', `${agents.commit}:vendor/lib/lib.txt`)).toBe('agent');
  expect(project.git('diff', '--name-only', base, commit)).toBe('a');

  write(worktree, { a: 'three', 'vendor/lib/new.txt': 'person' });
  rmSync(join(worktree.path, 'vendor/lib/old.txt'));
  await workspace.snapshot(commit);
  const persons = (await workspace.leftOut()).find((each) => each.commit !== agents.commit);
  expect(persons.paths).toEqual(expect.arrayContaining(['vendor/lib/new.txt', 'vendor/lib/old.txt']));
  expect(project.git('show', `${persons.commit}:vendor/lib/new.txt`)).toBe('person');
});

test('a file in a submodule that was never fetched is saved too', async () => {
  const { project, workspace, base } = withSubmodule();
  project.git('submodule', 'deinit', '-f', 'vendor/lib');
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['vendor/'], { tools: { 'vendor/lib/new.txt': 'agent' } });
  expect(await workspace.leftOut()).toMatchObject([{ cause: 'submodule', paths: ['vendor/lib/new.txt'] }]);
});

test("when a suspended writer starts afresh, only the person's edits are named", async () => {
  const { project, workspace, open, base } = setUp({ a: 'one', b: 'one' });
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['a'], { tools: { a: 'agent' }, commands: { log: '' } });
  write(worktree, { b: 'person' });
  await open().worktree('main', base);
  const [{ commit, ...what }] = await workspace.leftOut();
  expect(what).toEqual({ cause: 'set-aside', paths: ['b'] });

  project.git('-C', worktree.path, 'cherry-pick', '-n', commit);
  expect([read(worktree, 'a'), read(worktree, 'b')]).toEqual(['one', 'person']);
  await workspace.snapshot(base);
  expect(await workspace.leftOut()).toHaveLength(1);
});

test("when it goes on, it keeps the person's edits to its paths, and the others are named", async () => {
  const { workspace, base } = setUp({ a: 'one' });
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['a'], { tools: { a: 'agent' } });
  write(worktree, { a: 'agent and person', b: 'person' });
  await work(worktree, ['a'], {});
  expect([read(worktree, 'a'), has(worktree, 'b')]).toEqual(['agent and person', false]);
  expect(await workspace.leftOut()).toMatchObject([{ cause: 'set-aside', paths: ['b'] }]);
});

test("after a crash, what the writer's file tools did not write is named", async () => {
  const { workspace, open, base } = setUp({ a: 'one' });
  const worktree = await workspace.worktree('main', base);
  await new Promise((crash) =>
    worktree.writing({ allow: ['a'] }, (willWrite) => {
      willWrite('a');
      write(worktree, { a: 'agent' });
      return new Promise(() => crash());
    }),
  );
  write(worktree, { b: 'person' });
  await open().worktree('main', base);
  expect(await workspace.leftOut()).toMatchObject([{ cause: 'set-aside', paths: ['b'] }]);
});

test('what is undone is first saved to a ref', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const worktree = await workspace.worktree('main', base);
  write(worktree, { a: 'strayed' });
  await worktree.undo(['a']);
  expect(saved(project, 'a')).toEqual(['strayed']);
});

test("an ignored file that a writer's command makes in its paths is named, and nobody's build output is", async () => {
  const { workspace, base } = setUp({ '.gitignore': 'data/\ndist/\n*.log\n' });
  const worktree = await workspace.worktree('main', base);
  await work(worktree, ['ui/'], { commands: { 'test/data/case.json': '', 'ui/dist/a.js': '', 'data/cache': '' } });
  await writeLater(worktree, { 'dist/main.js': '', 'dev.log': '' });
  await workspace.snapshot(base);
  expect(await workspace.leftOut()).toMatchObject([{ cause: 'ignored', paths: ['test/data/case.json'] }]);
});
