import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asData, type BriefPart, sentOnce } from '../../contracts/brief.ts';
import { type Reach, refusal } from '../../hosts/confinement.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { isFile } from '../../workspace/disk.ts';

/** Of a larger file, an agent reads only the part that it needs. */
const MOST_FILE_BYTES = 24_000;
const MOST_BYTES = 60_000;
/** A writer mostly adds to a test file, and for that the start and the end of a long one are enough. */
const MOST_WHOLE_TEST_BYTES = 8_000;
const LARGEST_TEST_FILE = 1_000_000;
const LINES_AT_EACH_END = 50;

function endsOf(text: string): string {
  const lines = text.split('\n');
  const left = lines.slice(LINES_AT_EACH_END, -LINES_AT_EACH_END).length;
  if (left < LINES_AT_EACH_END) return text;
  const gap = `[Lines ${LINES_AT_EACH_END + 1} to ${LINES_AT_EACH_END + left} are left out. Read them if you need them.]`;
  return [...lines.slice(0, LINES_AT_EACH_END), gap, ...lines.slice(-LINES_AT_EACH_END)].join('\n');
}

/** The text of the named files that exist, are small, and may be read. */
export function handOver(reach: Reach, paths: string[]): BriefPart[] {
  let room = MOST_BYTES;
  return [...new Set(paths)].flatMap((file) => {
    const path = join(reach.cwd, file);
    const isTest = isTestPath(file);
    if (!isFile(path) || refusal(reach, 'read', file)) return [];
    if (statSync(path).size > (isTest ? LARGEST_TEST_FILE : MOST_FILE_BYTES)) return [];
    const content = readFileSync(path);
    if (!isUtf8(content) || content.includes(0)) return [];
    const text = isTest && content.length > MOST_WHOLE_TEST_BYTES ? endsOf(content.toString()) : content.toString();
    const bytes = Buffer.byteLength(text);
    if (bytes > Math.min(MOST_FILE_BYTES, room)) return [];
    room -= bytes;
    // Without `file`, the host does not count it as read, and so does not let it be overwritten unseen.
    if (bytes < content.length) return sentOnce(asData(`The start and end of ${file}`, text));
    return { file, text: asData(`File ${file}`, text) };
  });
}
