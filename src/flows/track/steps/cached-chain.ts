import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { version } from '../../../../package.json';
import { readText } from '../../../lib/files.ts';
import { recordDirectory } from '../../../lib/paths.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Chain } from '../rules/chain.ts';
import { trackPath } from '../rules/layout.ts';
import type { Files } from './files.ts';

const sha256 = (text: string) => hash('sha256', text);

/**
 * Gives a track's chain from the last time, if every file that it was computed from still has the same text.
 * The cache is in the git folder, so a clone can't bring one.
 */
export async function cachedChain<T extends Chain>(
  repo: Repo,
  files: Files,
  id: string,
  compute: (files: Files) => Promise<T>,
): Promise<T> {
  const path = join(recordDirectory(repo), 'tracks', `${sha256(id)}.json`);
  const keyOf = (texts: Map<string, string>) =>
    sha256(JSON.stringify([version, files.list(trackPath(id)), [...texts.keys()], [...texts.values()].map(sha256)]));
  try {
    const saved = JSON.parse(readText(path) ?? '') as { paths: string[]; key: string; chain: T };
    if (saved.key === keyOf(await files.read(saved.paths))) return saved.chain;
  } catch {
    // A missing or damaged cache is computed again.
  }
  const seen = new Map<string, string | undefined>();
  async function read(paths: string[]) {
    const texts = await files.read(paths);
    for (const each of paths) seen.set(each, texts.get(each));
    return texts;
  }
  let restsOnHistory = false;
  function earlier(...args: Parameters<Files['earlier']>) {
    restsOnHistory = true;
    return files.earlier(...args);
  }
  const chain = await compute({ ...files, read, earlier });
  if (restsOnHistory) return chain;
  const key = keyOf(new Map([...seen].filter((pair): pair is [string, string] => pair[1] !== undefined)));
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ paths: [...seen.keys()], key, chain }));
  } catch {
    // The git folder may be read-only, as in a sandbox.
  }
  return chain;
}
