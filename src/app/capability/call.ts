import * as z from 'zod';
import type { Activity, Host, Route, Usage } from '../../engine/host.ts';
import { spendOf, totalSpend } from '../../engine/spend.ts';
import type { Capability } from '../../hosts/profile/catalog.ts';
import { formatDollars } from '../../lib/format.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import type { Settings } from '../../settings/settings.ts';
import { type Assignment, makeCall, prepareCall } from '../../steps/agent/call.ts';
import type { Repo } from '../../workspace/repo.ts';
import type { Worktree } from '../../workspace/types.ts';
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

export function assignmentFor({ repo, capability, route, briefing, paths, past }: Job, worktree: Worktree): Assignment {
  const brief = [
    { title: 'Your last briefing', text: past?.briefing ?? '' },
    { title: 'Your last report', text: past?.report ?? '' },
    { person: briefing.trim() },
  ];
  return { repo, contract: capability, route, worktree, task: 'capability', brief, result: Result, paths };
}

/** Makes the call, and adds what each reply used to `usage`. */
export async function callCapability(job: Job, host: Host, assignment: Assignment, usage: Usage[]): Promise<Reply> {
  const budget = job.settings.get('budget');
  const call = await prepareCall(assignment, {
    signal: job.signal,
    attachments: [],
    onUsage: (used) => usage.push(used),
    onActivity: job.onActivity,
    withinBudget: (unreportedUsd) => spendOf(totalSpend(usage)) + unreportedUsd < budget,
    takeCorrections: () => [],
  });
  const outcome = await makeCall(host, call, assignment);
  if (outcome.status === 'capped')
    return { status: 'capped', report: `It reached the cap of ${formatDollars(budget)} (setting: budget).` };
  if (outcome.status === 'out-of-turns') {
    const turns = job.settings.get('turn-limit');
    return { status: 'capped', report: `It had not finished after ${turns} turns (setting: turn-limit).` };
  }
  if (outcome.status !== 'result')
    return { status: outcome.status === 'limited' ? 'limited' : 'failed', report: outcome.reason };
  const data = outcome.value as z.output<typeof Result>;
  return data.blocked ? { status: 'blocked', report: data.blocked } : { status: 'done', report: data.result ?? '' };
}
