import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { type Slot, slotFile } from '../checkout/slot.ts';
import { findProgram, programFolders } from '../commands/environment.ts';
import { type Place, runCommand } from '../commands/run.ts';
import { isAncestor } from '../commits.ts';
import type { Context } from '../context.ts';
import { copyPath, isFile, isFolder, modifiedAt, removePaths, textOf } from '../disk.ts';
import { git, resolveCommit } from '../git.ts';
import { withLock } from '../lock.ts';
import { digest } from '../names.ts';
import type { Installed } from './installed.ts';
import { mirroredPaths } from './mirror.ts';

// A test could write to a compiler's cache and so change a later build. Clean checkouts therefore start from a cache
// that no agent's code has run beside, and what they add to it is thrown away.

const KEPT_FOR_MS = 7 * 24 * 3600_000;
/** Builds and vets every test, and runs none. */
const GO_BUILD = 'go test -exec=true ./...; go vet ./...';

export const cleanCache = (slot: Slot): string => slotFile(slot, 'cache');

/** Empties the cache that the checkout's last user left, except for the copy that `mirror` verifies. */
export function clearCache(slot: Slot): Promise<void> {
  const paths = listDirectory(cleanCache(slot)).map((name) => join(cleanCache(slot), name));
  return removePaths(paths.filter((path) => !mirroredPaths(slot).includes(relative(slot.path, path))));
}

const copyOf = (slot: Slot, source: string, live: string): Installed[] =>
  existsSync(source) ? [{ source, path: relative(slot.path, live), origin: slot.path }] : [];

const entriesOf = (folder: string) => listDirectory(folder).map((name) => join(folder, name));

/** Go's cache is keyed by content, so one build for each toolchain and set of modules serves every commit. */
export async function goBuilds(place: Place): Promise<Installed[]> {
  const { slot } = place;
  const go = isFile(join(slot.path, 'go.mod')) && findProgram('go');
  if (!go) return [];
  const folder = join(slot.context.state, 'go-builds');
  const kept = join(folder, digest([go, modifiedAt(go), textOf(join(slot.path, 'go.mod'))]));
  async function build(): Promise<void> {
    if (existsSync(kept)) return;
    await removePaths(entriesOf(folder).filter((path) => Date.now() - (modifiedAt(path) ?? 0) > KEPT_FOR_MS));
    const cache = `${folder}-new`;
    await removePaths([cache]);
    const [newest] = entriesOf(folder).sort((a, b) => (modifiedAt(b) ?? 0) - (modifiedAt(a) ?? 0));
    if (newest) await copyPath(newest, join(cache, 'gocache'));
    // The user's PATH comes first, since an agent may have written the checkout's programs.
    await runCommand({ ...place, cache }, GO_BUILD, { pathPrefix: programFolders() });
    mkdirSync(folder, { recursive: true });
    if (isFolder(join(cache, 'gocache'))) renameSync(join(cache, 'gocache'), kept);
  }
  if (!existsSync(kept)) await withLock(`${folder}.lock`, build, slot.context.shell.signal);
  return copyOf(slot, kept, join(cleanCache(slot), 'gocache'));
}

/** Cargo compares file times and records paths, so its builds hold only for the checkout that made them. */
const cargoBuilds = (slot: Slot) => slotFile(slot, `builds/${digest(slot.path)}`);
const usesCargo = (slot: Slot) => isFile(join(slot.path, 'Cargo.toml'));

export function keptBuilds(slot: Slot): Installed[] {
  const [kept] = usesCargo(slot) ? entriesOf(cargoBuilds(slot)) : [];
  return kept ? copyOf(slot, kept, join(slot.path, 'target')) : [];
}

/** Whether a commit is in the user's own history, and not the work that is being judged. */
async function isUsersOwn({ repo, refs, branch }: Context, commit: string): Promise<boolean> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head || !(await isAncestor(repo, commit, head))) return false;
  if (branch === undefined) return commit !== head;
  return (await git(repo.root, ['for-each-ref', `--merged=${commit}`, `${refs}/worktrees`])) === '';
}

export async function keepBuilds(slot: Slot, commit: string): Promise<void> {
  const [live, folder] = [join(slot.path, 'target'), cargoBuilds(slot)];
  if (!usesCargo(slot) || !isFolder(live) || existsSync(join(folder, commit))) return;
  if (!(await isUsersOwn(slot.context, commit))) return;
  await removePaths([folder]);
  mkdirSync(folder, { recursive: true });
  renameSync(live, join(folder, commit));
}
