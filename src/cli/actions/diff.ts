import { spawnSync } from 'node:child_process';
import { findChange } from '../../app/diff.ts';
import type { Output } from '../../app/text/output.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { CommonOptions } from '../command.ts';

export async function diff(options: CommonOptions & { stat?: boolean }, name: string | undefined): Promise<Output> {
  const repo = await findRepo();
  const { id, base, head } = await findChange(repo, name);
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
