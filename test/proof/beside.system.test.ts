import { availableParallelism } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runBaseline } from '../../src/proof/baseline.ts';
import { readChange } from '../../src/proof/change/change.ts';
import { runOnBase } from '../../src/proof/checks/suite.ts';
import { proveBesideGaps } from '../../src/proof/gaps/beside-proof.ts';
import { findGaps, gapsOfCommit } from '../../src/proof/gaps/index.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { needSandbox } from '../support/programs.ts';
import { ADD, ADDS, calculator, testFile, testOf } from './calculator.ts';

const FEE = `${ADD}export function fee(weight) {\n  if (weight > 10) return 7;\n  return 3;\n}\n`;
const FEES = [testOf('light', 'fee(1)', 3), testOf('heavy', 'fee(20)', 7)];

/** Proves a change with a boundary that no test pins, on a base whose tests have run. */
async function proveFee(tests, { sandbox = true, files = {} } = {}) {
  needSandbox();
  const project = calculator({ sandbox: true, gaps: true, files });
  const { repo, base } = project;
  vi.stubEnv('HOME', project.home);
  const settings = loadSettings(repo);
  const workspace = openWorkspace({ repo, settings, id: 'proof', sandbox });
  onTestFinished(() => workspace.close().then(() => void vi.unstubAllEnvs()));
  const context = { repo, settings, workspace };
  await runBaseline(context, base);
  project.write({ 'calc.mjs': FEE, 'test/calc.test.mjs': testFile(ADDS, ...tests) });
  const commit = project.commit();
  const terms = { base, commit, mayChangeTests: [], waivedFailures: [], criteria: [], scope: 'full' };
  return { proof: await proveBesideGaps(context, terms), context, base, commit };
}

test.runIf(availableParallelism() > 1)('finds the same gaps beside the proof as after it', async () => {
  const { proof, context, base, commit } = await proveFee(FEES);
  expect(proof).toMatchObject({ state: 'passed', found: { gaps: [{ kind: 'boundary', line: 3 }] } });
  expect(await gapsOfCommit({ ...context, fresh: true }, base, commit)).toEqual(proof.found);
});

test('gives up an early search in which a failing test would seem to notice every wrong version', async () => {
  const { proof, context, base, commit } = await proveFee([...FEES, testOf('wrong', 'fee(30)', 8)]);
  expect(proof.state).toBe('failed');
  expect(proof.found).toBeUndefined();
  const change = await readChange(context.repo, base, commit);
  const before = await runOnBase(context, proof.checks[0], change);
  await expect(findGaps(context, change, before, true)).rejects.toThrow('needs passing tests');
});

test.each([
  ['two suites could share a port or a file', { sandbox: false }],
  ['a test fails on the base', { files: { 'test/calc.test.mjs': testFile(ADDS, testOf('light', 'fee(1)', 3)) } }],
])('leaves the search for later where %s', async (_, options) => {
  const { proof } = await proveFee(FEES, options);
  expect(proof).toMatchObject({ state: 'passed', canHaveGaps: true });
  expect(proof.found).toBeUndefined();
});
