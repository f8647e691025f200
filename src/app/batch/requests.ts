import { stripVTControlCharacters } from 'node:util';
import { checkRequest } from '../start.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { readInput } from '../../lib/read-input.ts';
import { type Backlog, parseBacklog } from './backlog.ts';

const MOST_REQUESTS = 10_000;
const MOST_FILE_BYTES = 10_000_000;

export async function readBacklog(path: string): Promise<Backlog> {
  const text = await readInput(path, (bytes) => {
    if (bytes > MOST_FILE_BYTES) throw new UsageError(`${path} is over ${MOST_FILE_BYTES} bytes, the most for a list.`);
  });
  const typed = stripVTControlCharacters(text).replace(/\r\n?/g, '\n');
  const backlog = parseBacklog(typed, path);
  for (const request of backlog.requests) {
    try {
      checkRequest(request);
    } catch (error) {
      const [firstLine = ''] = request.split('\n', 1);
      const line = typed.split('\n').findIndex((each) => each.includes(firstLine)) + 1;
      throw new UsageError(`${path}${line > 0 ? `:${line}` : ''}: ${messageOf(error)}`, (error as UsageError).hint);
    }
  }
  return backlog;
}

/** Each request once, in order. `12` and `#12` are the same issue. */
export function distinctRequests(typed: string[]): string[] {
  const requests = [...new Set(typed.map((each) => checkRequest(each).replace(/^\d+$/, '#$&')))];
  if (requests.length <= MOST_REQUESTS) return requests;
  throw new UsageError(`That is ${requests.length} requests, and a batch takes at most ${MOST_REQUESTS}.`);
}
