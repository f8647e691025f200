import * as z from 'zod';
import { spendOf, totalSpend } from '../../engine/spend.ts';
import { asData, describeConventions, fromPerson } from '../../contracts/brief.ts';
import { sharedContract } from '../../contracts/contract.ts';
import { projectConventions } from '../../contracts/conventions.ts';
import { formatDollars } from '../../lib/format.ts';
import { describePaths, mayWrite, type WritablePaths } from '../../lib/writable-paths.ts';
import type { Settings } from '../../settings/settings.ts';
import { runTool } from '../../steps/agent/tools.ts';
import type { Repo } from '../../workspace/repo.ts';
import type { Worktree } from '../../workspace/types.ts';
import type { Activity, Host, Route, Usage } from '../../engine/host.ts';
import type { Capability } from '../../hosts/profile/catalog.ts';
import type { PastCall } from './history.ts';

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

export interface Reply {
  status: 'done' | 'blocked' | 'failed' | 'limited' | 'capped';
  report: string;
}

const Result = z
  .object({
    result: z.string().optional().describe('All that the caller needs, in Markdown'),
    blocked: z.string().optional().describe('Why you gave up, and what would help'),
  })
  .refine(({ result, blocked }) => result || blocked, 'give either result or blocked');

export function totalUsage(replies: Usage[]) {
  const tokens = replies.reduce((sum, used) => sum + used.input + used.output + used.cacheRead + used.cacheWrite, 0);
  return { tokens, ...totalSpend(replies) };
}

function briefFor({ briefing, paths, past }: Job): string {
  return [
    'Task: capability',
    past && asData('Your last briefing', past.briefing),
    past && asData('Your last report', past.report),
    fromPerson(briefing.trim()),
    paths && `You may write: ${describePaths(paths)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** One call of a capability in a worktree. What each reply used is added to `usage`. */
export async function callCapability(job: Job, host: Host, worktree: Worktree, usage: Usage[]): Promise<Reply> {
  const { repo, capability, route, paths, signal, onActivity } = job;
  const allowed = paths && mayWrite(paths);
  const budget = job.settings.get('budget');
  const outcome = await host.call({
    role: capability.role,
    route,
    system: [[sharedContract(), ...describeConventions(projectConventions(repo))].join('\n\n'), capability.text],
    brief: briefFor(job),
    attachments: [],
    cwd: worktree.path,
    mayRead: (path) => !worktree.isPrivate(path),
    mayWrite: allowed && ((path) => allowed(path) && !worktree.isPrivate(path)),
    tools: capability.commands ? [runTool(worktree, signal)] : [],
    result: Result,
    signal,
    onUsage: (used) => usage.push(used),
    onActivity,
    withinBudget: (unreportedUsd) => spendOf(totalSpend(usage)) + unreportedUsd < budget,
    takeCorrections: () => [],
  });
  if (outcome.status === 'capped')
    return { status: 'capped', report: `It reached the cap of ${formatDollars(budget)} (setting: budget).` };
  if (outcome.status === 'out-of-turns') {
    const turns = job.settings.get('turn-limit');
    return { status: 'capped', report: `It had not finished after ${turns} turns (setting: turn-limit).` };
  }
  if (outcome.status !== 'result')
    return { status: outcome.status === 'limited' ? 'limited' : 'failed', report: outcome.reason };
  const { data, error } = Result.safeParse(outcome.value);
  if (error) return { status: 'failed', report: `Its result was not valid:\n${z.prettifyError(error)}` };
  return data.blocked ? { status: 'blocked', report: data.blocked } : { status: 'done', report: data.result ?? '' };
}
