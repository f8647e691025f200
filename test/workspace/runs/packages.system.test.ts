import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { needApt, needSandbox } from '../../support/programs.ts';
import { KAIROS, writeFiles } from '../../support/project.ts';
import { createScriptedProject, SAMPLE, shell, testFile, until, write } from '../../support/run.ts';
import { startRegistry, TOKEN } from '../registry.ts';
import { approveAll, pipeline, wrote } from './drive.ts';

let registry;

beforeAll(async () => {
  needSandbox();
  needApt('which script', 'bsdutils');
  registry = await startRegistry();
  for (const name of ['double', 'other']) registry.publish(name, { 'index.js': 'module.exports = (n) => n * 2;' });
});
afterAll(() => registry.close());

const addPackage = (name) => ({ name: 'add_packages', input: { packages: [name] } });
const TEST = write('test/twice.test.js', testFile('doubles', 'assert.equal(math.twice(2), 4)'));
const TWICE = "export { default as twice } from 'double';\n";
const planned = (files, plan = {}) =>
  pipeline({ files, criterion: 'twice(2) is 4', impact: { endpoints: 1 }, plan: { packages: ['double'], ...plan } });

test("a feature adds the package that its plan names, from the user's registry", async () => {
  const tasks = {
    ...planned(['src/math.js']),
    red: [{ tools: [TEST] }, wrote('Test twice', 'doubles')],
    green: [
      { tools: [addPackage('other'), addPackage('double')] },
      { tools: [shell(`echo "${TWICE}" >> src/math.js; npm test`)] },
      wrote('Add twice', 'doubles'),
    ],
  };
  const project = await createScriptedProject(tasks, SAMPLE, { sandbox: true });
  writeFiles(project.home, registry.userSettings);

  const run = await approveAll(project, await project.run('Add twice()'));
  expect(JSON.stringify(run.passed.find(({ id }) => id === 'plan'))).toContain('double');
  const committed = (path) => JSON.parse(project.git('show', `${run.branch}:${path}`));
  expect(committed('package.json').dependencies).toEqual({ double: '^1.0.0' });
  expect(committed('package-lock.json').packages).toHaveProperty(['node_modules/double', 'version'], '1.0.0');
  expect(registry.requests.join()).not.toContain('other');
  expect(project.model.requests.map(({ text }) => text).join()).not.toContain(TOKEN);
  expect(project.git('status', '--porcelain', '--ignored')).toBe('?? .kairos/');
});

/** Starts a run on a terminal, says yes to what it offers, and leaves it at the Start Gate. */
async function startOnTerminal(project, request) {
  const command = `stty cols 200 rows 50; exec "${process.execPath}" "${KAIROS}" run --areas all "${request}"`;
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd: project.root, env: project.env });
  onTestFinished(() => void terminal.kill());
  let screen = '';
  terminal.stdout.on('data', (chunk) => (screen += chunk));
  for (const [question, keys] of [
    ['Run git init here?', 'y\r'],
    ['out of git?', 'y\r'],
    ['Request changes', '\x03'],
  ]) {
    await until(() => screen.includes(question) || terminal.exitCode !== null, question);
    expect(screen).toContain(question);
    terminal.stdin.write(keys);
  }
  await once(terminal, 'exit');
}

test('a project starts from an empty folder, and its own new checks prove it', async () => {
  const scaffold = [write('package.json', SAMPLE['package.json']), write('src/math.js', TWICE), TEST];
  const tasks = {
    ...planned(['package.json', 'src/math.js'], { stack: 'Node, tested by node --test' }),
    implement: [{ tools: scaffold }, { tools: [addPackage('double')] }, wrote('Start the project', 'doubles')],
  };
  const project = await createScriptedProject(tasks, {}, { sandbox: true, commit: false });
  rmSync(project.repo.gitDirectory, { recursive: true });
  writeFiles(project.home, registry.userSettings);

  await startOnTerminal(project, 'A library with twice()');
  const run = await approveAll(project, await project.json('resume'));
  expect(project.git('ls-tree', '-r', '--name-only', run.branch).split('\n')).toEqual([
    'package-lock.json',
    'package.json',
    'src/math.js',
    'test/twice.test.js',
  ]);
  const receipt = JSON.parse(project.artifact('receipt.json', run.id));
  expect(receipt.checks).toMatchObject([{ command: 'npm test', passed: true }]);
  expect((await project.kairos('merge', '--json')).code).toBe(0);
  expect(project.read('src/math.js')).toBe(TWICE);
});
