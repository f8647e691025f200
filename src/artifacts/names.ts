import { join } from 'node:path';
import { writtenArtifacts } from '../engine/artifact-files.ts';
import { listDirectory } from '../lib/files.ts';
import { artifactDirectory } from '../workspace/run-checkout.ts';
import type { Repo } from '../lib/repo.ts';

/**
 * What can be shown of a run's folder, deleted files included: its phases in order, its own files, the ledger, then
 * earlier versions.
 */
export function artifactNames(repo: Repo, folder: string): string[] {
  const directory = artifactDirectory(repo, folder);
  const ledger = listDirectory(join(directory, 'ledger')).map((name) => `ledger/${name}`);
  const rank = (name: string) => Number(name.includes('/')) + 2 * Number(/-iter\d+\./.test(name));
  return [...new Set([...listDirectory(directory), ...ledger, ...writtenArtifacts(repo, folder)])]
    .filter((name) => /\.(md|json)$/.test(name))
    .sort()
    .sort((a, b) => rank(a) - rank(b));
}
