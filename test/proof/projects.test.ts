import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, scratch } from '../support/project.ts';
import { SAMPLE, testFile } from '../support/run.ts';

const manifest = (command) => JSON.stringify({ type: 'module', scripts: { test: command } });
const check = async (project) => (await project.kairos('check', '--json')).json;

test('builds no checkout to look for other projects where all tests have run', async () => {
  const counter = join(scratch(), 'builds');
  const project = createProject({ ...SAMPLE, '.kairos-cfg/config': `prepare: printf . >> ${counter}\n` });
  project.write({ 'src/math.js': 'export const add = (a, b) => a + b;\n' });
  expect((await check(project)).checks).toMatchObject([{ passed: true }]);
  // Once to find the commands, and once for the tests.
  expect(readFileSync(counter, 'utf8')).toBe('..');
});

test.each(['tools', 'packages/a/tools'])(
  "runs the tests of a touched project in %s, which the root's command leaves out",
  async (folder) => {
    const project = createProject({
      ...SAMPLE,
      'package.json': manifest('node --test test/zero.test.js'),
      [`${folder}/package.json`]: manifest('node --test'),
      [`${folder}/src/math.js`]: 'export const add = (a, b) => a + b;\n',
      [`${folder}/test/add.test.js`]: testFile('adds', 'assert.equal(math.add(2, 3), 5)'),
    });
    project.write({ [`${folder}/src/math.js`]: 'export const add = (a, b) => a * b;\n' });
    expect((await check(project)).findings).toMatchObject([{ kind: 'tests-fail', file: `${folder}/test/add.test.js` }]);
  },
);
