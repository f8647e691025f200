import { readArtifact } from '../artifacts/folder.ts';
import type { StepContext } from '../engine/context.ts';
import { lastResult } from '../engine/record.ts';
import { openStore } from '../engine/store.ts';
import { type GivenCommand, runGiven } from '../proof/checks/given.ts';
import { splitFrontmatter } from '../lib/markdown.ts';
import { matcher } from '../lib/writable-paths.ts';
import type { Report } from '../artifacts/report.ts';
import { listFiles } from '../workspace/changes.ts';
import { snapshotOf } from '../workspace/commits.ts';
import { commitMessage } from './agent/agent.ts';
import { filesNamedBy } from '../flows/brain/steps/done-files.ts';
import { proofContext } from './proof.ts';

type AtCommit<T> = T & { commit: string };

export const teamsSteps = {
  parallel: async (_input: object, { session }: StepContext) => session.settings.get('parallel'),

  join: async ({ onto, commit, message }: AtCommit<{ onto: string; message: string }>, { session }: StepContext) =>
    session.workspace.join(onto, [commit], await commitMessage(session, message)),

  async release({ worktrees }: { worktrees: string[] }, { session }: StepContext) {
    await Promise.all(worktrees.map((name) => session.workspace.remove(name)));
  },

  /** The files that each other unfinished run of this repo plans to change. A damaged run has no say. */
  async 'other-plans'(_input: object, { session: { repo, record } }: StepContext) {
    const store = openStore(repo);
    const open = (await store.list()).filter(
      ({ id, state }) => id !== record.id && state !== 'done' && state !== 'stopped',
    );
    const records = await Promise.all(open.map(({ id }) => store.record(id).catch(() => undefined)));
    return records.flatMap((other) =>
      other ? { id: other.id, paths: lastResult<Report>(other, ['report'])?.plannedFiles ?? [] } : [],
    );
  },

  handoff: async ({ names }: { names: string[] }, { session: { repo, record } }: StepContext) =>
    names.map((name) => splitFrontmatter(readArtifact(repo, record.id, name).text).body),

  files: async ({ commit, globs }: AtCommit<{ globs: string[] }>, { session }: StepContext) =>
    (await listFiles(session.repo, commit)).filter(matcher(globs)),

  'done-files': (input: AtCommit<{ command: string }>, { session }: StepContext) =>
    filesNamedBy(session.repo, input.commit, input.command),

  async command({ commit, ...given }: AtCommit<GivenCommand>, context: StepContext) {
    const { repo, settings } = context.session;
    const [check, { tree }] = await Promise.all([
      runGiven(proofContext(context), commit, given),
      snapshotOf(repo, commit),
    ]);
    return { ...check, commit, tree, sandboxed: settings.get('sandbox') === 'on' && !given.outside };
  },
};
