import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import { pathWithin } from '../../hosts/confinement.ts';
import type { Editor, Entry, Files, Place } from '../formats/types.ts';
import { markOf, unixLines } from '../mark.ts';

export interface Change {
  path: string;
  before?: string;
  /** Undefined if the file is to be removed. */
  after?: string;
  /**
   * `add` loses nothing, and `remove` only what is ours. `update` replaces something of ours, `foreign` a file that
   * isn't, and `edited` one of ours that somebody changed.
   */
  kind: 'add' | 'remove' | 'update' | 'foreign' | 'edited';
}

const GENERATED = /^(agents\/.*\.(md|toml)|commands\/.*\.md|skills\/[^/]+\/(SKILL\.md|agents\/openai\.yaml))$/;

/** The files under a folder that carry our mark. */
function ourFiles(folder: string): string[] {
  return ['agents', 'commands', 'skills']
    .filter((name) => existsSync(join(folder, name)))
    .flatMap((name) => readdirSync(join(folder, name), { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? relative(folder, join(entry.parentPath, entry.name)) : []))
    .filter((path) => GENERATED.test(path) && markOf(readText(join(folder, path)) ?? ''));
}

export function fileChange(path: string, after: string | undefined): Change[] {
  const before = readText(path);
  if (before === undefined) return [{ path, after, kind: 'add' }];
  if (unixLines(before).trimEnd() === after?.trimEnd()) return [];
  const mark = markOf(before);
  const kind = !mark ? 'foreign' : mark.edited ? 'edited' : after === undefined ? 'remove' : 'update';
  return [{ path, before, after, kind }];
}

/** The changes that write these files and remove Kairos's other files from the folder. */
export function fileChanges(folder: string, files: Files): Change[] {
  const paths = new Set([...Object.keys(files), ...ourFiles(folder)]);
  return [...paths].flatMap((path) => fileChange(join(folder, path), files[path]));
}

/** The file will be written back, so invalid UTF-8 is refused and a byte-order mark is kept. */
function readWhole(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const content = readFileSync(path);
  if (!isUtf8(content)) throw new UsageError(`${path} is not UTF-8 text.`, 'Save it as UTF-8, then try again.');
  return content.toString();
}

export function entryChanges(entries: Entry[], action: 'add' | 'remove'): Change[] {
  return [...new Set(entries.map(({ path }) => path))].flatMap((path): Change[] => {
    const before = readWhole(path);
    const [, mark = '', text = ''] = /^(\ufeff?)([^]*)/.exec(before ?? '') ?? [];
    const inFile = entries.filter((entry) => entry.path === path);
    const merged = inFile.reduce((changed, entry) => entry[action](changed), text);
    if (merged === text) return [];
    const after = mark + merged;
    if (action === 'remove') return [{ path, before, after: after.trim() ? after : undefined, kind: action }];
    return [{ path, before, after, kind: inFile.some((entry) => entry.replaces(text)) ? 'update' : 'add' }];
  });
}

/** A repo is untrusted, so a symbolic link in it must not redirect a write outside it. */
export function requireInside(place: Place, changes: Change[]): Change[] {
  const outside = place && changes.find(({ path }) => pathWithin(place.root, path) === undefined);
  if (!outside) return changes;
  throw new UsageError(
    `${relative(place.root, outside.path)} leads out of the repo through a link.`,
    'Remove the link, or install for all your projects with --user.',
  );
}

export const isInstalled = (editor: Editor, place: Place): boolean => ourFiles(editor.folder(place)).length > 0;
