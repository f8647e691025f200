import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, staysWithin } from '../disk.ts';
import { tryGit } from '../git.ts';
import { requirePosition } from './checkout.ts';
import type { Slot } from './slot.ts';
import { changedPaths } from './undo.ts';

/** UTF-8's byte-order mark, read as Latin-1. */
const MARK = '\xef\xbb\xbf';

/** The new text of a file, with the line endings and the byte-order mark that it had. */
function restored(before: string, after: string): string {
  const plain = (text: string) => text.replace(MARK, '').replaceAll('\r\n', '\n');
  if (plain(after) === plain(before) || after.includes('\0')) return after;
  const wasCrlf = before.split('\r\n').length > before.split(/(?<!\r)\n/).length;
  // A file with mixed endings that was edited in place keeps them.
  const keepsMixed = /(?<!\r)\n/.test(before) && after.includes('\r\n');
  const mark = before.startsWith(MARK) && after !== '' && !after.startsWith(MARK) ? MARK : '';
  return mark + (wasCrlf && !keepsMixed ? after.replace(/\r?\n/g, '\r\n') : after);
}

/**
 * Models write LF and no byte-order mark, so rewriting a CRLF file to change one line would change them all. This puts
 * both back. A file in which nothing else differs was converted on purpose. Callers hold the slot's lock.
 */
export async function keepLineEndings(slot: Slot): Promise<void> {
  const { root } = slot.context.repo;
  const position = requirePosition(slot);
  const paths = await changedPaths(slot);
  if (paths.length === 0) return;
  const search = [
    '--literal-pathspecs',
    'grep',
    '-zlI',
    '--no-color',
    '-e',
    '\r$',
    '-e',
    '^\ufeff',
    position.commit,
    '--',
  ];
  const found = (await tryGit(root, [...search, ...(paths.length > 200 ? [] : paths)])).stdout.toString().split('\0');
  const edited = paths.filter((path) => found.includes(`${position.commit}:${path}`));
  for (const path of edited.filter((name) => staysWithin(slot.path, name) && isFile(join(slot.path, name)))) {
    // Latin-1 carries every byte through unchanged.
    const before = (await tryGit(root, ['cat-file', 'blob', `${position.commit}:${path}`])).stdout.toString('latin1');
    const after = readFileSync(join(slot.path, path), 'latin1');
    const kept = restored(before, after);
    if (kept !== after) writeFileSync(join(slot.path, path), kept, 'latin1');
  }
}
