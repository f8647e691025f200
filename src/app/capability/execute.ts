import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { spendOf, totalSpend } from '../../engine/spend.ts';
import type { Capability } from '../../hosts/profile/catalog.ts';
import { formatDollars } from '../../lib/format.ts';
import type { Repo } from '../../lib/repo.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import type { Settings } from '../../settings/settings.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { commitWorkingTree } from '../../proof/change/working-tree.ts';
import { type Assignment, makeCall, prepareCall, undoStrayWrites } from '../../steps/agent/call.ts';
import { creatableBranch } from '../../workspace/branch.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { requireIdentity, snapshotOf } from '../../workspace/commits.ts';
import { resolveCommit } from '../../workspace/git.ts';
import { sandboxProblem } from '../../workspace/sandbox.ts';
import type { Workspace, Worktree } from '../../workspace/types.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { hostFor } from '../../hosts/host.ts';
import type { Activity, Host, Route, Usage } from '../../engine/host.ts';
import { type PastCall, recordCall } from './history.ts';

const BRIEFING_KEPT = 20_000;

export interface Job {
  repo: Repo;
  settings: Settings;
  capability: Capability;
  route: Route;
  briefing: string;
  /** Absent for a capability that only reads. */
  paths?: WritablePaths;
  past?: PastCall;
  /** When it ends the call, its reason becomes the report. */
  signal: AbortSignal;
  onActivity: (activity: Activity) => void;
}

interface Reply {
  status: 'done' | 'blocked' | 'failed' | 'limited' | 'capped';
  report: string;
}

const Result = z
  .object({
    result: z.string().nullish().describe('All that the caller needs, in Markdown'),
    blocked: z.string().nullish().describe('Why you gave up, and what would help'),
  })
  .refine(({ result, blocked }) => result || blocked, 'give either result or blocked');

export function totalUsage(replies: Usage[]) {
  const tokens = replies.reduce((sum, used) => sum + used.input + used.output + used.cacheRead + used.cacheWrite, 0);
  return { tokens, ...totalSpend(replies) };
}

function assignmentFor({ repo, capability, route, briefing, paths, past }: Job, worktree: Worktree): Assignment {
  const brief = [
    { title: 'Your last briefing', text: past?.briefing ?? '' },
    { title: 'Your last report', text: past?.report ?? '' },
    { person: briefing.trim() },
  ];
  return { repo, contract: capability, route, worktree, task: 'capability', brief, result: Result, paths };
}

/** Makes the call, and adds what each reply used to `usage`. */
async function callCapability(job: Job, host: Host, assignment: Assignment, usage: Usage[]): Promise<Reply> {
  const budget = job.settings.get('budget');
  const { call } = await prepareCall(assignment, {
    signal: job.signal,
    attachments: [],
    onUsage: (used) => usage.push(used),
    onActivity: job.onActivity,
    withinBudget: (unreportedUsd) => spendOf(totalSpend(usage)) + unreportedUsd < budget,
    takeCorrections: () => [],
  });
  const outcome = await makeCall(host, { ...call, resultToolSchema: undefined }, assignment);
  if (outcome.status === 'capped')
    return { status: 'capped', report: `It reached the cap of ${formatDollars(budget)} (setting: budget).` };
  if (outcome.status === 'out-of-turns') {
    const turns = job.settings.get('turn-limit');
    return { status: 'capped', report: `It had not finished after ${turns} turns (setting: turn-limit).` };
  }
  if (outcome.status === 'lost') throw new Error('A call with no conversation has lost one.');
  if (outcome.status !== 'result')
    return { status: outcome.status === 'limited' ? 'limited' : 'failed', report: outcome.reason };
  const data = outcome.value as z.output<typeof Result>;
  return data.blocked ? { status: 'blocked', report: data.blocked } : { status: 'done', report: data.result ?? '' };
}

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
  const branch = await creatableBranch(repo, `kairos/${id}`);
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
