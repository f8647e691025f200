import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noticesOf } from '../../scripts/notices.js';
import { scratch, writeFiles } from '../support/project.ts';

test('the build takes the notice of a bundled package, and refuses one that has none', () => {
  const root = scratch();
  writeFiles(root, { 'node_modules/@a/b/LICENSE.md': 'Terms', 'node_modules/bare/index.js': '' });
  expect(noticesOf(join(root, 'node_modules/@a/b'))).toEqual(['# @a/b\n\nTerms']);
  expect(() => noticesOf(join(root, 'node_modules/bare'))).toThrow('bare');
});
