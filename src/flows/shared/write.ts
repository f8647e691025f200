import type { Section } from '../../contracts/brief.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import type { AgentInput } from '../../steps/agent/types.ts';
import { callAgent } from './call.ts';
import { type Responding, takeResponse } from './respond.ts';
import type { Work } from './work.ts';

export type Written = TaskResult<'red'>;

/** A fork may write only the test files that it owns, since another could be writing the rest. */
export const approvedPaths = (work: Work): WritablePaths => ({ allow: work.allow, tests: !work.worktree });

/** Records which tests a writer names for each criterion. The proof checks them later. */
export function bindTests(work: Work, bindings: Written['tests']): void {
  for (const criterion of work.criteria) {
    const titles = bindings.flatMap((binding) =>
      binding.criterion.trim().toUpperCase() === criterion.id ? binding.titles : [],
    );
    if (titles.length > 0) criterion.tests = titles;
  }
}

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
