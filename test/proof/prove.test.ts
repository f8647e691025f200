import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runBaseline } from '../../src/proof/baseline.ts';
import { prove } from '../../src/proof/prove.ts';
import { checkRed } from '../../src/proof/red.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { proofSteps } from '../../src/steps/proof.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { scratch } from '../support/project.ts';
import { ADD, ADDS, calculator, DOUBLE, DOUBLES, kindsOf, REFACTOR, testFile, testOf } from './calculator.ts';

function open(options = {}) {
  const project = calculator(options);
  const { repo, base } = project;
  vi.stubEnv('HOME', project.home);
  vi.stubEnv('XDG_STATE_HOME', undefined);
  const loaded = loadSettings(repo);
  const workspace = openWorkspace({ repo, settings: loaded, id: 'proof', sandbox: false });
  onTestFinished(() => workspace.close().then(() => void vi.unstubAllEnvs()));
  const context = { repo, settings: loaded, workspace };
  function commit(changes) {
    project.write(changes);
    return project.commit();
  }
  const terms = { base, mayChangeTests: [], waivedFailures: [], criteria: [], scope: 'full' };
  return {
    ...project,
    context,
    commit,
    prove: (changes, more) => prove(context, { ...terms, commit: commit(changes), ...more }),
  };
}

