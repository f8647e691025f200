import { spawnSync } from 'node:child_process';
import { ANY_RUN, type Fit, openSyncedStore } from '../../app/store.ts';
import { readReceipt } from '../../proof/receipt.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { CommonOptions } from '../command.ts';
import type { Output } from '../../app/text/output.ts';

export async function diff(options: CommonOptions & { stat?: boolean }, name: string | undefined): Promise<Output> {
  const repo = await findRepo();
  const hasCode: Fit = { description: 'has written code', test: ({ base, head = base }) => head !== base };
  const { id, base: first, head = first } = await openSyncedStore(repo).find(name, hasCode, ANY_RUN);
  // A revision may have merged a newer base in.
  const receipt = head === first ? undefined : await readReceipt(repo, head);
  const base = receipt?.run === id ? receipt.base : first;
  if (options.json) {
    const [files, patch] = await Promise.all([
      changedFiles(repo, base, head),
      git(repo.root, ['diff-tree', '--patch', '--find-renames', base, head]),
    ]);
    return { json: { id, base, head, files, patch } };
  }
  if (head === base) process.stderr.write(`${id} has changed nothing yet.\n`);
  // Git prints the diff, so that the person's pager and colours apply.
  const { status } = spawnSync('git', ['diff', ...(options.stat ? ['--stat'] : []), base, head], {
    cwd: repo.root,
    stdio: 'inherit',
  });
  return { json: null, exitCode: status ? 1 : 0 };
}
