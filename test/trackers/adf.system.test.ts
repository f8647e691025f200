import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { parseDocument } from '../../src/trackers/text/document.ts';
import { needNpm } from '../support/programs.ts';
import { trickyMarkdown } from './samples.ts';

let validate;
beforeAll(() => {
  const modules = needNpm(
    'adf',
    '--ignore-scripts',
    '--legacy-peer-deps',
    '@atlaskit/adf-schema@57.7.22',
    'ajv@8.21.0',
    'ajv-draft-04@1.0.0',
  );
  const load = createRequire(join(modules, 'index.js'));
  const Ajv = load('ajv-draft-04');
  validate = new Ajv({ strict: false }).compile(load(join(modules, '@atlaskit/adf-schema/json-schema/v1/full.json')));
});

const isValid = (content) => validate({ type: 'doc', version: 1, content });

test('the schema refuses what it should', () => {
  expect(isValid([{ type: 'paragraph', content: [{ type: 'text', text: '' }] }])).toBe(false);
});

test.each([
  '```\n```',
  '> # A heading in a quote',
  '> one\n> > two',
  '- item\n\n  > a quote\n\n  | a |\n  |---|\n  | b |\n\n  ---',
  '-\n- - nested first\n- [x] done',
  '| a | |\n|---|---|\n| | **`b`** [`c`](https://a.test) |',
  '0. zero\n\n#\n\n>\n\n<details>Array<string></details>',
])("%j is valid against Atlassian's schema", (markdown) => {
  expect(isValid(parseDocument(markdown))).toBe(true);
});

test("any Markdown is valid against Atlassian's schema, and keeps its Array<string>", () => {
  const holds = (markdown) => {
    const blocks = parseDocument(`${markdown}\n\nIt gives Array<string>.`);
    expect(isValid(blocks)).toBe(true);
    expect(JSON.stringify(blocks)).toContain('Array<string>');
  };
  fc.assert(fc.property(trickyMarkdown, holds), { seed: 1, numRuns: 2000 });
});
