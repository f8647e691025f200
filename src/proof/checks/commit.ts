import type { Change } from '../change/change.ts';
import type { ProofContext } from '../types.ts';
import type { CheckRun } from './run.ts';

/** The project's pre-commit hook, with the change staged. It may live outside the tree, so it is never cached. */
export async function runCommitCheck(
  context: ProofContext,
  command: string,
  { base, head }: Pick<Change, 'base' | 'head'>,
): Promise<CheckRun> {
  const result = await context.workspace.withClean(head.commit, async (worktree) => {
    // Asking for the commands is what puts the hook into this checkout.
    await worktree.commands();
    return worktree.run(command, { signal: context.signal, env: { KAIROS_BASE: base.commit } });
  });
  return { name: 'commit', command, ...result };
}
