import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFromCheckout, staysInside } from '../../../workspace/checkout-file.ts';
import { listDirectory, readText } from '../../../lib/files.ts';
import type { Repo } from '../../../lib/repo.ts';
import { tryGit } from '../../../workspace/git.ts';
import { FILES, TRACKS_FOLDER, trackPath } from '../rules/layout.ts';

/** The project's files, in the checkout or at a commit. */
export interface Files {
  /** The names in a folder. */
  list(folder: string): string[];
  /** The text of each of these that is a file. */
  read(paths: string[]): Promise<Map<string, string>>;
  /** The newest committed text of a file that `matches` accepts. */
  earlier(path: string, matches: (text: string) => boolean): Promise<string | undefined>;
}

export const trackIds = (files: Files): string[] =>
  files
    .list(TRACKS_FOLDER)
    .filter((id) => files.list(trackPath(id)).some((name) => name === FILES.about || name === FILES.spec));

const MOST_VERSIONS = 200;

const earlierAt =
  (repo: Repo, commit: string): Files['earlier'] =>
  async (path, matches) => {
    const args = [
      'log',
      '--format=%H',
      '--no-show-signature',
      '--full-history',
      `-${MOST_VERSIONS}`,
      commit,
      '--',
      `:(literal)${path}`,
    ];
    for (const version of (await tryGit(repo.root, args)).stdout.toString().split('\n').filter(Boolean)) {
      const text = (await tryGit(repo.root, ['cat-file', 'blob', `${version}:${path}`])).stdout.toString();
      if (matches(text)) return text;
    }
    return undefined;
  };

const present = (texts: (readonly [string, string | undefined])[]) =>
  new Map(texts.filter((pair): pair is [string, string] => pair[1] !== undefined));

const isFolder = (path: string) => existsSync(`${path}/`);

export function checkoutFiles(repo: Repo): Files {
  // A track names hundreds of files, so each folder's links are followed once.
  const inside = new Map<string, boolean>();
  function read(path: string): string | undefined {
    const whole = `${repo.root}/${path}`;
    const folder = dirname(whole);
    if (!inside.has(folder)) inside.set(folder, isFolder(folder) && staysInside(repo, folder));
    const stats = inside.get(folder) ? lstatSync(whole, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isSymbolicLink()) return stats?.isFile() ? readText(whole) : undefined;
    return isFolder(whole) ? undefined : readFromCheckout(repo, path);
  }
  return {
    earlier: earlierAt(repo, 'HEAD'),
    list: (folder) => listDirectory(join(repo.root, folder)),
    read: async (paths) => present(paths.map((path) => [path, read(path)])),
  };
}

export async function filesAt(repo: Repo, commit: string): Promise<Files> {
  const [{ readBlobs, readTree }, { readFileAt }] = await Promise.all([
    import('../../../proof/change/trees.ts'),
    import('../../../workspace/changes.ts'),
  ]);
  const { entries } = await readTree(repo, commit);
  return {
    earlier: earlierAt(repo, commit),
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
