import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, staysWithin } from '../disk.ts';
import { tryGit } from '../git.ts';
import { requirePosition } from './checkout.ts';
import type { Slot } from './slot.ts';
import { changedPaths } from './undo.ts';

/**
 * Models write LF, so rewriting a CRLF file to change one line would change them all. This puts CRLF back. A file in
 * which only the line endings differ was converted on purpose. Callers hold the slot's lock.
 */
export async function keepLineEndings(slot: Slot): Promise<void> {
  const { root } = slot.context.repo;
  const position = requirePosition(slot);
  const paths = await changedPaths(slot);
  if (paths.length === 0) return;
  const search = ['--literal-pathspecs', 'grep', '-zlI', '--no-color', '-e', '\r$', position.commit, '--'];
  const found = (await tryGit(root, [...search, ...(paths.length > 200 ? [] : paths)])).stdout.toString().split('\0');
  const edited = paths.filter((path) => found.includes(`${position.commit}:${path}`));
  for (const path of edited.filter((name) => staysWithin(slot.path, name) && isFile(join(slot.path, name)))) {
    // Latin-1 carries every byte through unchanged.
    const before = (await tryGit(root, ['cat-file', 'blob', `${position.commit}:${path}`])).stdout.toString('latin1');
    const after = readFileSync(join(slot.path, path), 'latin1');
    const wasCrlf = before.split('\r\n').length > before.split(/(?<!\r)\n/).length;
    const isConversion = after === before.replaceAll('\r\n', '\n');
    const hadOnlyCrlf = !/(?<!\r)\n/.test(before);
    // A file with mixed endings that was edited in place keeps them.
    if (!wasCrlf || isConversion || (!hadOnlyCrlf && after.includes('\r\n')) || after.includes('\0')) continue;
    writeFileSync(join(slot.path, path), after.replace(/\r?\n/g, '\r\n'), 'latin1');
  }
}
