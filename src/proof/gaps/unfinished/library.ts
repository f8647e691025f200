import { basename, dirname, join } from 'node:path';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import type { Change } from '../../change/change.ts';
import { manifestOf } from '../../change/config.ts';
import { filesHolding, readFiles, type Tree } from '../../change/trees.ts';
import { languageOf } from '../../syntax/languages.ts';

// A library's code is there for others to call, so it is not half-built when nothing in its own repo does.

export const ENTRY = /(^|\/)(index|main|mod|__init__|lib)\.\w+$/;
const DISPATCHER = /^(src\/)?([^/]+\/)?(routes|router|urls|server|app|cli)\.(py|[cm]?[jt]s)$/;

export const stemOf = (path: string) => basename(path).replace(/\.\w+$/, '');
const isShipped = (path: string) => !isTestPath(path) && !/(^|\/)(examples?|docs?)\//.test(path);
const textOf = async (repo: Repo, tree: Tree, path: string) => (await readFiles(repo, tree, [path])).get(path) ?? '';

/** Whether the project has a file of routes or commands, as a program does. */
export const hasDispatcher = ({ base }: Change): boolean =>
  [...base.entries.keys()].some((path) => DISPATCHER.test(path) && !isTestPath(path));

async function nearestManifest(repo: Repo, head: Tree, path: string) {
  let folder = dirname(path);
  while (folder !== '.' && !head.entries.has(join(folder, 'package.json'))) folder = dirname(folder);
  return manifestOf(await textOf(repo, head, join(folder, 'package.json')));
}

/** Whether a file is part of a library, and not of a program. Undefined where nothing tells. */
export async function isLibrary(repo: Repo, { head }: Change, path: string): Promise<boolean | undefined> {
  const has = (pattern: RegExp) => [...head.entries.keys()].some((other) => pattern.test(other) && isShipped(other));
  const language = languageOf(path);
  if (language === 'go')
    return !/(^|\/)internal\//.test(path) && !/^package main\b/m.test(await textOf(repo, head, path));
  if (language === 'rust') return has(/(^|\/)lib\.rs$/);
  if (language === 'java') return !(await filesHolding(repo, head, ['static void main('])).some(isShipped);
  if (language === 'python') {
    if (has(/^([^/]+\/)?(manage|wsgi|asgi)\.py$|^(app|main|server)\.py$/)) return false;
    const isPackaged = /^\[(project|tool\.poetry)\]/m.test(await textOf(repo, head, 'pyproject.toml'));
    return isPackaged || has(/(^|\/)setup\.(py|cfg)$/) || undefined;
  }
  const { main, module, exports, bin, scripts } = await nearestManifest(repo, head, path);
  if (main ?? module ?? exports) return true;
  return (bin ?? scripts?.start) ? false : undefined;
}

/** Whether code outside the repo may call all of a file's public functions. Undefined where nothing tells. */
export async function isOffered(repo: Repo, change: Change, path: string): Promise<boolean | undefined> {
  const { head } = change;
  const library = await isLibrary(repo, change, path);
  if (!library || languageOf(path) !== 'js') return library;
  const { main, module, exports } = await nearestManifest(repo, head, path);
  const stem = stemOf(path);
  const entries = JSON.stringify([main, module, exports]);
  if (ENTRY.test(path) || ['*', `/${stem}`, `"${stem}`].some((part) => entries.includes(part))) return true;
  const importers = await readFiles(repo, head, (await filesHolding(repo, head, [`/${stem}`])).filter(isShipped));
  const handsOn = (line: string) =>
    /^export \*|^module\.exports|\.\.\.require|^import \*/.test(line) && line.includes(`/${stem}`);
  return [...importers.values()].some((source) => source.split('\n').some(handsOn));
}
