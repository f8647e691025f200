import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

const HEAD_CHARACTERS = 3000;
const TAIL_CHARACTERS = 9000;
const SHOWN_OF_A_LINE = 2000;
/** The rest of a longer line is dropped, so that memory stays bounded. */
const LONGEST_LINE = 1_000_000;

export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let pending = '';
  const append = (text: string) => {
    if (pending.length < LONGEST_LINE) pending += text;
  };
  const flush = () => {
    onLine(stripVTControlCharacters(pending).replace(/\r$/, ''));
    pending = '';
  };
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const [first = '', ...others] = chunk.split('\n');
    append(first);
    for (const text of others) {
      flush();
      append(text);
    }
  });
  stream.on('close', () => pending !== '' && flush());
}

/** Keeps the start of an output, where a build fails, and its end, where a runner sums up. */
export function trimmedOutput(): { add(line: string): void; text(): string } {
  const head: string[] = [];
  const tail: string[] = [];
  let headSize = 0;
  let tailSize = 0;
  let leftOut = 0;
  return {
    add(whole) {
      const line = whole.length > SHOWN_OF_A_LINE ? `${whole.slice(0, SHOWN_OF_A_LINE)}…` : whole;
      if (headSize < HEAD_CHARACTERS) {
        head.push(line);
        headSize += line.length + 1;
        return;
      }
      tail.push(line);
      tailSize += line.length + 1;
      for (; tailSize > TAIL_CHARACTERS; leftOut++) tailSize -= (tail.shift() ?? '').length + 1;
    },
    text: () => [...head, ...(leftOut > 0 ? [`[${leftOut} lines left out]`] : []), ...tail].join('\n'),
  };
}
