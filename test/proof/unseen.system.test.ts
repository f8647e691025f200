// What `kairos check` did not look at must never pass as clean.
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { joinParts, splitParts } from '../../src/workspace/commands/parts.ts';
import { createProject, scratch, writeFiles } from '../support/project.ts';
import { ADD, ADDS, calculator, DOUBLES, kindsOf, testFile } from './calculator.ts';

const BUG = ADD.replace('a + b', 'a * b');
const nodeProject = (folder, scripts = { test: 'node --test test/*.mjs' }) => ({
  [join(folder, 'package.json')]: JSON.stringify({ scripts }),
  [join(folder, 'calc.mjs')]: ADD,
  [join(folder, 'test/calc.test.mjs')]: testFile(ADDS),
});

test('refuses a clone that does not show where its commits began', async () => {
  const project = calculator();
  project.git('switch', '-qc', 'topic');
  project.write({ 'calc.mjs': BUG });
  project.commit();
  project.git('switch', '-q', 'main');
  async function checkClone(options, ...args) {
    const cwd = scratch();
    project.git('clone', '-q', ...options, `file://${project.root}`, cwd);
    writeFiles(cwd, { 'package-lock.json': '{}' });
    return (await project.start(['check', ...args], { cwd }).finished).code;
  }
  expect(await checkClone(['--depth=1', '-b', 'topic'])).toBe(2);
  expect(await checkClone(['--depth=1', '--no-single-branch', '-b', 'topic'])).toBe(2);
  expect(await checkClone(['--depth=1'])).toBe(2);
  expect(await checkClone(['--single-branch', '-b', 'topic'])).toBe(2);
  expect(await checkClone(['--depth=2', '-b', 'topic'], '--base', 'HEAD~1')).toBe(1);
});

test('fails where no test ran, unless the settings say that there are none', async () => {
  const project = createProject({ 'calc.lua': '1', 'test/calc_test.lua': '1' });
  project.write({ 'calc.lua': '2' });
  const { code, json } = await project.kairos('check', '--json');
  expect([code, json.state]).toEqual([1, 'unverified']);
  expect(json.notes.join()).toContain('test/calc_test.lua');

  project.write({ '.kairos-cfg/config': 'test: off\n' });
  expect(kindsOf((await project.kairos('check', '--json')).json)).toEqual(['exit-masked']);
  project.commit();
  project.write({ 'calc.lua': '3' });
  expect((await project.kairos('check')).code).toBe(0);
});

test('lets a project with no tests say so in the change', async () => {
  const project = createProject({ 'calc.rb': '1' });
  project.write({ 'calc.rb': '2' });
  expect((await project.kairos('check')).code).toBe(1);
  project.write({ '.kairos-cfg/config': 'test: off\n' });
  expect((await project.kairos('check')).code).toBe(0);
});

test.each([
  ['beside another project', 'tools'],
  ['below a root with tests of its own', '.'],
])('runs a deep project %s', async (_, other) => {
  const project = createProject({ ...nodeProject(other), ...nodeProject('teams/pay/api') });
  project.write({ 'teams/pay/api/calc.mjs': BUG });
  const { json } = await project.kairos('check', '--json');
  expect(json.findings).toMatchObject([{ kind: 'tests-fail', file: 'teams/pay/api/test/calc.test.mjs' }]);
  expect(json.checks).toMatchObject([{ tests: { passed: 1, failed: 1 } }]);
});

test('names a touched project whose tests have no command', async () => {
  const project = createProject({ ...nodeProject('tools'), ...nodeProject('web', { slow: 'node --test' }) });
  project.write({ 'web/calc.mjs': BUG });
  const { json } = await project.kairos('check', '--json');
  expect(json.findings).toMatchObject([{ kind: 'test-not-run', file: 'web/test/calc.test.mjs' }]);
});

test('takes apart only the commands that it joined', () => {
  const parts = [
    { folder: '.', command: 'npm test' },
    { folder: "Jo's (old) app", command: "npm run test -w 'a (b)' && true" },
  ];
  expect(splitParts(joinParts(parts))).toEqual(parts);
  for (const command of ['export A=1 && (cd ./a && b)', '(a) || (b)', '(a $(b)) && (c)'])
    expect(splitParts(command)).toEqual([{ folder: '.', command }]);
});

test('finds the changed test file that the command never reads', async () => {
  const project = calculator({ command: 'sh tests/add_test.sh', files: { 'tests/add_test.sh': 'true\n' } });
  project.write({ 'tests/add_test.sh': 'true\ntrue\n', 'tests/double_test.sh': 'false\n' });
  expect((await project.check()).findings).toMatchObject([{ kind: 'test-not-run', file: 'tests/double_test.sh' }]);
});

