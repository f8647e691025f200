import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { splitNul } from '../../workspace/changes.ts';
import { createScratchCommit, snapshotOf } from '../../workspace/commits.ts';
import { git, gitAbout, tryGit } from '../../workspace/git.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Snapshot } from '../../workspace/types.ts';

export interface Entry {
  mode: string;
  id: string;
}

export interface Files {
  entries: Map<string, Entry>;
}

export interface Tree extends Snapshot, Files {}

/** A file's new text, the entry that it has in another tree, or undefined to delete it. */
export type Edits = Map<string, string | Entry | undefined>;

export const LARGEST_FILE = 2 ** 20;
const LARGEST_READ = 32 * 2 ** 20;
const LARGEST_KEPT = 2 ** 15;
const MOST_KEPT = LARGEST_READ / LARGEST_KEPT;

export async function readTree(repo: Repo, revision: string): Promise<Tree> {
  const snapshot = await snapshotOf(repo, revision);
  const lines = splitNul(await gitAbout(repo.root, ['ls-tree', '-r', '-z'], snapshot.tree));
  const entries = lines.map((line): [string, Entry] => {
    const [mode = '', , id = ''] = line.split(/\s/, 3);
    return [line.slice(line.indexOf('\t') + 1), { mode, id }];
  });
  return { ...snapshot, entries: new Map(entries) };
}

/** Several rules ask for the same few files, so the latest small ones are kept. */
const knownTexts = new Map<string, string>();

/** Blobs by id. A binary one is empty; one that is too large, or over the limit for all together, is left out. */
export async function readBlobs(repo: Repo, entries: (Entry | undefined)[]): Promise<Map<string, string>> {
  const ids = [...new Set(entries.flatMap((entry) => (entry?.mode.startsWith('100') ? entry.id : [])))];
  // All that is kept fits the limit, so the answer is the same as git's.
  if (ids.every((id) => knownTexts.has(id))) return new Map(ids.map((id) => [id, knownTexts.get(id) ?? '']));
  const texts = new Map<string, string>();
  const sizes = await git(repo.root, ['cat-file', '--batch-check=%(objectsize)'], { input: ids.join('\n') });
  let total = 0;
  const wanted = sizes
    .split('\n')
    .map((size, index) => ({ id: ids[index] ?? '', size: Number(size) }))
    .toSorted((a, b) => a.size - b.size)
    .filter(({ size }) => size <= LARGEST_FILE && (total += size) <= LARGEST_READ);
  const input = wanted.map(({ id }) => `${id}\n`).join('');
  const { stdout } = await tryGit(repo.root, ['cat-file', '--batch=%(objectname)'], { input });
  let position = 0;
  for (const { id, size } of wanted) {
    position += id.length + 1;
    const bytes = stdout.subarray(position, position + size);
    position += size + 1;
    const text = bytes.subarray(0, 8000).includes(0) ? '' : new TextDecoder().decode(bytes);
    texts.set(id, text);
    if (size <= LARGEST_KEPT) knownTexts.set(id, text);
  }
  for (const old of [...knownTexts.keys()].slice(0, -MOST_KEPT)) knownTexts.delete(old);
  return texts;
}

export async function readFiles(repo: Repo, { entries }: Files, paths: string[]): Promise<Map<string, string>> {
  const blobs = await readBlobs(
    repo,
    paths.map((path) => entries.get(path)),
  );
  return new Map(paths.map((path) => [path, blobs.get(entries.get(path)?.id ?? '') ?? '']));
}

/** The files of a tree that hold any of these strings. */
export async function filesHolding(repo: Repo, tree: Tree, needles: string[]): Promise<string[]> {
  const input = needles.filter((needle) => needle && !needle.includes('\n')).join('\n');
  if (!input) return [];
  const { stdout } = await tryGit(repo.root, ['grep', '-zlIF', '--no-color', '-f', '-', tree.tree], { input });
  return splitNul(stdout.toString()).map((match) => match.slice(tree.tree.length + 1));
}

/** Runs git commands with a temporary index, so that the user's stays as it is. */
export async function withScratchIndex<T>(use: (env: { GIT_INDEX_FILE: string }) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'kairos-index-'));
  try {
    return await use({ GIT_INDEX_FILE: join(folder, 'index') });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The files of `from` with these edits. New texts are stored in the repo. */
export async function withEdits(repo: Repo, from: Tree, edits: Edits): Promise<Files> {
  const entries = new Map(from.entries);
  for (const [path, edit] of edits) {
    const store = async (text: string) => ({
      mode: entries.get(path)?.mode ?? '100644',
      id: await git(repo.root, ['hash-object', '-w', '--stdin'], { input: text }),
    });
    const entry = typeof edit === 'string' ? await store(edit) : edit;
    if (entry) entries.set(path, entry);
    else entries.delete(path);
  }
  return { entries };
}

/** A commit that no branch holds: `from` with these edits. */
export async function variantOf(repo: Repo, from: Tree, edits: Edits): Promise<Tree> {
  if (edits.size === 0) return from;
  const { entries } = await withEdits(repo, from, edits);
  const absent = { mode: '0', id: '0'.repeat(from.tree.length) };
  let input = '';
  for (const path of edits.keys()) {
    const { mode, id } = entries.get(path) ?? absent;
    input += `${mode} ${id}\t${path}\0`;
  }
  const tree = await withScratchIndex(async (env) => {
    await git(repo.root, ['read-tree', from.tree], { env });
    await git(repo.root, ['update-index', '--replace', '-z', '--index-info'], { env, input });
    return git(repo.root, ['write-tree'], { env });
  });
  return { tree, entries, commit: await createScratchCommit(repo, tree, [from.commit], 'A variant for the proof') };
}
