import type { Repo } from '../../workspace/repo.ts';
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

/** The lines of `text` that `other` lacks, by number. Moving or indenting a line does not make it new. */
export function linesNotIn(text = '', other = ''): Map<number, string> {
  const left = new Map<string, number>();
  for (const line of other.split('\n')) left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  const lines = new Map<number, string>();
  for (const [index, line] of text.split('\n').entries()) {
    const count = left.get(line.trim()) ?? 0;
    if (count > 0) left.set(line.trim(), count - 1);
    else if (line.trim()) lines.set(index + 1, line.trim());
  }
  return lines;
}

export const addedLines = ({ before, after }: ChangedFile) => linesNotIn(after, before);
export const removedLines = ({ before, after }: ChangedFile) => linesNotIn(before, after);

export function lineOf(text: string | undefined, part: string): number {
  const position = text?.indexOf(part) ?? -1;
  return position < 0 ? 1 : (text ?? '').slice(0, position).split('\n').length;
}
