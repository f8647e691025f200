import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../changes.ts';
import { createScratchCommit, updateRefs } from '../commits.ts';
import type { Context } from '../context.ts';
import { git, resolveCommit } from '../git.ts';
import { digest, safeName } from '../names.ts';
import type { LeftOut, Rescued, Snapshot } from '../types.ts';
import { storeEdits } from './edits.ts';
import { type IgnoredFile, ignoredSince, isBuildOutput } from './ignored.ts';
import { changedAfter, knownChanges } from './known-changes.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';
import { submoduleEdits } from './submodules.ts';

// Work that can't go on the branch is saved to a ref. The flow learns of it from these refs, also after a crash.
// Callers hold the slot's lock.

/** How long a file tool's write may take. A later change to the same file counts as a person's. */
const WRITE_TAKES_MS = 5000;

async function record(
  { repo, refs }: Context,
  what: Omit<LeftOut, 'commit'>,
  tree: string,
  parents: string[] = [],
): Promise<void> {
  const ref = `${refs}/left-out/${digest([what, tree])}`;
  if (await resolveCommit(repo.root, ref)) return;
  const message = `Work that is not on the branch\n\n${JSON.stringify(what)}\n`;
  await updateRefs(repo, [[ref, await createScratchCommit(repo, tree, parents, message)]]);
}

export async function listLeftOut({ repo, refs }: Context): Promise<LeftOut[]> {
  const format = '--format=%(objectname) %(contents:body)';
  const listed = await git(repo.root, ['for-each-ref', '--sort=committerdate', format, `${refs}/left-out`]);
  return [...listed.matchAll(/^(\w+) ([^\n]+)/gm)].map(([, commit, what = '']) => ({ ...JSON.parse(what), commit }));
}

/** A tree, or an empty one, with these paths as the checkout has them. */
async function treeWith(slot: Slot, paths: string[], base = '--empty'): Promise<string> {
  const aside = { ...slot, index: slotFile(slot, 'index-aside') };
  for (const file of [aside.index, `${aside.index}.lock`]) rmSync(file, { force: true });
  await slotGit(aside, ['read-tree', base]);
  return storeEdits(aside, paths);
}

/** A submodule's files belong to another repo, so no commit of this one can hold them. */
export async function recordSubmoduleEdits(slot: Slot): Promise<void> {
  const paths = await submoduleEdits(slot);
  if (paths.length > 0) await record(slot.context, { cause: 'submodule', paths }, await treeWith(slot, paths));
}

/** Records what a person wrote that no commit would take. */
export async function recordUncommittable(slot: Slot): Promise<void> {
  const known = knownChanges(slot);
  if (!known) return;
  await recordSubmoduleEdits(slot);
  if (known.leftAt !== undefined) await recordIgnored(slot, await ignoredSince(slot, known.leftAt));
}

/** Ignored files may be secret or huge, so only their names are recorded. */
export async function recordIgnored(slot: Slot, files: IgnoredFile[]): Promise<void> {
  const paths = files.flatMap(({ path }) => (isBuildOutput(path) ? [] : path));
  if (paths.length > 0) await record(slot.context, { cause: 'ignored', paths }, await treeWith(slot, []));
}

/** Saves a person's edits that are about to be overwritten, apart from an agent's. Gives their paths. */
export async function recordHandEdits(
  slot: Slot,
  position: Snapshot,
  tree: string,
  isLost: (path: string) => boolean = () => true,
): Promise<string[]> {
  const known = knownChanges(slot);
  if (!known) return [];
  const { repo } = slot.context;
  const agents = Object.entries(known.writing ?? {}).flatMap(([path, time]) =>
    changedAfter(slot, path, time + WRITE_TAKES_MS) ? [] : path,
  );
  let expected = known.tree ?? position.tree;
  if (agents.length > 0) expected = await treeWith(slot, agents, expected);
  if (expected === tree) return [];
  const paths = splitNul(await git(repo.root, ['diff-tree', '-r', '-z', '--name-only', expected, tree])).filter(isLost);
  if (paths.length === 0) return [];
  const parent =
    expected === position.tree
      ? position.commit
      : await createScratchCommit(repo, expected, [position.commit], 'Unfinished work');
  await record(slot.context, { cause: 'set-aside', paths }, tree, [parent]);
  return paths;
}

/** Moves the ignored files that were written in a checkout out of it, before it is removed. Git can't keep them. */
export async function keepIgnored(slot: Slot): Promise<Rescued[]> {
  const known = knownChanges(slot);
  if (!known) return [];
  const { context } = slot;
  const earlier = (await listLeftOut(context)).flatMap(({ cause, paths }) => (cause === 'ignored' ? paths : []));
  const written = (await ignoredSince(slot, 0)).map(({ path }) => path);
  const paths = written.filter(
    (path) => !isBuildOutput(path) && (earlier.includes(path) || changedAfter(slot, path, known.leftAt ?? 0)),
  );
  const folder = join(context.state, 'kept', `${safeName(context.id)}-${Date.now()}`);
  return paths.map((name) => {
    const ref = join(folder, name);
    mkdirSync(dirname(ref), { recursive: true });
    renameSync(join(slot.path, name), ref);
    return { kind: 'file', name, ref };
  });
}
