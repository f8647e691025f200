import { membershipOf } from '../../engine/shared-cap.ts';
import { type SharedCap, spendOf } from '../../engine/spend.ts';
import { savedSummary } from '../../engine/store.ts';
import { coalesced } from '../coalesced.ts';
import { type BatchReply, type BatchState, batchWorkflowId } from '../protocol.ts';
import { isNamed } from '../sdk.ts';
import { untilAnswered, type WorkerContext } from './context.ts';

/** A run's link to its batch's workflow. `sync` reports the run's spend and this worker's limits, and learns the rest. */
export function openBatchLink({ client, fleet, limits }: WorkerContext, id: string, signal: AbortSignal) {
  let reply: BatchReply | undefined;

  async function sync(): Promise<void> {
    const pool = membershipOf(fleet.repo, id)?.pool;
    if (!pool) return;
    const run = savedSummary(fleet.repo, id);
    const report: BatchState = {
      runs: { [id]: { spentUsd: run ? spendOf(run) : 0, done: run?.state === 'done' } },
      limits: Object.fromEntries([...limits].map(([provider, { until }]) => [provider, until])),
    };
    const batch = client.workflow.getHandle(batchWorkflowId(fleet.queue, pool));
    reply = await untilAnswered(
      client,
      () => batch.executeUpdate<BatchReply, [BatchState]>('report', { args: [report] }),
      signal,
    ).catch((error) => {
      // The batch is over, and the run has been reopened.
      if (isNamed(error, 'WorkflowNotFoundError')) return undefined;
      throw error;
    });
    for (const [provider, until] of Object.entries(reply?.limits ?? {}))
      if (until > (limits.get(provider)?.until ?? 0))
        limits.set(provider, { reason: `Another worker has met a limit of ${provider}.`, until });
  }

  const sharedCap: SharedCap = () =>
    reply?.capUsd === undefined ? undefined : { capUsd: reply.capUsd, othersUsd: reply.othersUsd };
  return { sync: coalesced(sync), sharedCap };
}
