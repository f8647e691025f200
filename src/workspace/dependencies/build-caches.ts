import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listDirectory } from '../../files.ts';
import { type Slot, slotFile } from '../checkout/slot.ts';
import { isAncestor } from '../commits.ts';
import type { Context } from '../context.ts';
import { isFile, isFolder, modifiedAt, removePaths } from '../disk.ts';
import { git, resolveCommit } from '../git.ts';
import { digest } from '../names.ts';
import type { Installed } from './installed.ts';
import { mirroredPaths } from './mirror.ts';

// A test can write a compiler's cache, and so decide a later build. Clean checkouts therefore start from the cache
// that the user's own code left, and what any other commit adds to it is thrown away.

/** Another checkout may still be copying a cache that has been replaced. */
const GRACE_MS = 3600_000;

export const cleanCache = (slot: Slot): string => slotFile(slot, 'cache');

/** Empties the cache of an earlier loan, but for the copy that `mirror` checks. */
export function clearCache(slot: Slot): Promise<void> {
  const paths = listDirectory(cleanCache(slot)).map((name) => join(cleanCache(slot), name));
  return removePaths(paths.filter((path) => !mirroredPaths(slot).includes(relative(slot.path, path))));
}

function cachesOf(slot: Slot): { live: string; kept: string }[] {
  const has = (file: string) => isFile(join(slot.path, file));
  return [
    ...(has('go.mod')
      ? [{ live: join(cleanCache(slot), 'gocache'), kept: join(slot.context.state, 'go-builds') }]
      : []),
    // Cargo compares file times and records paths, so its cache holds only for the checkout that made it.
    ...(has('Cargo.toml')
      ? [{ live: join(slot.path, 'target'), kept: slotFile(slot, `builds/${digest(slot.path)}`) }]
      : []),
  ];
}

function newestFirst(kept: string): string[] {
  return listDirectory(kept)
    .map((name) => join(kept, name))
    .sort((a, b) => (modifiedAt(b) ?? 0) - (modifiedAt(a) ?? 0));
}

export function keptBuilds(slot: Slot): Installed[] {
  return cachesOf(slot).flatMap(({ live, kept }) =>
    newestFirst(kept)
      .slice(0, 1)
      .map((source) => ({ source, path: relative(slot.path, live), origin: slot.path })),
  );
}

/** Whether a commit is in the user's own history, and not the work that is being judged. */
async function isUsersOwn({ repo, refs, branch }: Context, commit: string): Promise<boolean> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head || !(await isAncestor(repo, commit, head))) return false;
  if (branch === undefined) return commit !== head;
  return (await git(repo.root, ['for-each-ref', `--merged=${commit}`, `${refs}/worktrees`])) === '';
}

export async function keepBuilds(slot: Slot, commit: string): Promise<void> {
  const fresh = cachesOf(slot).filter(({ live, kept }) => isFolder(live) && !existsSync(join(kept, commit)));
  if (fresh.length === 0 || !(await isUsersOwn(slot.context, commit))) return;
  for (const { live, kept } of fresh) {
    const older = newestFirst(kept);
    const shared = !kept.startsWith(slot.folder);
    mkdirSync(kept, { recursive: true });
    if (!existsSync(join(kept, commit))) renameSync(live, join(kept, commit));
    await removePaths(
      shared ? older.slice(1).filter((path) => Date.now() - (modifiedAt(path) ?? 0) > GRACE_MS) : older,
    );
  }
}
