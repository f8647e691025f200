import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { prove } from '../../src/proof/prove.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { findProgram } from '../../src/workspace/commands/environment.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { needSandbox } from '../support/programs.ts';
import { scratch } from '../support/project.ts';
import { ADDS, calculator, DOUBLE, DOUBLES, REFACTOR, testFile, testOf } from './calculator.ts';

test('check gets results per test from inside the sandbox, which keeps a test from writing outside', async () => {
  needSandbox();
  const project = calculator({ sandbox: true });
  // The home folder is replaced by an empty one, so a write there succeeds and is thrown away. The second one fails.
  const outside = [join(project.home, 'escaped'), join(scratch(), 'escaped')];
  const writes = `import fs from 'node:fs';\ntest('writes', () => ${JSON.stringify(outside)}.map((path) => fs.writeFileSync(path, '')));`;
  project.write({ 'test/calc.test.mjs': testFile(ADDS, writes) });
  expect((await project.check()).checks).toMatchObject([{ tests: { passed: 1, failed: 1 } }]);
  expect(outside.filter((path) => existsSync(path))).toEqual([]);
});

test('in the sandbox, bound tests are tried without the change whether or not their files are part of it', async () => {
  needSandbox();
  const project = calculator({
    sandbox: true,
    files: { 'test/old.test.mjs': testFile(testOf('old', 'add(1, 1)', 2)) },
  });
  const { repo, base } = project;
  vi.stubEnv('HOME', project.home);
  const settings = loadSettings(repo);
  const workspace = openWorkspace({ repo, settings, id: 'proof', sandbox: true });
  onTestFinished(() => workspace.close().then(() => void vi.unstubAllEnvs()));
  project.write({ 'calc.mjs': DOUBLE, 'test/calc.test.mjs': testFile(ADDS, DOUBLES) });
  const terms = { base, commit: project.commit(), mayChangeTests: [], waivedFailures: [], scope: 'full' };
  for (const [title, without] of Object.entries({ doubles: 'failed', old: 'passed' })) {
    const criteria = [{ id: 'AC-1', text: title, kind: 'new', tests: [title] }];
    const proof = await prove({ repo, settings, workspace }, { ...terms, criteria });
    expect(proof.criteria[0].results).toEqual([{ test: title, without, with: 'passed' }]);
  }
});

test.runIf(process.platform === 'linux')(
  'check says so, and goes on, where the sandbox programs are missing',
  async () => {
    const PATH = scratch();
    for (const name of ['node', 'git', 'sh', 'bash', 'rm', 'cp', 'find'])
      symlinkSync(findProgram(name), join(PATH, name));
    const project = calculator({ sandbox: true, env: { PATH } });
    project.write(REFACTOR);
    const { code, stdout, stderr } = await project.kairos('check');
    expect(stderr).toContain('The tests run without a sandbox');
    expect([code, stdout]).toEqual([0, expect.stringContaining('1 passed')]);
  },
);
