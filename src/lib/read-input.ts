import { isUtf8 } from 'node:buffer';
import { createReadStream, statSync } from 'node:fs';
import { UsageError } from './errors.ts';

/** The text of a file that a person names, or of stdin for `-`. `checkSize` throws at a size that is too large. */
export async function readInput(path: string, checkSize: (bytes: number) => void): Promise<string> {
  if (path !== '-') {
    const file = statSync(path, { throwIfNoEntry: false });
    if (!file || file.isDirectory()) throw new UsageError(`There is no file ${path}.`);
    checkSize(file.size);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const text = new TextDecoder().decode(bytes);
  // UTF-16 with no byte-order mark can be valid UTF-8, with a NUL beside each letter.
  if (isUtf8(bytes) && !text.includes('\0')) return text;
  const line = text.slice(0, text.search(/[\0\ufffd]/)).split('\n').length;
  throw new UsageError(`${path === '-' ? 'stdin' : path}:${line}: This is not UTF-8 text.`, 'Save it as UTF-8.');
}
