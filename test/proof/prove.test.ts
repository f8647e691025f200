import { expect, onTestFinished, test, vi } from 'vitest';
import { runBaseline } from '../../src/proof/baseline.ts';
import { prove } from '../../src/proof/prove.ts';
import { checkRed } from '../../src/proof/red.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { ADD, ADDS, calculator, DOUBLE, DOUBLES, kindsOf, REFACTOR, testFile, testOf } from './calculator.ts';

function open({ settings = '', files } = {}) {
  const project = calculator({ settings, files });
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
  expect(await project.prove({ 'calc.mjs': ADD.replace('+', '-') }, terms)).toMatchObject({ state: 'failed' });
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
