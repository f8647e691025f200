import { listDirectory } from '../../files.ts';
import { artifactDirectory } from '../../paths.ts';
import type { Repo } from '../../workspace/repo.ts';

/** What can be shown of a run's folder: its phases in order, its own files, the ledger, then earlier versions. */
export function artifactNames(repo: Repo, folder: string): string[] {
  const ledger = listDirectory(artifactDirectory(repo, `${folder}/ledger`)).map((name) => `ledger/${name}`);
  const isEarlier = (name: string) => Number(/-iter\d+\./.test(name));
  return [...listDirectory(artifactDirectory(repo, folder)), ...ledger]
    .filter((name) => /\.(md|json)$/.test(name))
    .sort((a, b) => isEarlier(a) - isEarlier(b));
}
