import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileTools } from '../../src/hosts/tools/files.ts';
import { toolboxOf } from '../../src/hosts/tools/toolbox.ts';
import { createProject } from '../support/project.ts';

function given(files) {
  const { root } = createProject(files);
  const toolbox = toolboxOf(
    fileTools({ cwd: root, mayRead: (path) => path !== '.env', mayWrite: () => true, onActivity() {} }),
  );
  return {
    use: async (name, input) => (await toolbox.call(name, input)).text,
    bytes: (path) => readFileSync(join(root, path)),
  };
}

test("an edit keeps a file's line ends and mark, and takes its text literally", async () => {
  const { use, bytes } = given({ 'a.txt': '\ufeffone\r\ntwo\r\nthree\r\n' });
  await use('edit', { path: 'a.txt', from: 'one\ntwo', to: '$&\n2' });
  expect(bytes('a.txt').toString()).toBe('\ufeff$&\r\n2\r\nthree\r\n');
});

test('an edit that is ambiguous, or would damage the encoding, changes nothing', async () => {
  const latin = Buffer.from('café x', 'latin1');
  const { use, bytes } = given({ 'a.txt': 'x x', 'latin.txt': latin });
  expect(await use('edit', { path: 'a.txt', from: 'x', to: 'y' })).toContain('occurs 2 times');
  expect(await use('edit', { path: 'latin.txt', from: 'x', to: 'y' })).toContain('utf-8');
  expect([bytes('a.txt').toString(), bytes('latin.txt')]).toEqual(['x x', latin]);
});

test('a long file is read in parts', async () => {
  const { use } = given({ 'a.txt': `${'x'.repeat(99)}\n`.repeat(2000) });
  const offset = Number(/Go on at offset (\d+)/.exec(await use('read', { path: 'a.txt' }))[1]);
  expect(await use('read', { path: 'a.txt', offset, limit: 1 })).toMatch(new RegExp(`^${offset}\tx+\n\\[`));
});

test('listing and searching leave out private files', async () => {
  const { use } = given({ '.env': 'key', 'src/日本 語.js': 'a\nkey', 'notes.md': 'key' });
  expect(await use('list', { glob: '**' })).toBe('notes.md\nsrc/日本 語.js');
  expect(await use('search', { pattern: 'k\\w+', glob: '*.js' })).toBe('src/日本 語.js:2:key');
});
