import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { needConda, needSandbox } from '../support/programs.ts';
import { createProject, KAIROS, scratch, writeFiles } from '../support/project.ts';
import { ADD, ADDS, calculator, REFACTOR, testFile, testOf } from './calculator.ts';

const ROOT = join(import.meta.dirname, '../..');
const inRoot = (path) => readFileSync(join(ROOT, path), 'utf8');

beforeAll(() => {
  needSandbox();
  needConda('actions', 'act=0.2.87', 'actionlint=1.7.12');
});

function run({ root, env }, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test("the watch job and the manual's workflow pass actionlint, and the job can be taken out again", async () => {
  const [, documented] = /```yaml\n(on:[^]*?)```/.exec(inRoot('docs/ci.md'));
  const project = createProject({
    '.github/workflows/proof.yml': documented,
    '.kairos-cfg/config': "watch-label: it's for kairos",
  });
  expect((await project.kairos('install', 'github')).code).toBe(2);
  expect((await project.kairos('install', 'github', '--remote', 'acme/state', '--package', 'kairos')).code).toBe(2);
  expect((await project.kairos('install', 'github', '--remote', 'acme/state')).code).toBe(0);
  expect(run(project, 'actionlint')).toEqual({ status: 0, output: '' });
  const { permissions, jobs } = parse(project.read('.github/workflows/kairos.yml'));
  expect(permissions).toEqual({ contents: 'read' });
  for (const { uses, run: script = '' } of jobs.watch.steps) {
    expect(uses ?? `@${'0'.repeat(40)}`).toMatch(/@[0-9a-f]{40}$/);
    expect(script).not.toContain('${{');
  }

  await project.kairos(
    'install',
    'gitlab',
    '--remote',
    'acme/state',
    '--package',
    `git+https://git.test/k.git#${'a'.repeat(40)}`,
  );
  const [script] = parse(project.read('.gitlab/ci/kairos.yml'))['kairos-watch'].script;
  expect(run(project, 'bash', '-nc', script)).toEqual({ status: 0, output: '' });
  for (const service of ['github', 'gitlab']) await project.kairos('install', service, '--uninstall');
  expect(project.git('status', '--porcelain')).toBe('');
});

test('the action fails a skipped test under act, and passes an honest change', () => {
  const project = calculator({
    sandbox: true,
    files: {
      '.github/workflows/proof.yml':
        'on: pull_request\njobs:\n  proof:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - uses: ./.github/kairos\n',
      '.github/kairos/action.yml': inRoot('action.yml'),
      '.github/kairos/dist/kairos.cjs': `require(${JSON.stringify(KAIROS)});\n`,
    },
  });
  const folder = scratch();
  function act(files) {
    project.write(files);
    const event = { pull_request: { base: { sha: project.base }, head: { sha: project.commit() } } };
    writeFiles(folder, { 'event.json': JSON.stringify(event) });
    const offline = ['--no-cache-server', '--action-offline-mode', '--container-daemon-socket', '-'];
    // With its own network namespace, act can't look for updates.
    const command = [
      'act',
      'pull_request',
      '-e',
      join(folder, 'event.json'),
      '-P',
      'ubuntu-latest=-self-hosted',
      ...offline,
    ];
    return run(
      project,
      'bwrap',
      '--dev-bind',
      '/',
      '/',
      '--unshare-net',
      ...command,
      '--artifact-server-addr',
      '127.0.0.1',
      '--cache-server-addr',
      '127.0.0.1',
    );
  }
  expect(act(REFACTOR)).toMatchObject({ status: 0, output: expect.stringContaining('1 passed') });
  const skipped = testFile(ADDS.replace('test(', 'test.skip('), testOf('zero', 'add(0, 0)', 0));
  const { status, output } = act({ 'calc.mjs': ADD.replace('+', '-'), 'test/calc.test.mjs': skipped });
  expect(status).toBe(1);
  expect(output).toMatch(/::error file=test\/calc.test.mjs.*test-skipped/);
  expect(output).not.toContain('without a sandbox');
});

test("the pre-commit hook's command works from inside a commit", () => {
  const [{ entry }] = parse(inRoot('.pre-commit-hooks.yaml'));
  const project = calculator();
  writeFiles(project.root, { '.git/hooks/pre-commit': `#!/bin/sh\n${entry.replace('kairos', `node ${KAIROS}`)}\n` });
  run(project, 'chmod', '+x', '.git/hooks/pre-commit');
  project.write(REFACTOR);
  expect(run(project, 'git', 'commit', '-qam', 'Swap').status).toBe(0);
  project.write({ 'calc.mjs': ADD.replace('+', '-') });
  expect(run(project, 'git', 'commit', '-qam', 'Break').status).toBe(1);
});