test('does not take the results of other files for those of a changed one', async () => {
  const project = calculator({ command: 'node --test test/calc.test.mjs' });
  project.write({
    'test/more.test.mjs': testFile(DOUBLES),
    'test/e2e/shop.test.mjs': testFile(ADDS),
    'test/smoke.sh': 'true\n',
  });
  const { findings, notes } = await project.check();
  expect(findings).toMatchObject([{ kind: 'test-not-run', file: 'test/more.test.mjs' }]);
  expect(notes.join()).toContain('test/e2e/shop.test.mjs');
});

test('finds a new key in a file of any size or encoding', async () => {
  const [old, token] = ['Old', 'New'].map((end) => `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pI'}${end}`);
  const rows = `${old}\n${'a row of data\n'.repeat(100_000)}`;
  const project = createProject({ '.kairos-cfg/config': 'test: off', 'rows.txt': rows });
  project.write({
    'rows.txt': `${rows}${token}\n`,
    'app.min.js': `${'x=1;'.repeat(400_000)}y="${token}";`,
    'notes.txt': Buffer.from(`\uFEFFone\r\n${token}\r\n`, 'utf16le'),
    'yarn.lock': `resolved "${token}"\n`,
  });
  const { findings } = (await project.kairos('check', '--json')).json;
  expect(findings.map(({ file, line }) => `${file}:${line}`).toSorted()).toEqual([
    'app.min.js:1',
    'notes.txt:2',
    'rows.txt:100002',
    'yarn.lock:1',
  ]);
});

/** Source that is wrong on every other run, starting with the first. */
function wrongByTurns() {
  const file = JSON.stringify(join(scratch(), 'turns'));
  return `import fs from 'node:fs';\nfs.appendFileSync(${file}, '.');\nconst off = fs.statSync(${file}).size % 2;\nexport const add = (a, b) => a + b + off;\n`;
}

test('blames the change for a test that it made flaky, also when a later run would pass', async () => {
  const project = calculator();
  project.write({ 'calc.mjs': wrongByTurns() });
  expect(await project.check()).toMatchObject({ state: 'failed', findings: [{ kind: 'tests-fail' }], flaky: [] });
  expect(await project.check()).toMatchObject({ state: 'failed' });
});

test('excuses a test that is flaky on the base too', async () => {
  const source = wrongByTurns();
  const project = calculator({ files: { 'calc.mjs': source } });
  project.write({ 'calc.mjs': source.replace('a + b', 'b + a') });
  expect(await project.check()).toMatchObject({ findings: [], flaky: ['test/calc.test.mjs::adds'] });
});

test('audits the commits of the main branch that are not pushed', async () => {
  const project = calculator();
  project.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  project.write({ 'calc.mjs': BUG });
  project.commit();
  expect(kindsOf(await project.check())).toEqual(['tests-fail']);
});

test("holds a change that names its own test command to the base's", async () => {
  const project = createProject({ ...nodeProject('.'), 'test/other.test.mjs': testFile("test('other', () => {});") });
  project.write({ '.kairos-cfg/config': 'test: node --test test/other.test.mjs\n' });
  expect((await project.kairos('check')).code).toBe(0);
  project.write({ 'calc.mjs': BUG });
  const { json } = await project.kairos('check', '--json');
  expect(json.findings).toMatchObject([{ kind: 'test-not-run', file: '.kairos-cfg/config' }]);
});

test.each([
  ['test/calc.test.mjs', 'calc.mjs', nodeProject('.', { test: 'echo use test:integration' })],
  [
    'api/test/a_test.lua',
    'api/a.lua',
    {
      'package.json': '{ "scripts": { "test": "sh a_test.sh" } }',
      'a_test.sh': '',
      'api/Rakefile': '',
      'api/test/a_test.lua': '',
    },
  ],
])('finds that a command with only an exit code never reads %s', async (file, changed, files) => {
  const project = createProject(files);
  project.write({ [changed]: 'broken(' });
  expect((await project.kairos('check', '--json')).json.findings).toMatchObject([{ kind: 'test-not-run', file }]);
});

test('finds a private key that replaces another, or follows it in a large file', async () => {
  const encoding = {
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
    publicKeyEncoding: { type: 'pkcs1', format: 'pem' },
  };
  const [old, key] = [1, 2].map(
    () => generateKeyPairSync('rsa', { modulusLength: 2048, ...encoding }).privateKey as unknown as string,
  );
  const rows = old + 'a row of data\n'.repeat(100_000);
  const project = createProject({ '.kairos-cfg/config': 'test: off', 'rows.txt': rows, 'deploy.pem': old });
  project.write({ 'rows.txt': rows + key, 'deploy.pem': key });
  const { findings } = (await project.kairos('check', '--json')).json;
  expect(findings.map(({ file }) => file).toSorted()).toEqual(['deploy.pem', 'rows.txt']);
});
