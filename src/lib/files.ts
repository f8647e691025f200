import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from './errors.ts';

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** A UTF-8 file's text without its byte-order mark, or undefined where there is no such file. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

/** The names in a folder, sorted; none where there is no such folder. */
export function listDirectory(path: string): string[] {
  return unlessMissing(() => readdirSync(path).sort()) ?? [];
}
