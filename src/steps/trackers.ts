import type { StepContext } from '../engine/context.ts';
import { KairosError } from '../lib/errors.ts';
import { readReceipt } from '../proof/receipt.ts';
import { withSection } from '../trackers/epic-plan.ts';
import { filesWithMarkers } from '../trackers/pulls/git.ts';
import type { OwedReplies } from '../trackers/pulls/send.ts';
import { readFileAt } from '../workspace/changes.ts';
import { createCommit, createScratchCommit, mergeTrees, snapshotOf } from '../workspace/commits.ts';
import { createContext } from '../workspace/context.ts';
import { foreignCommits } from '../workspace/transplant.ts';

export const trackersSteps = {
  /** Merges a commit in, and leaves git's conflict markers in the files for a writer to resolve. */
  async 'merge-with-markers'({ onto, commit }: { onto: string; commit: string }, { session: { repo } }: StepContext) {
    const { tree, conflicts } = await mergeTrees(repo, onto, commit);
    return { commit: await createScratchCommit(repo, tree, [onto, commit], 'Merge with conflicts'), conflicts };
  },

  /** Makes one merge commit of a writer's resolution, or names the files that still have markers. */
  async 'finish-merge'(
    { parents, resolved, paths }: { parents: string[]; resolved: string; paths: string[] },
    { session: { repo, settings, record } }: StepContext,
  ): Promise<{ commit: string } | { conflicts: string[] }> {
    const conflicts = await filesWithMarkers(repo, resolved, paths);
    if (conflicts.length > 0) return { conflicts };
    const context = createContext({ repo, settings, id: record.id, sandbox: false });
    return createCommit(context, (await snapshotOf(repo, resolved)).tree, parents, 'Merge the base branch');
  },

  async 'merge-in'(
    { onto, commit, message, without }: { onto: string; commit: string; message: string; without?: string[] },
    { session }: StepContext,
  ): Promise<{ commit: string } | { conflicts: string[]; branch: string }> {
    const { repo, workspace } = session;
    const work = { commit: onto, bases: without ?? [] };
    const hasForeign = (await foreignCommits(repo, work, [commit])).length > 0;
    const joined = await (hasForeign ? workspace.transplant(commit, work) : workspace.join(onto, [commit], message));
    return 'snapshot' in joined
      ? { commit: joined.snapshot.commit }
      : { ...joined, branch: session.record.created.branch };
  },

  /** Puts the replies in the journal. They go out with the next push, whichever command makes it. */
  async 'owe-replies'(
    owed: Pick<OwedReplies, 'number' | 'threads'>,
    { session: { record, events } }: StepContext,
  ): Promise<OwedReplies> {
    const round = events.filter(({ type }) => type === 'flow-started').length - 1;
    return { ...owed, changes: (await import('../trackers/pulls/description.ts')).changesIn(record.results), round };
  },

  /** Gives lines that report the result. If the forge is down, the revision still counts as finished. */
  async 'send-pull'({ commit }: { commit: string }, { session, signal }: StepContext): Promise<string[]> {
    const { findDestination } = await import('../trackers/pulls/destination.ts');
    const { sendPull } = await import('../trackers/pulls/send.ts');
    const { repo, settings, record, events } = session;
    const run = { repo, settings, record, events, signal };
    try {
      const receipt = await readReceipt(repo, commit);
      if (!receipt) throw new KairosError('Its last commit carries no receipt.');
      return (await sendPull(run, await findDestination(run), { commit, receipt })).lines;
    } catch (error) {
      if (!(error instanceof KairosError)) throw error;
      return [
        `The pull request is not up to date. ${error.message}`,
        error.hint ?? [],
        `To send it again: kairos pr ${record.id}`,
      ].flat();
    }
  },

  /** The text of an epic's QA plan, with this issue's section added or replaced. */
  async 'epic-qa-plan'(
    input: { commit: string; path: string; epic: string; issue: string; plan: string },
    { session }: StepContext,
  ) {
    const present = await readFileAt(session.repo, input.commit, input.path);
    return withSection(present ?? `# QA plan for ${input.epic}`, input.issue, input.plan);
  },
};
