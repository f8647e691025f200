import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readFromCheckout } from '../artifacts/checkout.ts';
import { listDirectory } from '../files.ts';
import type { Repo } from '../workspace/repo.ts';

/** The project's files, in the checkout or at a commit. */
export interface Files {
  /** The names in a folder. */
  list(folder: string): string[];
  /** The text of each of these that is a file. */
  read(paths: string[]): Promise<Map<string, string>>;
}

const present = (texts: (readonly [string, string | undefined])[]) =>
  new Map(texts.filter((pair): pair is [string, string] => pair[1] !== undefined));

export function checkoutFiles(repo: Repo): Files {
  const isFile = (path: string) => existsSync(join(repo.root, path)) && statSync(join(repo.root, path)).isFile();
  return {
    list: (folder) => listDirectory(join(repo.root, folder)),
    read: async (paths) => present(paths.filter(isFile).map((path) => [path, readFromCheckout(repo, path)])),
  };
}

export async function filesAt(repo: Repo, commit: string): Promise<Files> {
  const [{ readBlobs, readTree }, { readFileAt }] = await Promise.all([
    import('../proof/change/trees.ts'),
    import('../workspace/changes.ts'),
  ]);
  const { entries } = await readTree(repo, commit);
  return {
    list(folder) {
      const prefix = folder.replace(/\/?$/, '/');
      const inside = [...entries.keys()].filter((path) => path.startsWith(prefix));
      return [...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/s, '')))];
    },
    async read(paths) {
      const files = paths.filter((path) => entries.get(path)?.mode.startsWith('100'));
      const blobs = await readBlobs(
        repo,
        files.map((path) => entries.get(path)),
      );
      const texts: [string, string | undefined][] = [];
      // The large ones are not among the blobs.
      for (const path of files)
        texts.push([path, blobs.get(entries.get(path)?.id ?? '') ?? (await readFileAt(repo, commit, path))]);
      return present(texts);
    },
  };
}
