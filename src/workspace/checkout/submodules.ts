import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KairosError } from '../../errors.ts';
import { splitNul } from '../changes.ts';
import { isFile, staysWithin } from '../disk.ts';
import { git, resolveCommit } from '../git.ts';
import { digest } from '../names.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';

/** Writes each submodule's files from the user's copy of it, offline. One that they have not fetched stays empty. */
export async function fillSubmodules(slot: Slot): Promise<void> {
  if (!isFile(join(slot.path, '.gitmodules'))) return;
  for (const entry of splitNul(await slotGit(slot, ['ls-files', '--stage', '-z']))) {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    if (!commit || !path) continue;
    const root = join(slot.context.repo.root, path);
    if (!existsSync(join(root, '.git')) || !staysWithin(slot.path, join(path, '.git'))) continue;
    if (!(await resolveCommit(root, commit))) {
      throw new KairosError(
        `The submodule ${path} lacks its commit ${commit}.`,
        'Run: git submodule update --init --recursive',
      );
    }
    const repo = { root, gitDirectory: await git(root, ['rev-parse', '--absolute-git-dir']) };
    const index = slotFile(slot, `index-${digest(root)}`);
    const submodule = { ...slot, context: { ...slot.context, repo }, path: join(slot.path, path), index };
    mkdirSync(submodule.path, { recursive: true });
    rmSync(`${index}.lock`, { force: true });
    await slotGit(submodule, ['read-tree', '--reset', '-u', commit]);
    await slotGit(submodule, ['clean', '-ffdxq']);
    await fillSubmodules(submodule);
  }
}
