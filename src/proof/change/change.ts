import type { Repo } from '../../lib/repo.ts';
import { groupBy } from '../../lib/group-by.ts';
import { languageOf } from '../syntax/languages.ts';
import { readBlobs, readTree, type Tree } from './trees.ts';

/** A rename is a deletion and an addition: the audits compare across all files, so that any move is seen as one. */
export interface ChangedFile {
  path: string;
  /** Undefined where the file is absent on that side, and empty where it is binary or too large. */
  before?: string;
  after?: string;
  tooLarge: boolean;
}

export interface Change {
  base: Tree;
  head: Tree;
  files: ChangedFile[];
}

export async function readChange(repo: Repo, from: string, to: string): Promise<Change> {
  const [base, head] = await Promise.all([readTree(repo, from), readTree(repo, to)]);
  const changed = [...new Set([...head.entries.keys(), ...base.entries.keys()])]
    .map((path) => ({ path, old: base.entries.get(path), now: head.entries.get(path) }))
    .filter(({ old, now }) => old?.id !== now?.id || old?.mode !== now?.mode);
  const entries = changed.flatMap(({ old, now }) => [old, now]);
  const blobs = await readBlobs(repo, entries);
  const files = changed.map(({ path, old, now }) => ({
    path,
    before: old && (blobs.get(old.id) ?? ''),
    after: now && (blobs.get(now.id) ?? ''),
    tooLarge: Boolean(now?.mode.startsWith('100') && !blobs.has(now.id)),
  }));
  return { base, head, files };
}

/**
 * The lines of `text` that `other` lacks, by number. Moving or indenting a line does not make it new. Of several
 * equal lines, those that kept their neighbours are the old ones.
 */
export function linesNotIn(text = '', other = ''): Map<number, string> {
  const [own = [], theirs = []] = [text, other].map((whole) => whole.split('\n').map((line) => line.trim()));
  const unmatched = new Set(own.keys());
  const unused = new Set(theirs.keys());
  // Equal lines are paired outwards from both ends and from each line that both texts have once (Heckel's method).
  const [here, there] = [own, theirs].map((lines) => groupBy(lines.keys(), (index) => lines[index]));
  const anchors = [...(here ?? [])].flatMap(([line, [index = 0, again]]) => {
    const [match, another] = there?.get(line) ?? [];
    return again === undefined && another === undefined && match !== undefined ? [[index, match] as const] : [];
  });
  for (const [index, match] of anchors) void (unmatched.delete(index), unused.delete(match));
  for (const step of [1, -1])
    for (const [index, match] of [[-1, -1] as const, ...anchors, [own.length, theirs.length] as const])
      for (let far = step; own[index + far] === theirs[match + far]; far += step) {
        if (!unmatched.has(index + far) || !unused.delete(match + far)) break;
        unmatched.delete(index + far);
      }
  for (const [back, ahead] of [
    [1, 1],
    [0, 1],
    [1, 0],
    [0, 0],
  ] as const) {
    const keyAt = (lines: string[], index: number) =>
      `${lines[index - back]}\n${lines[index]}\n${lines[index + ahead]}`;
    const places = groupBy(unused, (index) => keyAt(theirs, index));
    for (const index of places.size > 0 ? unmatched : []) {
      const match = places.get(keyAt(own, index))?.pop();
      if (match !== undefined && unused.delete(match)) unmatched.delete(index);
    }
  }
  return new Map([...unmatched].flatMap((index) => (own[index] ? [[index + 1, own[index]] as const] : [])));
}

const knownAdditions = new WeakMap<ChangedFile, Map<number, string>>();

export function addedLines(file: ChangedFile): Map<number, string> {
  const lines = knownAdditions.get(file) ?? linesNotIn(file.after, file.before);
  knownAdditions.set(file, lines);
  return lines;
}

export const removedLines = ({ before, after }: ChangedFile) => linesNotIn(before, after);

export function lineOf(text: string | undefined, part: string): number {
  const position = text?.indexOf(part) ?? -1;
  return position < 0 ? 1 : (text ?? '').slice(0, position).split('\n').length;
}

const NOT_WRITTEN_HERE = /(^|\/)(vendor|third[-_]party|node_modules|dist|fixtures?|__fixtures__|testdata)\/|\.min\.js$/;
const GENERATED = /Code generated .* DO NOT EDIT|@generated/;

/** Whether a file is source that people wrote for this project, in a language that can be parsed. */
export const isWritten = ({ path, after = '' }: ChangedFile) =>
  languageOf(path) &&
  !NOT_WRITTEN_HERE.test(path) &&
  !GENERATED.test(after.slice(0, 500)) &&
  after.length < 400 * after.split('\n').length + 2000;
