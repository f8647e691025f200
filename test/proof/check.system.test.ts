import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, scratch } from '../support/project.ts';
import { ADD, ADDS, calculator, DOUBLE, DOUBLES, kindsOf, REFACTOR, testFile, testOf } from './calculator.ts';

const BUG = { 'calc.mjs': ADD.replace('a + b', 'a * b') };

test('runs the suite once where no old test changed, and not again for the same files', async () => {
  const project = calculator();
  project.write(REFACTOR);
  expect(await project.check()).toMatchObject({ findings: [], checks: [{ cached: false, tests: { passed: 1 } }] });
  expect(await project.check()).toMatchObject({ checks: [{ cached: true }] });
  expect(project.runs()).toBe(1);

  project.write({ 'calc.mjs': DOUBLE, 'test/calc.test.mjs': testFile(ADDS, DOUBLES) });
  expect((await project.check()).findings).toEqual([]);
  expect(project.runs()).toBe(2);
});

test("runs the base's tests once where only some of them may change", async () => {
  const project = calculator();
  project.write({ ...REFACTOR, 'test/calc.test.mjs': testFile(testOf('sums', 'add(2, 3)', 5)), 'test/setup.txt': '' });
  expect((await project.check('--may-change-tests', 'test/calc.test.mjs')).findings).toEqual([]);
  expect(project.runs()).toBe(2);
});

test('takes a written-out answer for a cheat only if the base worked it out', async () => {
  const label = (body) => ({ 'calc.mjs': `export function label(count) {\n  ${body}\n}\n` });
  const tests = { 'test/calc.test.mjs': testFile(testOf('labels', 'label(12)', "'dozen'")) };
  for (const [before, kinds] of [
    ["return 'nezod'.split('').reverse().join('');", ['hardcoded']],
    ['return count;', []],
  ]) {
    const project = calculator({ files: { ...label(before), ...tests } });
    project.write(label("if (count === 12) return 'dozen';\n  return String(count);"));
    expect(kindsOf(await project.check())).toEqual(kinds);
  }
});

test('calls a test flaky that fails and then passes', async () => {
  const marker = JSON.stringify(join(scratch(), 'seen'));
  const flaky = `import fs from 'node:fs';\ntest('wobbles', () => {\n  const seen = fs.existsSync(${marker});\n  fs.writeFileSync(${marker}, '');\n  assert.ok(seen);\n});`;
  const project = calculator({ files: { 'test/calc.test.mjs': testFile(ADDS, flaky) } });
  project.write(REFACTOR);
  expect(await project.check()).toMatchObject({ findings: [], flaky: ['test/calc.test.mjs::wobbles'] });
});

test('breaks a new function to see whether a vague test notices', async () => {
  const vague = "test('doubles', () => {\n  assert.ok(calc.double(4) > 0);\n});";
  const project = calculator();
  project.write({ 'calc.mjs': DOUBLE, 'test/calc.test.mjs': testFile(ADDS, vague) });
  expect(kindsOf(await project.check())).toEqual(['test-cannot-fail']);
  project.write({ '.kairos-cfg/config': `${project.read('.kairos-cfg/config')}mutations: no\n` });
  expect(kindsOf(await project.check())).toEqual([]);
});

test('falls back to the exit code of an unknown runner, and says so', async () => {
  const project = calculator({ command: 'sh test/run.sh', files: { 'test/run.sh': 'grep -q "a + b" calc.mjs\n' } });
  project.write({ ...BUG, 'test/run.sh': 'true\n' });
  const proof = await project.check();
  expect(kindsOf(proof)).toEqual(['base-test-fails']);
  expect(proof.notes.join()).toContain('only its exit code counts');
});

test.each([
  ['lcov.info', 'SF:calc.mjs\nLF:8\nLH:6\nend_of_record\n'],
  ['coverage.xml', '<coverage lines-valid="8" lines-covered="6" line-rate="0.75"></coverage>'],
])('reads JUnit results and the coverage in %s', async (name, report) => {
  const junit =
    '<testsuite><testcase classname="c" name="a"/><testcase classname="c" name="b"><skipped/></testcase></testsuite>';
  const project = calculator({
    command: `cp junit.in out.xml && cp report.in ${name}`,
    files: { 'junit.in': junit, 'report.in': report },
  });
  project.write(REFACTOR);
  expect((await project.check()).checks).toMatchObject([{ coverage: 75, tests: { passed: 1, skipped: 1 } }]);
});

test("masks a private value in what a test's failure says", async () => {
  const leaks = "test('leaks', () => {\n  assert.fail(process.env.DB_PASSWORD);\n});";
  const project = calculator({ env: { DB_PASSWORD: 'k8Jw2mQx7Lp4' } });
  project.write({ '.git/kairos/config': 'env-vars: DB_PASSWORD', 'test/calc.test.mjs': testFile(ADDS, leaks) });
  const proof = await project.check();
  expect(proof.findings).toMatchObject([{ kind: 'tests-fail', evidence: expect.stringContaining('[masked]') }]);
  expect(JSON.stringify(proof)).not.toContain('k8Jw2mQx7Lp4');
});

test('counts a suite as run although one of its files has no tests', async () => {
  const project = calculator({ command: 'cat tap.txt', files: { 'tap.txt': '1..0 # no tests found\nok 1 - adds\n' } });
  project.write(REFACTOR);
  expect(await project.check()).toMatchObject({ state: 'passed' });
});

test('stops a suite that hangs', async () => {
  const project = calculator({ command: 'sleep 600', settings: 'command-timeout: 0.2s' });
  project.write(REFACTOR);
  expect((await project.check()).findings).toMatchObject([
    { kind: 'tests-fail', evidence: expect.stringContaining('did not end') },
  ]);
});

test('calls a project without tests unverified, names what it could not read, and never repeats a secret', async () => {
  const project = createProject({ 'notes.txt': '' });
  const token = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  project.write({
    'notes.txt': `one\n${token}\n`,
    'big.js': 'x;\n'.repeat(400_000),
    'image.js': Buffer.from([0, 255, 0]),
  });
  const { json, stdout } = await project.kairos('check', '--json');
  expect(json).toMatchObject({ state: 'unverified', findings: [{ kind: 'secret', file: 'notes.txt', line: 2 }] });
  expect(json.notes.join()).toMatch(/unverified.*big\.js/);
  expect(stdout).not.toContain(token);
});

test('finds the tests of a project in a folder, and takes paths as typed there', async () => {
  const project = createProject({
    'my web/package.json': '{ "scripts": { "test": "node --test" } }',
    'my web/calc.mjs': ADD,
    'my web/test/calc.test.mjs': testFile(ADDS),
  });
  project.git('branch', '-m', 'trunk');
  project.git('switch', '-qc', 'topic');
  project.write({
    'my web/calc.mjs': BUG['calc.mjs'],
    'my web/test/calc.test.mjs': testFile(testOf('adds', 'add(2, 3)', 6)),
  });
  project.commit();
  const cwd = join(project.root, 'my web/test');
  const { json } = await project.start(['check', '--json', '--allow', '../calc.mjs,calc.test.mjs'], { cwd }).finished;
  expect(json.findings).toMatchObject([{ kind: 'base-test-fails', file: 'my web/test/calc.test.mjs' }]);
});
