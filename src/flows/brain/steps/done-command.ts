import type { CarriedJob } from '../job.ts';
import { type GivenCommand, runGiven } from '../../../proof/checks/given.ts';
import type { CheckResult } from '../../../engine/evidence.ts';
import type { ProofContext } from '../../../proof/types.ts';
import type { Repo } from '../../../workspace/repo.ts';
import { openStore } from '../../../engine/store.ts';

/** The done command of a brain job, as a person gave or approved it on this machine. A receipt could name any. */
export async function doneOnRecord(repo: Repo, run: string): Promise<GivenCommand | undefined> {
  const store = openStore(repo);
  const record = store.ids().includes(run) ? await store.record(run) : undefined;
  const job = record?.flow.flow === 'brain' ? (record.outcome?.carried as CarriedJob | undefined) : undefined;
  return job?.done ? { command: job.done, outside: job.outside } : undefined;
}

/** Runs it on a commit, unless it is among the checks that have just run there. Gives the check if it fails. */
export async function failingDone(
  context: ProofContext,
  commit: string,
  done: GivenCommand | undefined,
  checks: CheckResult[],
): Promise<CheckResult[]> {
  if (!done || checks.some(({ command }) => command === done.command)) return [];
  return [await runGiven(context, commit, done)].filter(({ passed }) => !passed);
}
