import { randomUUID } from 'node:crypto';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { commitWorkingTree } from '../../proof/change/working-tree.ts';
import { undoStrayWrites } from '../../steps/agent/call.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { requireIdentity, snapshotOf } from '../../workspace/commits.ts';
import { resolveCommit } from '../../workspace/git.ts';
import { sandboxProblem } from '../../workspace/sandbox.ts';
import type { Workspace } from '../../workspace/types.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { hostFor } from '../../hosts/host.ts';
import type { Usage } from '../../engine/host.ts';
import { assignmentFor, callCapability, type Job, type Reply, totalUsage } from './call.ts';
import { recordCall } from './history.ts';

const BRIEFING_KEPT = 20_000;

/** The checkout as it is now, and where the agent starts: on a resume, that plus its own work which is not there yet. */
async function startingPoint({ repo, past }: Job, workspace: Workspace): Promise<{ base: string; start: string }> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head) throw new UsageError('This repo has no commits yet.', 'Make one: git commit --allow-empty -m Start');
  if (past && past.commit !== past.base && (await resolveCommit(repo.root, past.commit))) {
    const base = await commitWorkingTree(repo, past.base);
    const joined = await workspace.join(base, [past.commit], 'Take up the last call');
    // On a conflict the checkout wins: a person has worked on those lines since.
    return { base, start: 'snapshot' in joined ? joined.snapshot.commit : base };
  }
  const [now, committed] = await Promise.all([
    commitWorkingTree(repo, head).then((commit) => snapshotOf(repo, commit)),
    snapshotOf(repo, head),
  ]);
  const base = now.tree === committed.tree ? head : now.commit;
  return { base, start: base };
}

/** Runs a capability on a copy of the checkout. What it writes goes to a branch, however the call ends. */
export async function execute(job: Job) {
  const { repo, settings, capability, route, paths, signal } = job;
  const sandbox = settings.get('sandbox') === 'on';
  const loading = hostFor(route, job);
  const [problem] = await Promise.all([
    sandbox && capability.commands && sandboxProblem(),
    paths && requireIdentity(repo),
    loading,
  ]);
  if (problem)
    throw new UsageError(
      `${capability.role} runs commands. ${problem}`,
      'To run them unconfined, put "sandbox: off" in ~/.kairos-cfg/config.',
    );

  const id = `exec-${capability.role}-${randomUUID().slice(0, 6)}`;
  const branch = `kairos/${id}`;
  const workspace = openWorkspace({ repo, settings, id, branch, sandbox });
  try {
    const { base, start } = await startingPoint(job, workspace);
    const worktree = await workspace.worktree('agent', start);
    const assignment = assignmentFor(job, worktree);
    const replies: Usage[] = [];
    const reply = await callCapability(job, await loading, assignment, replies).catch((error): Reply => {
      if (!signal.aborted && replies.length === 0) throw error;
      return { status: 'failed', report: [messageOf(error), error?.hint].filter(Boolean).join('\n') };
    });
    const strayed = await undoStrayWrites(assignment);
    const { commit } = await worktree.commit(`Keep the work of ${capability.role}`);
    const changes = await changedFiles(repo, base, commit);
    if (changes.length > 0) await workspace.publish(commit);
    const result = {
      ...reply,
      usage: totalUsage(replies),
      base,
      commit,
      changes,
      strayed,
      branch: changes.length > 0 ? branch : undefined,
    };
    recordCall(repo, capability.role, {
      ...result,
      provider: route.provider,
      model: route.model,
      briefing: job.briefing.slice(0, BRIEFING_KEPT),
    });
    return result;
  } finally {
    await workspace.remove().finally(() => workspace.close());
  }
}
