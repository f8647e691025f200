import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { StepContext } from '../engine/context.ts';
import { KairosError } from '../lib/errors.ts';
import { pathsOf } from '../lib/writable-paths.ts';
import { writeFile } from '../lib/write-file.ts';
import { chooseBase } from '../proof/check.ts';
import { changedFiles, readFileAt } from '../workspace/changes.ts';
import { realPath } from '../workspace/disk.ts';
import { commitMessage } from './agent/agent.ts';

/** Steps on commits and the run's branch. */
export const codeSteps = {
  publish: ({ commit }: { commit: string }, { session }: StepContext) => session.workspace.publish(commit),

  /**
   * The commit with whatever a person has changed since, and which files that is. For the flow's last comparison, also
   * the paths that the whole run has changed, and the work that did not reach the branch.
   */
  async snapshot({ commit }: { commit: string }, { session }: StepContext) {
    const snapshot = await session.workspace.snapshot(commit);
    const changes = snapshot.commit === commit ? [] : await changedFiles(session.repo, commit, snapshot.commit);
    const [whole, leftOut] = await Promise.all([
      changedFiles(session.repo, session.record.created.base, snapshot.commit),
      session.workspace.leftOut(),
    ]);
    return { ...snapshot, changes, changedPaths: pathsOf(whole), leftOut, told: [...session.record.corrections] };
  },

  changes: ({ from, to }: { from: string; to: string }, { session }: StepContext) =>
    changedFiles(session.repo, from, to),

  /** Where a commit left the main branch. */
  'fork-point': ({ commit }: { commit: string }, { session }: StepContext) =>
    chooseBase(session.repo, commit, undefined),

  /** For each place, whether that file has that line. A deleted file counts as it was at the base. */
  async locate(
    input: { base: string; commit: string; places: { file: string; line: number }[] },
    { session: { repo } }: StepContext,
  ) {
    const lengths = new Map<string, number>();
    for (const file of new Set(input.places.map((place) => place.file))) {
      const text = (await readFileAt(repo, input.commit, file)) ?? (await readFileAt(repo, input.base, file));
      lengths.set(file, text?.replace(/\n$/, '').split('\n').length ?? 0);
    }
    return input.places.map(({ file, line }) => line <= (lengths.get(file) ?? 0));
  },

  /** Commits files that the engine wrote, such as a QA plan that the team keeps in the repo. Null deletes a file. */
  async 'commit-files'(
    input: { commit: string; texts: Record<string, string | null>; message: string; worktree?: string },
    { session }: StepContext,
  ) {
    const worktree = await session.workspace.worktree(input.worktree ?? 'main', input.commit);
    for (const [name, text] of Object.entries(input.texts)) {
      const path = realPath(join(worktree.path, name));
      if (!path.startsWith(`${realPath(worktree.path)}/`) || worktree.isPrivate(name)) {
        throw new KairosError(`${name} is not a file that Kairos may write in the worktree.`);
      }
      if (text === null) rmSync(path, { force: true });
      else writeFile(path, text, { durable: false });
    }
    return worktree.commit(await commitMessage(session, input.message));
  },

  // For tasks that run side by side.
  parallel: async (_input: object, { session }: StepContext) => session.settings.get('parallel'),

  join: async ({ onto, commit, message }: Record<'onto' | 'commit' | 'message', string>, { session }: StepContext) =>
    session.workspace.join(onto, [commit], await commitMessage(session, message)),

  async release({ worktrees }: { worktrees: string[] }, { session }: StepContext) {
    await Promise.all(worktrees.map((name) => session.workspace.remove(name)));
  },
};
