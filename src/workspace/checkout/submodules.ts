import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { KairosError } from '../../lib/errors.ts';
import { splitNul } from '../changes.ts';
import { isFile, isFolder, staysWithin } from '../disk.ts';
import { git, resolveCommit } from '../git.ts';
import { digest } from '../names.ts';
import { editedPaths } from './edits.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';

async function submodulesOf(slot: Slot): Promise<{ path: string; commit: string }[]> {
  if (!isFile(join(slot.path, '.gitmodules'))) return [];
  return splitNul(await slotGit(slot, ['ls-files', '--stage', '-z'])).flatMap((entry) => {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    return commit && path && staysWithin(slot.path, join(path, '.git')) ? { path, commit } : [];
  });
}

export const submodulePaths = async (slot: Slot): Promise<string[]> =>
  (await submodulesOf(slot)).map(({ path }) => path);

/** A submodule's folder as a checkout of the user's copy of it. Undefined where they have not fetched it. */
async function checkoutOf(slot: Slot, path: string): Promise<Slot | undefined> {
  const root = join(slot.context.repo.root, path);
  if (!existsSync(join(root, '.git'))) return undefined;
  const repo = { root, gitDirectory: await git(root, ['rev-parse', '--absolute-git-dir']) };
  const index = slotFile(slot, `index-${digest(relative(slot.folder, join(slot.path, path)))}`);
  return { folder: slot.folder, context: { ...slot.context, repo }, path: join(slot.path, path), index };
}

/** Writes each submodule's files from the user's copy of it, offline. One that they have not fetched stays empty. */
export async function fillSubmodules(slot: Slot): Promise<void> {
  for (const { path, commit } of await submodulesOf(slot)) {
    const submodule = await checkoutOf(slot, path);
    if (!submodule) continue;
    if (!(await resolveCommit(submodule.context.repo.root, commit))) {
      throw new KairosError(
        `The submodule ${path} lacks its commit ${commit}.`,
        'Run: git submodule update --init --recursive',
      );
    }
    mkdirSync(submodule.path, { recursive: true });
    rmSync(`${submodule.index}.lock`, { force: true });
    await slotGit(submodule, ['read-tree', '--reset', '-u', commit]);
    await slotGit(submodule, ['clean', '-ffdxq']);
    await fillSubmodules(submodule);
  }
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? [] : relative(folder, join(entry.parentPath, entry.name))))
    .filter((path) => !path.split('/').includes('.git'));
}

async function editsIn(slot: Slot, path: string, commit: string): Promise<string[]> {
  const submodule = await checkoutOf(slot, path);
  if (!submodule) return filesIn(join(slot.path, path));
  if (!existsSync(submodule.index)) {
    // It was not filled, or by a version that kept its index under another name.
    if (filesIn(submodule.path).length === 0) return [];
    await slotGit(submodule, ['read-tree', commit]);
  }
  return [...(await editedPaths(submodule)), ...(await submoduleEdits(submodule))];
}

/** The files that were changed, added or deleted inside submodules, at any depth. */
export async function submoduleEdits(slot: Slot): Promise<string[]> {
  const edits: string[] = [];
  for (const { path, commit } of await submodulesOf(slot)) {
    if (isFolder(join(slot.path, path)))
      edits.push(...(await editsIn(slot, path, commit)).map((file) => `${path}/${file}`));
  }
  return edits;
}
