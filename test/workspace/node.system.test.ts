import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { needNpm, needSandbox } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { commitFiles, has, read, setUp, write } from './open.ts';
import { asUser, startRegistry, TOKEN } from './registry.ts';

let registry;
const programs = {};

beforeAll(async () => {
  needSandbox();
  programs['yarn-berry'] = join(needNpm('yarn-4.9.2', '@yarnpkg/cli-dist@4.9.2'), '.bin');
  needNpm('pnpm-10.33.0', 'pnpm@10.33.0');
  needNpm('yarn-1.22.22', 'yarn@1.22.22');
  registry = await startRegistry();
  registry.publish('old', { 'index.js': 'module.exports = "old"' });
  registry.publish('new', { 'index.js': 'module.exports = "new"' });
  const build = '(cat ~/.npmrc; env) > seen.txt; echo built > built.txt';
  registry.publish('scripted', {}, { scripts: { postinstall: build } });
});
afterAll(() => registry.close());

function monorepo(manager) {
  const sibling = manager === 'pnpm' || manager === 'yarn-berry' ? 'workspace:*' : '*';
  return {
    '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
    'package.json': JSON.stringify({ private: true, ...(manager !== 'pnpm' && { workspaces: ['packages/*'] }) }),
    ...(manager === 'pnpm' && { 'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n" }),
    'packages/lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0' }),
    'packages/lib/index.js': 'module.exports = "the user\'s"',
    'packages/app/package.json': JSON.stringify({
      name: 'app',
      version: '1.0.0',
      scripts: { test: 'node test.js' },
      dependencies: { lib: sibling, old: '1.0.0' },
    }),
    'packages/app/test.js': 'console.log(require("lib"), require("old"))',
  };
}

const runTests = async (worktree) => worktree.run((await worktree.commands()).test);

test.each([
  ['npm', 'package-lock.json'],
  ['pnpm', 'pnpm-lock.yaml'],
  ['yarn', 'yarn.lock'],
  ['yarn-berry', 'yarn.lock'],
])("%s workspaces test the worktree's source with no download, and take a new package", async (manager, lockfile) => {
  const env = programs[manager] ? { PATH: `${programs[manager]}:${process.env.PATH}` } : {};
  const { project, workspace } = setUp(monorepo(manager), { sandbox: true, env });
  writeFiles(project.home, registry.userSettings);
  await asUser(project, `${manager.replace('-berry', '')} install`);
  const base = project.commit();
  registry.requests.length = 0;

  const edited = await commitFiles(workspace, base, { 'packages/lib/index.js': 'module.exports = "edited"' });
  const worktree = await workspace.worktree('main', edited);
  expect((await runTests(worktree)).output).toContain('edited old');
  expect((await workspace.withClean(edited, runTests)).output).toContain('edited old');
  expect(registry.requests).toEqual([]);

  const added = await worktree.addPackages(['new'], { directory: 'packages/app' });
  expect(added, added.output).toMatchObject({ exitCode: 0 });
  expect((await worktree.changedPaths()).sort()).toEqual([lockfile, 'packages/app/package.json'].sort());
  write(worktree, { 'packages/app/test.js': 'console.log(require("lib"), require("old"), require("new"))' });
  expect((await runTests(worktree)).output).toContain('edited old new');
  const { commit } = await worktree.commit('Add new');
  registry.requests.length = 0;
  expect((await workspace.withClean(commit, runTests)).output).toContain('edited old new');
  expect(registry.requests).toEqual([]);
  expect(await asUser(project, 'git status --porcelain; find . -path "*node_modules/new*"')).toBe('');
});

test("a package's install script runs without the user's token", async () => {
  const { project, workspace, base } = setUp({ 'package.json': '{}' }, { sandbox: true });
  writeFiles(project.home, registry.userSettings);
  const worktree = await workspace.worktree('main', base);

  expect(await worktree.addPackages(['scripted'], { dev: true })).toMatchObject({ exitCode: 0 });
  expect(JSON.parse(read(worktree, 'package.json')).devDependencies).toEqual({ scripted: '^1.0.0' });
  expect(read(worktree, 'node_modules/scripted/built.txt')).toBe('built\n');
  expect(read(worktree, 'node_modules/scripted/seen.txt')).not.toContain(TOKEN);

  const unknown = await worktree.addPackages(['unknown']);
  expect([unknown.exitCode, unknown.output]).toEqual([1, expect.stringContaining('404')]);
});

test('after a scaffold, the commands are found and the dependencies installed', async () => {
  const { project, workspace, base } = setUp({}, { sandbox: true });
  writeFiles(project.home, registry.userSettings);
  const worktree = await workspace.worktree('main', base);
  expect(await worktree.commands()).toEqual({});

  write(worktree, { 'package.json': JSON.stringify({ scripts: { test: `node -p 'require("new")'` } }) });
  expect(await worktree.addPackages(['new'])).toMatchObject({ exitCode: 0 });
  const { commit } = await worktree.commit('Scaffold');
  expect((await workspace.withClean(commit, runTests)).output).toMatch(/new$/);
});

test('Husky and lint-staged check the change in the sandbox, and leave nothing in the checkout', async () => {
  needNpm('lint-staged-15.5.2', 'lint-staged@15.5.2');
  const files = {
    '.husky/pre-commit': 'touch .git/left; lint-staged',
    '.lintstagedrc.json': '{ "*.js": "node --check" }',
    'old.js': 'broken already(',
  };
  const { project, workspace, base } = setUp(files, { sandbox: true });
  project.git('config', 'core.hooksPath', '.husky/_');
  const { commit: command } = await (await workspace.worktree('main', base)).commands();
  const check = async (text) =>
    workspace.withClean(await commitFiles(workspace, base, { 'new.js': text }), (clean) =>
      clean.run(command, { env: { KAIROS_BASE: base } }),
    );

  expect(await check('broken(')).toMatchObject({ exitCode: 1, output: expect.stringContaining('SyntaxError') });
  expect(await check('sound()')).toMatchObject({ exitCode: 0 });
  expect(await workspace.withClean(base, async (clean) => has(clean, '.git/left'))).toBe(false);
});
