import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { artifactDirectory, checkoutOfRun } from '../workspace/run-checkout.ts';
import { readFromCheckout } from '../workspace/checkout-file.ts';

/** The folders under `.kairos/` that belong to a piece of work, whichever tool wrote them. */
export function workFolders(repo: Repo): string[] {
  return listDirectory(artifactDirectory(repo)).filter((name) => /^[^._][^_]*_./.test(name));
}

export function readWorkFile(repo: Repo, folder: string, name: string): string | undefined {
  return readFromCheckout(checkoutOfRun(repo, folder), join('.kairos', folder, name));
}

/** The most recently written file of this name among some folders. */
export function newestFile(repo: Repo, folders: string[], name: string): { folder: string; text: string } | undefined {
  const written = (folder: string) =>
    statSync(join(artifactDirectory(repo, folder), name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const [newest] = folders
    .map((folder) => ({ folder, at: written(folder) }))
    .filter(({ at }) => at > 0)
    .sort((a, b) => b.at - a.at);
  const text = newest && readWorkFile(repo, newest.folder, name);
  return newest && text ? { folder: newest.folder, text } : undefined;
}

const referenceOf = (folder: string) => /^((?:[A-Za-z][A-Za-z0-9]*|[A-Z][A-Z0-9_]*)-\d+)_/.exec(folder)?.[1];
const slugIn = (folder: string) => folder.replace(/^[^_]*_/, '').replace(/-\d+$/, '');

/** Whether two folders are about the same work: the same issue, or else the same words. */
export function sameWork(a: string, b: string): boolean {
  if (referenceOf(a) ?? referenceOf(b)) return referenceOf(a) === referenceOf(b);
  return slugIn(a) === slugIn(b) && slugIn(a) !== 'request';
}
