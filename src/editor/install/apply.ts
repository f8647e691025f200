import { mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { tryGit } from '../../workspace/git.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { Change } from './plan.ts';

/** Makes a change. Folders under `root` that it leaves empty go too. */
export function applyChange({ path, after }: Change, root: string): void {
  if (after !== undefined) return writeFile(path, after, { durable: false });
  rmSync(path);
  for (let folder = dirname(path); folder.startsWith(`${root}/`); folder = dirname(folder)) {
    if (listDirectory(folder).length > 0) return;
    rmdirSync(folder);
  }
}

export async function differenceOf({ before = '', after = '' }: Change): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'kairos-diff-'));
  try {
    writeFile(join(folder, 'a'), before, { durable: false });
    writeFile(join(folder, 'b'), after, { durable: false });
    // The diff has no context lines, since those of a settings file may hold a key.
    const { stdout } = await tryGit(folder, [
      'diff',
      '--no-index',
      '--no-ext-diff',
      '--no-color',
      '--ignore-cr-at-eol',
      '-U0',
      'a',
      'b',
    ]);
    return stdout
      .toString()
      .replace(/^[^]*?(?=^@@)/m, '')
      .replace(/^@@.*\n/gm, '')
      .trimEnd();
  } finally {
    rmSync(folder, { recursive: true });
  }
}
