import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asData, type BriefPart } from '../../contracts/brief.ts';
import { type Reach, refusal } from '../../hosts/confinement.ts';
import { isFile } from '../../workspace/disk.ts';

/** Of a larger file, an agent reads only the part that it needs. */
const MOST_FILE_BYTES = 24_000;
const MOST_BYTES = 60_000;

/** The text of the named files that exist, are small, and may be read. */
export function handOver(reach: Reach, paths: string[]): BriefPart[] {
  let room = MOST_BYTES;
  return [...new Set(paths)].flatMap((file) => {
    const path = join(reach.cwd, file);
    if (!isFile(path) || refusal(reach, 'read', file) || statSync(path).size > Math.min(MOST_FILE_BYTES, room))
      return [];
    const content = readFileSync(path);
    if (!isUtf8(content) || content.includes(0)) return [];
    room -= content.length;
    return { file, text: asData(`File ${file}`, content.toString()) };
  });
}
