import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readChange } from '../../src/proof/change/change.ts';
import { findGaps } from '../../src/proof/gaps/index.ts';
import { planFor } from '../../src/proof/gaps/plan.ts';
import { mutatedFiles, probedFiles } from '../../src/proof/gaps/probes.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { needApt, needConda, needSandbox, succeeds } from '../support/programs.ts';
import { cleanEnv, createProject, scratch, writeFiles } from '../support/project.ts';
import { GO, JAVA, RUST } from './gaps-languages.ts';

const KINDS = ['boundary', 'condition', 'default', 'effect', 'error-type', 'field', 'loop', 'order'];

test.each([
  ['Desk.java', JAVA, 'javac -d out v*/*.java'],
  ['desk.go', GO, 'go mod init shop && go build ./...'],
  [
    'mod.rs',
    RUST,
    'for v in v*; do echo "pub mod $v;"; done > lib.rs && rustc --edition 2021 --crate-type lib --emit metadata -A warnings lib.rs',
  ],
])('%s builds with its probes, and with each wrong version of every kind', (path, source, build) => {
  if (!succeeds('which go')) needConda('go', 'go-nocgo');
  needApt('which rustc && which javac', 'rustc', 'default-jdk-headless');
  let count = 0;
  const plan = planFor({ path, after: source, tooLarge: false }, () => ++count);
  expect(plan.mutants.map(({ kind }) => kind)).toEqual(expect.arrayContaining(KINDS));

  // Each version is a package of its own, so that one run of the compiler reads them all.
  const root = scratch();
  const versions = [probedFiles(plan, root, []), ...plan.mutants.map((mutant) => mutatedFiles(plan, [mutant]))];
  for (const [index, files] of versions.entries()) {
    for (const [name, text] of files)
      writeFiles(root, { [`v${index}/${name}`]: text.replace('package shop', `package v${index}`) });
  }
  const { status, stderr } = spawnSync('sh', ['-c', build], { cwd: root, env: cleanEnv(scratch()), encoding: 'utf8' });
  expect(status, stderr).toBe(0);
});

const pythonTest = (body, counter) => `import unittest
from shop import cart
open(${JSON.stringify(counter)}, "a").write(".")
class Tests(unittest.TestCase):
    def test_it(self):
        ${body}
`;

test('a half-hour suite gets its answer from the covering tests alone', async () => {
  const [far, near, covering] = ['far', 'near', 'covering'].map((name) => join(scratch(), name));
  const project = createProject({
    'shop/__init__.py': '',
    'shop/fees.py': '',
    'shop/cart.py': 'from shop import fees\ndef due(cents):\n    return fees.with_postage(cents)\n',
    'tests/__init__.py': '',
    'tests/test_far.py': pythonTest('__import__("time").sleep(1800)', far).replace('from shop import cart\n', ''),
    'tests/test_near.py': pythonTest('self.assertTrue(cart.due)', near),
    'tests/test_covering.py': pythonTest('self.assertEqual([cart.due(100), cart.due(6000)], [600, 6000])', covering),
  });
  const base = project.git('rev-parse', 'HEAD');
  project.write({
    'shop/fees.py': 'def with_postage(cents):\n    if cents >= 5000:\n        return cents\n    return cents + 500\n',
  });
  const { repo } = project;
  const settings = loadSettings(repo);
  const workspace = openWorkspace({ repo, settings, id: 'check', sandbox: false });
  const suite = {
    name: 'test',
    command: 'python3 -m unittest',
    exitCode: 0,
    output: '',
    tests: [],
    durationMs: 1_800_000,
  };

  const report = await findGaps({ repo, settings, workspace }, await readChange(repo, base, project.commit()), suite);
  await workspace.close();
  expect(report).toMatchObject({ gaps: [{ kind: 'boundary', line: 2 }], mutants: { untried: 0 } });
  expect(report.mutants.killed).toBeGreaterThan(0);
  expect(existsSync(far)).toBe(false);
  expect(readFileSync(near, 'utf8')).toBe('.');
  expect(readFileSync(covering, 'utf8')).toHaveLength(1 + report.mutants.killed);
});

test("in the sandbox, a test that accepts an error's parent from another module leaves a gap", async () => {
  needSandbox();
  const project = createProject(
    {
      '.kairos-cfg/config': 'test: python3 -m unittest\ngap-time: 5m\n',
      'errors.py': 'class Refused(Exception): pass\nclass Late(Refused): pass\n',
    },
    { sandbox: true, gaps: true },
  );
  project.write({
    'desk.py':
      'from errors import Late\ndef renew(is_late):\n    if is_late:\n        raise Late("too late")\n    return 21\n',
    'test_desk.py': `import unittest, desk, errors
class Tests(unittest.TestCase):
    def test_renew(self):
        self.assertEqual(desk.renew(False), 21)
        self.assertRaises(errors.Refused, desk.renew, True)
`,
  });
  expect((await project.kairos('check', '--json')).json.gaps).toMatchObject([
    { kind: 'error-type', line: 4, evidence: expect.stringContaining('+ raise Refused("too late")') },
  ]);
});

test('a probe that the compiler refuses inside a condition does not end the search', async () => {
  const project = createProject(
    { '.kairos-cfg/config': 'test: rustc --test src/lib.rs && ./lib\ngap-time: 5m\n', '.gitignore': 'lib\n' },
    { gaps: true },
  );
  needApt('which rustc', 'rustc');
  project.write({
    'src/lib.rs': `pub fn size() -> usize {
    [0; (3 > 2 && 1 < 2) as usize].len()
}
pub fn unused() -> u8 {
    7
}
#[test]
fn has_one() { assert_eq!(size(), 1); }
`,
  });
  expect((await project.kairos('check', '--json')).json.gaps).toContainEqual(
    expect.objectContaining({ kind: 'not-run', line: 5 }),
  );
});
