import { statSync } from 'node:fs';
import { text as readStream } from 'node:stream/consumers';
import { checkRequest } from '../engine/start.ts';
import { messageOf, UsageError } from '../errors.ts';
import { readText } from '../files.ts';

const MOST_REQUESTS = 10_000;
const MOST_FILE_BYTES = 10_000_000;

async function readList(path: string): Promise<string> {
  if (path === '-') return readStream(process.stdin);
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file || file.isDirectory()) throw new UsageError(`There is no file ${path}.`);
  if (file.size > MOST_FILE_BYTES)
    throw new UsageError(`${path} is ${file.size} bytes, and a list may be at most ${MOST_FILE_BYTES}.`);
  return readText(path) ?? '';
}

/** `#12` is an issue, and `# 12 things` a comment. */
const COMMENT = /^#(?!\d)/;
const LIST_MARK = /^(?:[-*+•]|\d+[.)])\s+(?:\[ \]\s+)?/;
const TICKED = /^[-*+•]\s+\[x\]\s/i;

/** One request a line. A Markdown list is read as its items, without the ticked ones. */
export async function requestsInFile(path: string): Promise<string[]> {
  const lines = (await readList(path)).split(/\r\n?|\n/).map((line) => line.trim());
  return lines.flatMap((line, index) => {
    try {
      return !line || COMMENT.test(line) || TICKED.test(line) ? [] : checkRequest(line.replace(LIST_MARK, ''));
    } catch (error) {
      throw new UsageError(`${path}:${index + 1}: ${messageOf(error)}`, (error as UsageError).hint);
    }
  });
}

/** Each request once, in order. `12` and `#12` are the same issue. */
export function distinctRequests(typed: string[]): string[] {
  const requests = [...new Set(typed.map((each) => checkRequest(each).replace(/^\d+$/, '#$&')))];
  if (requests.length <= MOST_REQUESTS) return requests;
  throw new UsageError(`That is ${requests.length} requests, and a batch takes at most ${MOST_REQUESTS}.`);
}
