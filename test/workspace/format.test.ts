import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatCommands } from '../../src/workspace/commands/detect-format.ts';
import { scratch, writeFiles } from '../support/project.ts';

test('a formatter is found through the link that npm makes for it', () => {
  const root = scratch();
  writeFiles(root, { 'package.json': '{}', '.prettierrc': '{}', 'a.js': '', 'node_modules/prettier/bin.js': '' });
  mkdirSync(join(root, 'node_modules/.bin'));
  symlinkSync('../prettier/bin.js', join(root, 'node_modules/.bin/prettier'));
  expect(formatCommands(root, ['a.js'])).toEqual([expect.stringContaining('node_modules/.bin/prettier')]);
});
