import type { StepContext } from '../engine/context.ts';
import { commitMessage } from './agent/agent.ts';

/** The steps behind tasks that run side by side. */
export const taskSteps = {
  parallel: async (_input: object, { session }: StepContext) => session.settings.get('parallel'),

  join: async ({ onto, commit, message }: Record<'onto' | 'commit' | 'message', string>, { session }: StepContext) =>
    session.workspace.join(onto, [commit], await commitMessage(session, message)),

  async release({ worktrees }: { worktrees: string[] }, { session }: StepContext) {
    await Promise.all(worktrees.map((name) => session.workspace.remove(name)));
  },
};
