import { IMPACT, NO_FINDINGS, result, write } from '../support/run.ts';

export const requestFor = (name) => `Add the constant ${name}`;
export const runFor = (name) => `feature_add-constant-${name}`;
export const nameIn = ({ brief }) => /Add the constant (\w+)/.exec(brief)?.[1];

export const testOf = (name, assertion = `assert.equal(value, '${name}')`) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { value } from '../src/${name}.js';\n\ntest('${name} has its value', () => {\n  ${assertion};\n});\n`;

const ownFiles = (name) => ({
  [`src/${name}.js`]: `export const value = '${name}';\n`,
  [`test/${name}.test.js`]: testOf(name),
});

/** The tasks for any number of `requestFor` requests. Each writes the files that `filesOf` gives for its name. */
export function backlog(filesOf = ownFiles) {
  return {
    impact(request) {
      const paths = Object.keys(filesOf(nameIn(request))).filter((path) => path.startsWith('src/'));
      return result({
        ...IMPACT,
        summary: 'A constant is missing.',
        files: paths.map((path) => ({ path, kind: 'code', change: 'Add it' })),
        criteria: [{ text: 'It has its value', kind: 'new' }],
      });
    },
    implement(request) {
      const name = nameIn(request);
      return [
        { tools: Object.entries(filesOf(name)).map(([path, content]) => write(path, content)) },
        result({ summary: `Add ${name}`, tests: [{ criterion: 'AC-1', titles: [`${name} has its value`] }] }),
      ];
    },
    review: NO_FINDINGS,
  };
}
