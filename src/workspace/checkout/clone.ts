import { appendFileSync, copyFileSync, existsSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../lib/files.ts';
import { isFolder, modifiedAt, placeFile, removePaths, textOf } from '../disk.ts';
import { git } from '../git.ts';
import { digest } from '../names.ts';
import { TOOL_OUTPUT } from './edits.ts';
import { readNote, type Slot, slotFile, writeNote } from './slot.ts';

// Each checkout has its own `.git`, for tests and people to use. It reads the user's objects through alternates.

export const hasClone = (slot: Slot): boolean =>
  isFolder(join(slot.path, '.git')) && existsSync(join(slot.path, '.git/objects'));

/** Tells the clone where the user's objects are, which changes when the repo is moved. */
export function linkClone(slot: Slot): void {
  const objects = `${join(slot.context.repo.gitDirectory, 'objects')}\n`;
  const file = '.git/objects/info/alternates';
  if (hasClone(slot) && readText(join(slot.path, file)) !== objects) placeFile(slot.path, file, objects);
}

/** Writes a clone's refs and settings itself, since `git clone` copies a shallow repo's objects and fails on a partial one. */
async function makeClone({ context, folder }: Slot, clone: string): Promise<void> {
  const { root, gitDirectory } = context.repo;
  const format = (await context.gitConfig()).get('extensions.objectformat') ?? 'sha1';
  const [refs] = await Promise.all([
    git(root, ['for-each-ref', '--format=%(HEAD)%(objectname) %(refname)', 'refs/heads', 'refs/tags']),
    git(folder, ['init', '--quiet', '--template=', `--object-format=${format}`, clone], {
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  const packed = (refs.match(/.+/g) ?? []).flatMap((line) => [
    line.slice(1).replace(' refs/heads/', ' refs/remotes/origin/'),
    ...(line.startsWith('*') ? [line.slice(1)] : []),
  ]);
  const remote = `[remote "origin"]\nurl = ${JSON.stringify(gitDirectory)}\npushurl = /dev/null\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  const shallow = readText(join(gitDirectory, 'shallow'));
  appendFileSync(join(clone, '.git/config'), remote);
  placeFile(clone, '.git/packed-refs', packed.map((line) => `${line}\n`).join(''));
  placeFile(clone, '.git/info/exclude', [...TOOL_OUTPUT, ...context.settings.get('env-files'), ''].join('\n'));
  if (shallow) placeFile(clone, '.git/shallow', shallow);
}

/**
 * Clones where there is no clone, or where tags have changed: builds take their version from `git describe`. A run's
 * clone is never replaced, since a person may have branches and stashes in it.
 */
export async function refreshClone(slot: Slot): Promise<void> {
  const { gitDirectory } = slot.context.repo;
  const tags = digest(['packed-refs', 'refs/tags', 'shallow'].map((path) => modifiedAt(join(gitDirectory, path))));
  if (hasClone(slot) && (slot.ofRun || readNote(slot, 'tags') === tags)) return linkClone(slot);

  const clone = slotFile(slot, 'clone');
  await removePaths([clone, join(slot.path, '.git')]);
  await makeClone(slot, clone);
  renameSync(join(clone, '.git'), join(slot.path, '.git'));
  rmdirSync(clone);
  linkClone(slot);
  writeNote(slot, 'tags', tags);
}

/** Call before a command that may write the clone. The next checkout, also after a crash, then makes a new one. */
export const markCloneStale = (slot: Slot): void => writeNote(slot, 'tags', undefined);

export async function pointClone(slot: Slot, commit: string): Promise<void> {
  if (!hasClone(slot)) await refreshClone(slot);
  copyFileSync(slot.index, join(slot.path, '.git/index'));
  writeFileSync(join(slot.path, '.git/HEAD'), `${commit}\n`);
}

/** Whether a person has switched the checkout to a branch of their own. Its files are then not edits to the run. */
export function isOnSideBranch(slot: Slot): boolean {
  const branch = /^ref: refs\/heads\/(.+)/.exec(textOf(join(slot.path, '.git/HEAD')))?.[1];
  return branch !== undefined && branch !== slot.context.branch;
}
