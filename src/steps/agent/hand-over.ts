import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asData, type BriefPart, type Section, sentOnce } from '../../contracts/brief.ts';
import { type Reach, refusal } from '../../hosts/confinement.ts';
import type { Repo } from '../../lib/repo.ts';
import { isTestPath, testsNamedAfter } from '../../lib/test-paths.ts';
import { listFiles } from '../../workspace/changes.ts';
import { isFile } from '../../workspace/disk.ts';

/** Of a larger file, an agent reads only the part that it needs. */
const MOST_FILE_BYTES = 24_000;
const MOST_BYTES = 60_000;
/** A writer mostly adds to a test file, and for that the start and the end of a long one are enough. */
const MOST_WHOLE_TEST_BYTES = 8_000;
const LARGEST_TEST_FILE = 1_000_000;
const LINES_AT_EACH_END = 50;
/** Two show how the project writes its tests. */
const MOST_EXISTING_TESTS = 2;
/** A shorter file costs less than the turn that reading it might take. */
const LONG_FILE_BYTES = 8_000;

/** The files that a brief names, each with the role that named it. */
export async function filesNamedIn(repo: Repo, brief: Section[]): Promise<Map<string, string | undefined>> {
  const named = new Map<string, string | undefined>();
  for (const { files, author, testsAt } of brief.filter((section) => 'files' in section)) {
    const tests = testsAt ? testsNamedAfter(files, await listFiles(repo, testsAt)) : [];
    for (const path of [...files, ...[...new Set(tests)].slice(0, MOST_EXISTING_TESTS)]) named.set(path, author);
  }
  return named;
}

function endsOf(text: string): string {
  const lines = text.split('\n');
  const left = lines.slice(LINES_AT_EACH_END, -LINES_AT_EACH_END).length;
  if (left < LINES_AT_EACH_END) return text;
  const gap = `[Lines ${LINES_AT_EACH_END + 1} to ${LINES_AT_EACH_END + left} are left out. Read them if you need them.]`;
  return [...lines.slice(0, LINES_AT_EACH_END), gap, ...lines.slice(-LINES_AT_EACH_END)].join('\n');
}

/** The text of the named files that exist, are small, and may be read. */
export function handOver(reach: Reach, paths: string[], authors?: Map<string, string | undefined>): BriefPart[] {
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
    return {
      file,
      text: asData(`File ${file}`, text),
      author: bytes > LONG_FILE_BYTES ? authors?.get(file) : undefined,
    };
  });
}
