import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { artifactPath } from '../engine/artifact-files.ts';
import { runPaths } from '../engine/layout.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import type { Files } from './remote.ts';

// In a checkpoint or a upload, a run's two folders have these names.
export const RECORD = 'record/';
export const ARTIFACTS = 'artifacts/';

/** The files of a folder, each under `prefix`. Links, locks and temporary files are left out. */
export function filesUnder(folder: string, prefix: string): Files {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = entries
    .filter((entry) => entry.isFile() && entry.name !== 'lock' && !entry.name.startsWith('.'))
    .map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [prefix + relative(folder, path), readFileSync(path)]));
}

/** Where a file of a checkpoint or a upload belongs here, if it is one of the run's. */
export function placeOf(repo: Repo, id: string, path: string): string | undefined {
  if (path.startsWith(RECORD)) return join(runPaths(repo, id).folder, path.slice(RECORD.length));
  return path.startsWith(ARTIFACTS) ? artifactPath(repo, id, path.slice(ARTIFACTS.length)) : undefined;
}

export function writeRunFiles(repo: Repo, id: string, files: Files): void {
  for (const [path, content] of files) {
    const place = placeOf(repo, id, path);
    if (place) writeFile(place, content, { durable: false });
  }
}
