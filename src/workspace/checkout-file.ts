import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { readText } from '../lib/files.ts';
import { realPath } from './disk.ts';
import type { Repo } from '../lib/repo.ts';

/** Whether a path stays inside the checkout. A repo is untrusted, and may hold links to anywhere on the machine. */
export function staysInside(repo: Repo, path: string): boolean {
  const [first] = relative(realPath(repo.root), realPath(path)).split(sep);
  return first !== '..' && first !== '.git';
}

/** A file of the checkout, unless it is missing or a link leads out of it. */
export function readFromCheckout(repo: Repo, path: string): string | undefined {
  const whole = join(repo.root, path);
  return existsSync(whole) && staysInside(repo, whole) ? readText(whole) : undefined;
}
