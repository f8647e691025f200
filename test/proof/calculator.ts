import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, scratch } from '../support/project.ts';

export const testFile = (...tests) =>
  `import assert from 'node:assert';\nimport test from 'node:test';\nimport * as calc from '../calc.mjs';\n\n${tests.join('\n')}\n`;
export const testOf = (title, call, result) =>
  `test('${title}', () => {\n  assert.strictEqual(calc.${call}, ${result});\n});`;

export const ADD = 'export const add = (a, b) => a + b;\n';
export const ADDS = testOf('adds', 'add(2, 3)', 5);
export const REFACTOR = { 'calc.mjs': ADD.replace('a + b', 'b + a') };
export const DOUBLE = `${ADD}export const double = (a) => a * 2;\n`;
export const DOUBLES = testOf('doubles', 'double(4)', 8);

/** A project with one test, which counts how often its suite starts. */
export function calculator({ files = {}, command = 'node --test', settings = '', ...options } = {}) {
  const counter = join(scratch(), 'runs');
  const project = createProject(
    {
      '.kairos-cfg/config': `test: ${options.sandbox ? '' : `printf . >> ${counter} && `}${command}\n${settings}`,
      'calc.mjs': ADD,
      'test/calc.test.mjs': testFile(ADDS),
      ...files,
    },
    options,
  );
  return {
    ...project,
    commit: (message?) => project.commit(message),
    base: project.git('rev-parse', 'HEAD'),
    runs: () => (existsSync(counter) ? readFileSync(counter, 'utf8').length : 0),
    check: async (...args) => (await project.kairos('check', '--json', ...args)).json,
  };
}

export const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);
