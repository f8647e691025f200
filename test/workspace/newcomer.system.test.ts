import { existsSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/workspace/commands/environment.ts';
import { needApt, needNpm, needSandbox } from '../support/programs.ts';
import { createProject, scratch, writeFiles } from '../support/project.ts';
import { createScriptedProject, QUICK_FIX, SAMPLE } from '../support/run.ts';
import { setUp } from './open.ts';
import { startRegistry } from './registry.ts';

beforeAll(needSandbox);

test("doctor runs the project's checks in the sandbox, and shows the error with the setting that mends it", async () => {
  const project = createProject(
    {
      'package.json': JSON.stringify({
        scripts: { test: 'node a.js', generate: 'mkdir generated && touch generated/api.js' },
      }),
      'a.js': "require('./generated/api.js')",
      '.gitignore': 'generated',
    },
    { sandbox: true },
  );
  const about = async (...names) =>
    (await project.kairos('doctor', '--json')).json.checks.filter(({ name }) => names.includes(name));

  expect(await about('sandbox', 'checks')).toMatchObject([
    { state: 'ok' },
    { state: 'problem', detail: expect.stringMatching(/Cannot find module[^]*prepare: npm run generate/) },
  ]);
  project.write({ '.git/kairos/config': 'prepare: npm run generate' });
  expect(await about('checks')).toMatchObject([{ state: 'ok' }]);
});

test('many tests that fail without the change too are one finding, which says what to do', async () => {
  const project = createProject({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'a.test.js': "for (const name of 'abcde') require('node:test')(name, () => { throw new Error('no settings'); });",
  });
  project.write({ 'README.md': 'More.' });
  expect((await project.kairos('check', '--json')).json.findings).toMatchObject([
    { kind: 'tests-fail', evidence: expect.stringMatching(/5 tests[^]*no settings[^]*kairos doctor/) },
  ]);
});

test("Yarn 1 prints no warning about the sandbox's missing network", async () => {
  needNpm('yarn-1.22.22', 'yarn@1.22.22');
  const manifest = JSON.stringify({ license: 'MIT', scripts: { test: 'true' } });
  const { workspace, base } = setUp({ 'package.json': manifest }, { sandbox: true });
  expect(await workspace.withClean(base, (clean) => clean.run('yarn test 2>&1 >/dev/null'))).toMatchObject({
    exitCode: 0,
    output: '',
  });
});

test('a pinned pnpm that was never run is fetched, and runs the tests', async () => {
  needNpm('pnpm-10.33.0', 'pnpm@10.33.0');
  const registry = await startRegistry();
  onTestFinished(registry.close);
  registry.publish('pnpm', { 'pnpm.js': '#!/usr/bin/env node\nconsole.log("pinned")' }, { bin: { pnpm: 'pnpm.js' } });
  const manifest = JSON.stringify({ packageManager: 'pnpm@1.0.0', scripts: { test: 'true' } });
  const { project, workspace, base } = setUp({ 'package.json': manifest }, { sandbox: true });
  writeFiles(project.home, registry.userSettings);
  expect((await workspace.withClean(base, (clean) => clean.run('pnpm test'))).output).toBe('pinned');
});

test('git reads a worktree with an LFS file, and says what to do in place of writing', async () => {
  needApt('which git-lfs', 'git-lfs');
  const { project, open } = setUp({ a: '' }, { sandbox: true });
  project.git('lfs', 'install');
  project.git('lfs', 'track', '*.bin');
  project.write({ 'big.bin': 'content' });
  const worktree = await open().worktree('main', project.commit());
  utimesSync(join(worktree.path, 'big.bin'), 1, 1);

  expect(await worktree.run('git status -s && git diff && cat big.bin')).toMatchObject({
    exitCode: 0,
    output: 'content',
  });
  expect((await worktree.run('git mv a b')).output).toContain('`mv`');
});

test("the user's ignored gems and Composer packages reach a checkout, and Bundler's logins do not", async () => {
  const { project, workspace, base } = setUp({ Gemfile: '', 'php/composer.json': '{}' });
  project.write({
    'Gemfile.lock': 'lock ',
    'php/vendor/a': 'php ',
    '.bundle/config': 'BUNDLE_PATH: "vendor/bundle"\nBUNDLE_GEMS: "a:b"',
  });
  const { output } = await workspace.withClean(base, (clean) =>
    clean.run('cat Gemfile.lock php/vendor/a; env | grep BUNDLE'),
  );
  expect(output).toBe('lock php BUNDLE_PATH=vendor/bundle');
});

test('without bash a run stops before any agent is called', async () => {
  const project = await createScriptedProject(QUICK_FIX, SAMPLE);
  const bin = scratch();
  for (const name of ['git', 'sh', 'rm']) symlinkSync(findProgram(name), join(bin, name));
  const { code, stdout, stderr } = await project.start(['run', 'Fix add: it subtracts', '--unattended'], {
    env: { PATH: bin },
  }).finished;
  expect([code, project.model.requests.length]).toEqual([2, 0]);
  expect(stdout + stderr).toContain('bash');
});

test("merging a run frees its worktree's copy of the dependencies", async () => {
  const project = await createScriptedProject(QUICK_FIX, SAMPLE);
  project.write({ 'node_modules/dep/index.js': '' });
  const { worktree } = await project.json('run', 'Fix add: it subtracts', '--unattended');
  const present = () => ['node_modules', 'src'].filter((name) => existsSync(join(worktree, name)));
  expect(present()).toEqual(['node_modules', 'src']);
  expect(await project.kairos('merge')).toMatchObject({ code: 0 });
  expect(present()).toEqual(['src']);
});
