import type { Section } from '../../contracts/brief.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import type { AgentInput } from '../../steps/agent/types.ts';
import { callAgent } from './call.ts';
import { amended, type Amendment, markHeard, normalId, recordResponse, takeTold, unheard } from './instructions.ts';
import { amendCriteria, bindTests, type Work } from './work.ts';

export interface Responding {
  summary: string;
  reply?: string;
  criteria?: unknown;
  criteria_changes?: Amendment[];
  overturned?: string[];
  tests?: unknown[];
  told?: string[];
}

function withTests(amendment: Amendment, { tests = [] }: Responding): Amendment {
  const bound = (tests as Partial<Written['tests'][number]>[]).find(
    ({ criterion = '' }) => normalId(criterion) === normalId(amendment.id),
  );
  return { ...amendment, tests: bound?.titles };
}

/** Takes in an agent's reply. Its amendments count at once if it was acting on the person's words, and are proposals otherwise. */
export function takeResponse(work: Work, role: string, response: Responding): void {
  const { summary, reply, criteria, criteria_changes: changes, overturned, told } = response;
  if (!work.exchange) return;
  takeTold(work, told);
  const isAsked = unheard(work).length > 0 && (criteria ?? changes) !== undefined;
  if (isAsked) markHeard(work);
  recordResponse(work.exchange, {
    replies: reply?.trim() || isAsked ? [`${role}: ${reply?.trim() || summary}`] : [],
    proposals: isAsked ? [] : (changes ?? []).map((change) => withTests(change, response)),
    overturned: isAsked ? overturned?.map(normalId) : undefined,
  });
  if (isAsked && changes?.length) amendCriteria(work, amended(work.criteria, changes));
}

export type Written = TaskResult<'red'>;

/** A fork may write only the test files that it owns, since another could be writing the rest. */
export const approvedPaths = (work: Work): WritablePaths => ({ allow: work.allow, tests: !work.worktree });

export function testChangesBrief({ mayChangeTests }: Work): Section {
  return {
    say: mayChangeTests.length > 0 ? `These tests may change what they expect: ${mayChangeTests.join(', ')}.` : '',
  };
}

/** One writer on the work, with the approved paths unless the job names fewer. */
export async function write<T extends Task>(
  run: Run,
  work: Work,
  job: Omit<AgentInput<T>, 'commit'>,
): Promise<TaskResult<T>> {
  const brief = [...job.brief, testChangesBrief(work)];
  const { packages, worktree, head: commit } = work;
  const input = { paths: approvedPaths(work), packages, worktree, ...job, brief, commit };
  const { result, told } = await callAgent(run, input, work);
  takeResponse(work, job.role, { ...(result as Responding), told });
  bindTests(work, (result as Partial<Written>).tests ?? []);
  return result;
}
