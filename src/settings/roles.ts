import { join } from 'node:path';
import { listDirectory } from '../lib/files.ts';
import { packageRoot } from '../lib/paths.ts';

export const ROLES_DIRECTORY = join(packageRoot, 'roles');

/** The roles that ship with the package. A file that starts with `_` is text that they share. */
export function roleNames(): string[] {
  return listDirectory(ROLES_DIRECTORY).flatMap((file) => /^([^_].*)\.md$/.exec(file)?.[1] ?? []);
}
