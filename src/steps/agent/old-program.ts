import type { StepContext } from '../../engine/context.ts';
import type { Worktree } from '../../workspace/types.ts';
import type { AgentInput } from './types.ts';

/** An agent's worktree, in which commands can also read and run a copy of the project as it was, at `$OLD`. */
export async function withOldProgram(
  { session, signal }: StepContext,
  { oldProgram, worktree: name, role }: AgentInput,
  worktree: Worktree,
): Promise<Worktree> {
  if (!oldProgram) return worktree;
  const old = await session.workspace.worktree(`old-${name ?? role}`, oldProgram.commit);
  if (oldProgram.build) await old.run(oldProgram.build, { signal });
  const run: Worktree['run'] = (command, options) =>
    worktree.run(command, {
      ...options,
      readable: [old.path],
      env: { ...options?.env, OLD: old.path, ROOT: worktree.path },
    });
  return Object.assign(Object.create(worktree) as Worktree, { run });
}
