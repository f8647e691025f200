import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { pathWithin } from '../confinement.ts';

const MAX_BYTES = 4 * 2 ** 20;

/** A file that routes or briefs an agent, or undefined where there is none. It must be the repo's own plain text. */
export function readRepoFile(repo: Repo, path: string): string | undefined {
  const whole = resolve(repo.root, path);
  const stats = existsSync(`${dirname(whole)}/`) ? lstatSync(whole, { throwIfNoEntry: false }) : undefined;
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UsageError(`${path} is a link or a folder.`, 'Put a plain file there.');
  if (pathWithin(repo.root, whole) === undefined)
    throw new UsageError(`${path} is outside the repo.`, 'Move it inside.');
  if (stats.size > MAX_BYTES) throw new UsageError(`${path} is over 4 MiB.`, 'Shorten it.');
  const bytes = readFileSync(whole);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${path} is not UTF-8 text.`, 'Save it as UTF-8.');
  return new TextDecoder().decode(bytes);
}