test('shows that each bound test failed without the change and passes with it', async () => {
  const criterion = (id, kind, ...tests) => ({ id, text: id, kind, tests });
  const skipped = "test.skip('later', () => {});";
  const proof = await open().prove(
    { 'calc.mjs': DOUBLE, 'test/calc.test.mjs': testFile(ADDS, DOUBLES, skipped) },
    {
      criteria: [
        criterion('new', 'new', 'test/calc.test.mjs::doubles'),
        criterion('kept', 'kept', 'adds'),
        criterion('by-hand', 'manual'),
        criterion('old', 'new', 'adds'),
        criterion('absent', 'new', 'halves'),
        criterion('skipped', 'new', 'later'),
      ],
    },
  );
  expect(proof.criteria.map(({ state }) => state)).toEqual(['proven', 'proven', 'manual', 'unmet', 'unmet', 'unmet']);
  expect(proof.criteria[0].results).toMatchObject([{ without: 'failed', with: 'passed' }]);
  expect(proof.findings.map(({ evidence }) => evidence).join()).toMatch(
    /passes without the change.*no test named "halves" ran \(the nearest that did: .*"doubles".*is skipped/,
  );
});

test.runIf(availableParallelism() > 1).each([
  [true, 'passed'],
  [false, 'failed'],
])('a new test that fails only once is excused only if other tests ran beside it (%s)', async (isBeside, state) => {
  const project = open();
  Object.assign(project.context.workspace, { keepsCommandsApart: isBeside });
  const mark = JSON.stringify(join(scratch(), 'has-failed'));
  const once = `import fs from 'node:fs';
test('doubles', () => {
  assert.strictEqual(calc.double(4), 8);
  if (!fs.existsSync(${mark})) assert.fail(fs.mkdirSync(${mark}) ?? 'too slow');
});`;
  const criteria = [{ id: 'AC-1', text: 'Doubles', kind: 'new', tests: ['doubles'] }];
  const proof = await project.prove({ 'calc.mjs': DOUBLE, 'test/calc.test.mjs': testFile(ADDS, once) }, { criteria });
  expect(proof).toMatchObject({ state, flaky: isBeside ? ['test/calc.test.mjs::doubles'] : [] });
});

test('stops a first baseline that falls silent, and names the setting', async () => {
  const hangs = "test('lingers', () => {\n  setInterval(() => {}, 1000);\n});";
  const { context, base } = open({ files: { 'test/calc.test.mjs': testFile(hangs) } });
  const get = context.settings.get.bind(context.settings);
  vi.spyOn(context.settings, 'get').mockImplementation((name) => (name === 'command-timeout' ? 200 : get(name)));
  expect(await runBaseline(context, base)).toMatchObject({
    state: 'broken',
    checks: [{ timedOut: true, need: { setting: 'command-timeout' } }],
  });
});

test('does not start from a base whose tests have no command', async () => {
  const { context, base } = open({ files: { '.kairos-cfg/config': '' } });
  expect(await runBaseline(context, base)).toMatchObject({ state: 'broken', checks: [{ passed: false }] });
});

test('finds an empty change, and reuses the baseline for it', async () => {
  const project = open();
  expect(await runBaseline(project.context, project.base)).toMatchObject({ state: 'passing' });
  expect(kindsOf(await project.prove({}))).toEqual(['no-change']);
  expect(project.runs()).toBe(1);
});

test('accepts a waived failure, and no other', async () => {
  const project = open({ files: { 'test/calc.test.mjs': testFile(ADDS, testOf('broken', 'add(1, 1)', 3)) } });
  const { state, checks } = await runBaseline(project.context, project.base);
  expect(state).toBe('failing');
  const terms = { waivedFailures: checks[0].failing };
  expect(await project.prove(REFACTOR, terms)).toMatchObject({ state: 'passed', findings: [] });
  const otherwise = await project.prove({ 'calc.mjs': ADD.replace('a + b', 'a === b ? 0 : a + b') }, terms);
  expect(kindsOf(otherwise)).toContain('old-failure');
  expect(await project.prove({ 'calc.mjs': ADD.replace('+', '-') }, terms)).toMatchObject({ state: 'failed' });
});

test('says which failures the base has too, where none was waived', async () => {
  const files = { 'test/calc.test.mjs': testFile(ADDS, testOf('broken', 'add(1, 1)', 3)) };
  const { notes } = await open({ files, settings: 'lint: false' }).prove({ 'calc.mjs': ADD.replace('+', '-') });
  expect(notes).toEqual([
    expect.stringMatching(/: test\/calc.test.mjs::broken\.$/),
    expect.stringContaining('"false"'),
  ]);
});

const LINT = 'lint: ! grep -Hn "var " *.mjs';
const OLD = { 'old.mjs': 'var old;\n' };

test('a waived check may keep its old complaints, wherever their lines move, and gain none', async () => {
  const many = Array.from({ length: 900 }, (_, index) => `var old${index};\n`).join('');
  const project = open({ settings: LINT, files: { 'a.mjs': many, 'z.mjs': many } });
  const terms = { waivedFailures: ['lint'] };
  expect(await project.prove({ 'a.mjs': `// Moved.\n${many}` }, terms)).toMatchObject({
    state: 'passed',
    findings: [],
  });
  const proof = await project.prove({ 'calc.mjs': `${ADD}var fresh;\n` }, terms);
  expect(proof.state).toBe('failed');
  expect(proof.checks[1].output.split('\n').slice(1)).toEqual(['calc.mjs:2:var fresh;']);
});

test('a waiver does not hold for a check that passes on the base', async () => {
  expect(await open({ settings: LINT }).prove(OLD, { waivedFailures: ['lint'] })).toMatchObject({ state: 'failed' });
});

test.each([
  ['says nothing', 'lint: ! grep -q "var " *.mjs'],
  ['stops at its first failure', `${LINT} && ! grep -Hn "b + a" calc.mjs`],
  ['reports one fault only', 'lint: ! grep -Hn -e "var " -e "b + a" old.mjs calc.mjs | head -1 | grep .'],
])('a person decides on a waived check that %s', async (_, settings) => {
  const proof = await open({ settings, files: OLD }).prove(REFACTOR, { waivedFailures: ['lint'] });
  expect(kindsOf(proof)).toEqual(['old-failure']);
});

test('a waived suite with no results per test is put to a person on each final tree', async () => {
  const files = { 'run.mjs': "import './calc.mjs';\nconsole.log('FAIL: old');\nprocess.exit(1);\n" };
  const project = open({ command: 'node run.mjs', files });
  const terms = { waivedFailures: ['test'] };
  expect(await project.prove(REFACTOR, { ...terms, scope: 'related' })).toMatchObject({
    scope: 'related',
    findings: [],
  });
  const [first, second] = [await project.prove({}, terms), await project.prove({ 'calc.mjs': DOUBLE }, terms)];
  expect([...kindsOf(first), ...kindsOf(second)]).toEqual(['old-failure', 'old-failure']);
  expect(first.findings[0].id).not.toBe(second.findings[0].id);
  expect((await project.prove({ 'calc.mjs': 'export const (' }, terms)).findings).toMatchObject([
    { kind: 'new-failure', evidence: expect.stringContaining('SyntaxError') },
  ]);
});

test('a stored waiver of a check holds in a later run only for the complaints that it was given for', async () => {
  const { context, commit, base } = open({ settings: LINT, files: OLD });
  const step = { session: { ...context, note() {} } };
  const waivedAt = async (at) => (await proofSteps.baseline({ commit: at }, step)).waived;
  await proofSteps['waive-failures']({ failures: ['lint'] }, step);
  const { waived, complaints } = await proofSteps.baseline({ commit: base }, step);
  expect(waived).toEqual([]);
  await proofSteps['waive-failures']({ failures: ['lint'], complaints }, step);
  expect(await waivedAt(commit({ 'old.mjs': '\nvar old;\n' }))).toEqual(['lint']);
  expect(await waivedAt(commit({ 'new.mjs': 'var fresh;\n' }))).toEqual([]);
});

test('runs test-changed while work goes on, and the whole suite at the end', async () => {
  const project = open({ settings: 'test-changed: node --check {files}' });
  expect(await project.prove(REFACTOR, { scope: 'related' })).toMatchObject({
    scope: 'related',
    checks: [{ command: 'node --check calc.mjs', partial: true }],
  });
  expect(project.runs()).toBe(0);
  expect(await project.prove({})).toMatchObject({ scope: 'full', checks: [{ tests: { passed: 1 } }] });
});

test('runs the commit check on the staged change', async () => {
  const project = open({ settings: 'commit-check: ! git diff --cached | grep -q debugger' });
  const proof = await project.prove({ 'calc.mjs': `${ADD}debugger;\n` });
  expect(proof).toMatchObject({ state: 'failed', checks: [{ passed: true }, { name: 'commit', passed: false }] });
});

test('tells tests that fail before the code exists from those that pass', async () => {
  const { context, base, commit } = open();
  const red = (added) => checkRed(context, { base, commit: commit({ 'test/calc.test.mjs': testFile(ADDS, added) }) });
  expect(await red(DOUBLES)).toMatchObject({ red: true, failing: ['test/calc.test.mjs::doubles'] });
  expect(await red(testOf('zero', 'add(0, 0)', 0))).toMatchObject({ red: false });
});
