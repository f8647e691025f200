import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { hooksOf } from '../flows/index.ts';
import type { Reopenable } from '../flows/shared/definition.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';

/** What a finished run has built, and how its flow takes it up again. */
export async function reopenable(repo: Repo, run: RunSummary): Promise<Reopenable> {
  const { id, flow, state } = run;
  const hooks = await hooksOf(flow);
  if (!hooks.reopen) throw new UsageError(`${id} is a ${flow} run, which writes no code to revise.`);
  if (state !== 'done')
    throw new UsageError(
      `${id} is ${state}, and only a finished run can be revised.`,
      `Steer it instead: kairos changes --run ${id} "<text>"`,
    );
  return hooks.reopen(repo, await openStore(repo).record(id));
}
