import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { listDirectory, readText } from '../../lib/files.ts';
import { recordDirectory } from '../../lib/paths.ts';
import { digest } from '../../workspace/names.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';

const MOST_ENTRIES = 400;

const folderOf = (repo: Repo) => join(recordDirectory(repo), 'checks');
const pathOf = (repo: Repo, key: unknown[]) => join(folderOf(repo), `${digest([version, ...key])}.json`);

export function recall<T>(repo: Repo, key: unknown[]): T | undefined {
  try {
    return JSON.parse(readText(pathOf(repo, key)) ?? '') as T;
  } catch {
    return undefined;
  }
}

export function remember(repo: Repo, key: unknown[], value: unknown): void {
  writeFile(pathOf(repo, key), JSON.stringify(value), { durable: false });
  const paths = listDirectory(folderOf(repo)).map((name) => join(folderOf(repo), name));
  if (paths.length <= MOST_ENTRIES) return;
  const dated = paths.map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { path } of dated.toSorted((a, b) => b.time - a.time).slice(MOST_ENTRIES / 2))
    rmSync(path, { force: true });
}
