import { listDirectory } from '../lib/files.ts';
import { artifactDirectory } from '../workspace/run-checkout.ts';
import { splitFrontmatter } from '../lib/markdown.ts';
import type { Repo } from '../lib/repo.ts';
import { readWorkFile, workFolders } from './background.ts';

/** A folder under `.kairos/` with no journal here: KAIROS wrote it, or a colleague committed it. It is only read. */
export interface ForeignFolder {
  id: string;
  artifacts: { name: string; status?: string }[];
  status?: string;
}

export function foreignFolderNames(repo: Repo, runIds: string[]): string[] {
  const ours = new Set(runIds);
  return workFolders(repo).filter((name) => !ours.has(name));
}

export function readForeignFolder(repo: Repo, id: string): ForeignFolder {
  const field = (name: string, key: string) =>
    new RegExp(`^${key}:\\s*["']?([\\w-]+)`, 'm').exec(splitFrontmatter(readWorkFile(repo, id, name) ?? '').head)?.[1];
  const names = listDirectory(artifactDirectory(repo, id)).filter((name) => /\.(md|json)$/.test(name));
  return {
    id,
    artifacts: names.map((name) => ({ name, status: field(name, 'status') })),
    status: field('ledger/run.md', 'run_status') ?? field('run.md', 'run_status'),
  };
}
