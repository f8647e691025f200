import type { StepContext } from '../engine/context.ts';
import { commitMessage } from './agent/agent.ts';

export const teamsSteps = {
  parallel: async (_input: object, { session }: StepContext) => session.settings.get('parallel'),

  join: ({ onto, commit, message }: { onto: string; commit: string; message: string }, { session }: StepContext) =>
    session.workspace.join(onto, [commit], commitMessage(session, message)),

  async release({ worktrees }: { worktrees: string[] }, { session }: StepContext) {
    await Promise.all(worktrees.map((name) => session.workspace.remove(name)));
  },
};
