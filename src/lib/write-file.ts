import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** Replaces a file in one step, so that a crash or a reader never meets half of it. */
export function writeFile(path: string, content: string | Buffer, { durable = true } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, content, { fsync: durable });
}
