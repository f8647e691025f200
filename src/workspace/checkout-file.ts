import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { readText } from '../lib/files.ts';
import { realPath } from './disk.ts';
import type { Repo } from '../lib/repo.ts';

/** A repo is a stranger's: a link in it must not lead a read or a write to somewhere else on the machine. */
export function staysInside(repo: Repo, path: string): boolean {
  const [first] = relative(realPath(repo.root), realPath(path)).split(sep);
  return first !== '..' && first !== '.git';
}

/** A file of the checkout, unless it is missing or a link leads out of it. */
export function readFromCheckout(repo: Repo, path: string): string | undefined {
  const whole = join(repo.root, path);
  return existsSync(whole) && staysInside(repo, whole) ? readText(whole) : undefined;
}
