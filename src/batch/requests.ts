import { statSync } from 'node:fs';
import { text as readStream } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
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
const LIST_MARK = /^(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[ \](?:\s+|$))?/;
const TICKED = /^\[x\]\s/i;
/** A rule, a fence or an empty item has no word. */
const HAS_WORD = /^(?!```|<!--.*-->$).*[\p{L}\p{N}]/u;

/** The lines that are not indented under a list item, each with those that are. */
function itemsIn(list: string): { text: string; line: number }[] {
  const items: { text: string; line: number; depth: number }[] = [];
  for (const [index, typed] of list.split(/\r\n?|\n/).entries()) {
    const text = typed.trim();
    const depth = typed.replaceAll('\t', '    ').search(/\S/);
    const above = items.at(-1);
    if (above && depth > above.depth + 1) above.text += `\n${text}`;
    else if (text) items.push({ text, line: index + 1, depth: LIST_MARK.test(text) ? depth : Infinity });
  }
  return items;
}

/** One request a line. A Markdown list is read as its items, without the ticked ones. */
export async function requestsInFile(path: string): Promise<string[]> {
  return itemsIn(stripVTControlCharacters(await readList(path))).flatMap(({ text, line }) => {
    const request = text.replace(LIST_MARK, '');
    try {
      return COMMENT.test(text) || TICKED.test(request) || !HAS_WORD.test(request) ? [] : checkRequest(request);
    } catch (error) {
      throw new UsageError(`${path}:${line}: ${messageOf(error)}`, (error as UsageError).hint);
    }
  });
}

/** Each request once, in order. `12` and `#12` are the same issue. */
export function distinctRequests(typed: string[]): string[] {
  const requests = [...new Set(typed.map((each) => checkRequest(each).replace(/^\d+$/, '#$&')))];
  if (requests.length <= MOST_REQUESTS) return requests;
  throw new UsageError(`That is ${requests.length} requests, and a batch takes at most ${MOST_REQUESTS}.`);
}
