import { condition, continueAsNew, defineSignal, defineUpdate, setHandler, workflowInfo } from '@temporalio/workflow';
import type { BatchReply, BatchState } from '../protocol.ts';

/** Holds what a batch's runs share across workers: the cap and the providers' rate limits. It ends when all are done. */
export async function batch(state: BatchState): Promise<void> {
  function merge({ capUsd, runs, limits }: BatchState): void {
    state.capUsd = capUsd ?? state.capUsd;
    // Reports may arrive out of order, so a spend never decreases and a finished run stays finished.
    for (const [id, { spentUsd, done }] of Object.entries(runs)) {
      const known = state.runs[id];
      state.runs[id] = { spentUsd: Math.max(spentUsd, known?.spentUsd ?? 0), done: done || known?.done === true };
    }
    for (const [provider, until] of Object.entries(limits))
      state.limits[provider] = Math.max(until, state.limits[provider] ?? 0);
  }

  setHandler(defineSignal<[BatchState]>('open'), merge);
  setHandler(defineUpdate<BatchReply, [BatchState]>('report'), (report) => {
    merge(report);
    const others = Object.entries(state.runs).filter(([id]) => !Object.hasOwn(report.runs, id));
    const othersUsd = others.reduce((sum, [, { spentUsd }]) => sum + spentUsd, 0);
    return { capUsd: state.capUsd, othersUsd, limits: state.limits };
  });

  const isOver = () => Object.values(state.runs).every(({ done }) => done);
  await condition(() => isOver() || workflowInfo().continueAsNewSuggested);
  if (!isOver()) await continueAsNew(state);
}
