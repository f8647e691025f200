import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { sitePackages } from '../commands/detect-python.ts';
import { isFile, isFolder, isWithin, placeFile } from '../disk.ts';
import type { Installed } from './installed.ts';

const LARGEST_SCRIPT = 1_000_000;

const filesIn = (folder: string, pattern = /./) =>
  (isFolder(folder) ? listDirectory(folder) : [])
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

/** Launchers, editable installs and the package manager's own records hold absolute paths. */
function filesWithPaths(source: string): string[] {
  const inSitePackages = sitePackages(source).flatMap((folder) => [
    ...filesIn(folder, /\.(pth|egg-link)$|^_.*editable.*\.py$/),
    ...filesIn(folder, /\.dist-info$/).map((info) => join(info, 'direct_url.json')),
  ]);
  const launchers = ['.bin', 'bin', '.pnpm/node_modules/.bin'].flatMap((folder) => filesIn(join(source, folder)));
  const records = filesIn(source, /^(pyvenv\.cfg|\.pnpm-workspace-state.*\.json)$/);
  return [...inSitePackages, ...launchers, ...records].filter(
    (path) => isFile(path) && statSync(path).size < LARGEST_SCRIPT,
  );
}

function linksIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isSymbolicLink()) return join(folder, entry.name);
    return entry.isDirectory() && /^(@|\.bin$)/.test(entry.name) ? linksIn(join(folder, entry.name)) : [];
  });
}

/** Yarn's Plug'n'Play reaches its global cache by relative paths, which a virtual folder spells as a number. */
function movedPnp(text: string, from: string, to: string): string {
  return text.replace(
    /(?<="packageLocation": ")(\.\/\.yarn\/__virtual__\/[^/]+\/(\d+)\/)?([^"]*)/g,
    (whole, virtual?: string, depth = '0', rest = '') => {
      const base = virtual ? '.yarn' : '.';
      const real = resolve(from, base, '../'.repeat(Number(depth)), rest);
      if (isWithin(from, real)) return whole;
      const path = `${relative(join(to, base), real)}/`;
      const ups = /^(\.\.\/)*/.exec(path)?.[0] ?? '';
      return virtual ? virtual.replace(/\d+\/$/, `${ups.length / 3}/`) + path.slice(ups.length) : path;
    },
  );
}

/** Rewrites the paths in a copy to point at the checkout at `root`. Otherwise tests would run the user's source. */
export function relocate({ source, path, origin }: Installed, root: string): void {
  const target = join(root, path);
  if (/^\.pnp\./.test(basename(path))) {
    placeFile(root, path, movedPnp(readFileSync(source, 'utf8'), dirname(source), dirname(target)));
  }
  if (!isFolder(source) || !isFolder(target)) return;

  const escaped = [source, origin].map((text) => text.replace(/[^\w/]/g, '\\$&'));
  const oldPaths = new RegExp(`(${escaped.join('|')})(?![\\w.-])`, 'g');
  for (const file of filesWithPaths(source)) {
    const text = readFileSync(file, 'utf8');
    const moved = text.replace(oldPaths, (old) => (old === source ? target : root));
    if (moved !== text && !text.includes('\0')) placeFile(target, relative(source, file), moved, statSync(file).mode);
  }

  for (const link of linksIn(source)) {
    const written = readlinkSync(link);
    const leadsTo = resolve(dirname(link), written);
    const inside = isWithin(source, leadsTo);
    if (!isAbsolute(written) && (inside || isWithin(origin, leadsTo))) continue;
    const inCheckout = isWithin(origin, leadsTo) ? join(root, relative(origin, leadsTo)) : leadsTo;
    const copy = join(target, relative(source, link));
    rmSync(copy, { force: true });
    symlinkSync(inside ? join(target, relative(source, leadsTo)) : inCheckout, copy);
  }
}
