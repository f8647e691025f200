import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { BATCH_GATE } from '../../engine/budget.ts';
import { spendOf } from '../../engine/spend.ts';
import { openSyncedStore } from '../store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { type Fleet, type FleetOptions, joinFleet } from '../../fleet/fleet.ts';
import { isRemoteRun } from '../../engine/remote-run.ts';
import { type BatchState, batchWorkflowId } from '../../fleet/protocol.ts';
import { namespace, sdkPath, unreachable, withClient } from '../../fleet/sdk.ts';
import { send } from '../../fleet/send.ts';
import type { Repo } from '../../lib/repo.ts';
import {
  type Batch,
  type BatchOptions,
  type Entry,
  forEntry,
  hasEnded,
  openBatch,
  type ShowProgress,
} from './batch.ts';

const SENT_AT_A_TIME = 32;
const POLL_MS = 500;

const needsPerson = ({ state, gates }: RunSummary) => state === 'waiting' && gates.every(({ id }) => id !== BATCH_GATE);

/** Gives every unfinished run, or `only` one, to the workers. From then on the batch needs nothing of this machine. */
export async function submit(
  client: Client,
  fleet: Fleet,
  batch: Batch,
  { unattended, signal, only }: { unattended?: boolean; signal: AbortSignal; only?: string },
): Promise<void> {
  const { repo, entries, capUsd, id: pool } = batch;
  const store = openSyncedStore(repo);
  for (const entry of entries) if (!signal.aborted) await forEntry(entry, () => batch.runOf(entry));

  const runs = entries.flatMap(({ run }) => run ?? []);
  const state: BatchState = {
    capUsd,
    runs: Object.fromEntries(runs.map((run) => [run.id, { spentUsd: spendOf(run), done: run.state === 'done' }])),
    limits: {},
  };
  const start = { workflowId: batchWorkflowId(fleet.queue, pool), taskQueue: fleet.queue, args: [state] };
  await client.workflow
    .signalWithStart('batch', { ...start, signal: 'open', signalArgs: [state] })
    .catch((error) => Promise.reject(unreachable(fleet.address, error)));

  await pLimit(SENT_AT_A_TIME).map(entries, (entry) =>
    forEntry(entry, async () => {
      const { run } = entry;
      if (!run || hasEnded(run) || signal.aborted || (only && run.id !== only)) return;
      const wakes = unattended || !isRemoteRun(repo, run.id) || !needsPerson(run);
      await send(client, fleet, run.id, { wakes, unattended, pool });
      entry.run = await store.summary(run.id);
    }),
  );
}

/** Follows the runs until none can move by itself. */
async function follow(batch: Batch, signal: AbortSignal, onSettled: (entry: Entry) => void): Promise<void> {
  const store = openSyncedStore(batch.repo);
  const isMoving = ({ run, error }: Entry) => !error && run?.state === 'running';
  while (!signal.aborted && batch.entries.some(isMoving)) {
    await sleep(POLL_MS);
    await store.refresh();
    for (const entry of batch.entries) {
      const wasMoving = isMoving(entry);
      if (entry.run && entry.run.state !== 'done') entry.run = await store.summary(entry.run.id);
      if (wasMoving && !isMoving(entry)) onSettled(entry);
    }
  }
}

export async function runOnFleet(
  repo: Repo,
  requests: string[],
  start: BatchOptions,
  { detach, signal, show, ...where }: FleetOptions & { detach?: boolean; signal: AbortSignal; show: ShowProgress },
): Promise<Batch> {
  sdkPath('client');
  const fleet = await joinFleet(repo, where);
  const batch = await withClient(fleet.address, async (client) => {
    const opened = await openBatch(repo, requests, start);
    await show(opened, 'Sending.', () => submit(client, fleet, opened, { unattended: start.unattended, signal }));
    const { pollers } = await client.connection.workflowService.describeTaskQueue({
      namespace: namespace(),
      taskQueue: { name: fleet.queue },
    });
    if (pollers.length === 0) console.error('No worker is up, so the runs wait. Start one in a clone: kairos worker');
    return opened;
  });
  if (!detach) await show(batch, 'Ctrl-C leaves them to the workers.', (onSettled) => follow(batch, signal, onSettled));
  return batch;
}
