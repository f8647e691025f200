import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type DriveOptions, drive } from '../../flows/drive.ts';
import type { RunState } from '../../engine/record.ts';
import type { Listener } from '../../engine/session.ts';
import { savedSummary } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { messageOf } from '../../lib/errors.ts';
import { recordDirectory } from '../../lib/paths.ts';
import { withLock } from '../../workspace/lock.ts';
import { safeName } from '../../workspace/names.ts';
import { checkpointer, pullRun } from '../checkpoint.ts';
import { coalesced } from '../coalesced.ts';
import { flowWorkflowId, type RunMessage, type RunActivities, runWorkflowId } from '../protocol.ts';
import { PushRejected } from '../remote.ts';
import { type Mailbox, openMailbox } from './mailbox.ts';
import type { AroundStep, FlowRunner } from './playback.ts';
import { untilAnswered, type WorkerContext, withHeartbeat } from './context.ts';
import { openBatchLink } from './batch-link.ts';

/** The longest that a change goes without a checkpoint. A finished agent call gets one at once. */
const CHECKPOINT_MS = 5_000;
const LOCK_POLL_MS = 100;
const ENDED: (RunState | undefined)[] = ['done', 'stopped', 'failed'];

/** Drives a run until it can go no further and has no unread message. */
async function driveOn(
  { fleet }: WorkerContext,
  id: string,
  mailbox: Mailbox,
  options: DriveOptions,
): Promise<RunSummary> {
  let run = savedSummary(fleet.repo, id);
  let instructions = mailbox.takeInstructions();
  // Temporal may have lost the end of the last hold, and a stopped run must stay so.
  let mustMove = instructions.wakes || !ENDED.includes(run?.state);
  while (!run || mustMove || (mailbox.hasUnread(run) && !options.signal?.aborted)) {
    const { unattended, reopening } = instructions;
    const driven = await drive(fleet.repo, id, { ...options, unattended }, reopening);
    mustMove = !driven || mailbox.hasUnread(driven);
    if (driven) instructions = mailbox.takeInstructions();
    // A command in this clone has the run for a moment.
    else await sleep(LOCK_POLL_MS, undefined, { signal: options.signal });
    run = driven ?? run;
    if (driven && options.signal?.aborted) return mustMove ? { ...driven, state: 'interrupted' } : driven;
  }
  return run;
}

/** The activities that drive runs on this worker. `released` resolves once a stopping worker has handed all its runs back. */
export function openHolds(worker: WorkerContext, flows: FlowRunner, slots: number) {
  const { client, fleet, name, say, stopping } = worker;
  const inSlot = pLimit(slots);
  const mailboxes = new Map<string, Promise<Mailbox>>();

  async function driveWithCheckpoints(
    id: string,
    mailbox: Mailbox,
    messages: RunMessage[],
    given: AbortSignal,
  ): Promise<RunSummary> {
    const overtaken = new AbortController();
    const signal = AbortSignal.any([given, overtaken.signal]);
    const batch = openBatchLink(worker, id, signal);
    const push = checkpointer(fleet, id);
    let isDirty = false;
    const checkpoint = coalesced(() => {
      isDirty = false;
      return push();
    });
    // The run goes on while the remote is down. Only the final checkpoint must succeed.
    const tryCheckpoint = () =>
      checkpoint().catch((error) => {
        isDirty = true;
        if (error instanceof PushRejected) overtaken.abort();
        else say(`${id}: ${messageOf(error)}`);
      });

    const follow: Listener = ({ type }) => {
      isDirty = true;
      if (type === 'usage' || type === 'limited') batch.sync().catch(() => {});
    };
    const around: AroundStep = async ({ kind }, step) => {
      if (kind !== 'agent') return step();
      await batch.sync().catch(() => {});
      await step();
      await tryCheckpoint();
    };

    // The first push claims the run: from here on, an earlier holder's are refused.
    await Promise.all([checkpoint(), batch.sync()]);
    for (const message of messages) await mailbox.receive(message);
    const timer = setInterval(() => isDirty && void tryCheckpoint(), CHECKPOINT_MS);
    const run = await driveOn(worker, id, mailbox, {
      signal,
      waitOutLimits: true,
      limits: worker.limits,
      sharedCap: batch.sharedCap,
      listeners: [follow],
      play: (session, hooks) => flows.play(session, hooks, around),
    }).finally(() => {
      mailbox.close();
      clearInterval(timer);
    });
    await checkpoint();
    await Promise.all([batch.sync().catch(() => {}), mailbox.dropUploads()]);
    return run;
  }

  async function hold(id: string, signal: AbortSignal) {
    const opened = pullRun(fleet, id).then(() => openMailbox(worker, id));
    mailboxes.set(id, opened);
    try {
      const mailbox = await opened;
      const { earlierWorker = name, taken } = mailbox;
      const workflow = client.workflow.getHandle(runWorkflowId(fleet.queue, id));
      const messages = await untilAnswered(
        client,
        () => workflow.executeUpdate<RunMessage[], [string]>('take', { args: [name] }),
        signal,
      );
      say(`${id}: taken${earlierWorker === name ? '' : ` over from ${earlierWorker}`}`);
      const { state, gates } = await driveWithCheckpoints(id, mailbox, messages, signal);
      if (earlierWorker !== name) {
        const left = client.workflow.getHandle(flowWorkflowId(fleet.queue, id, earlierWorker));
        await left.terminate(`${name} has taken the run over.`).catch(() => {});
      }
      say(`${id}: ${[state, ...gates.map((gate) => `at the ${gate.id} gate`)].join(' ')}`);
      return { state, taken };
    } finally {
      mailboxes.delete(id);
    }
  }

  /** A git error may quote a URL with a token in it, so it is kept out of Temporal's history. */
  function failQuietly(id: string, error: unknown): never {
    say(`${id}: ${messageOf(error)}`);
    throw new Error(`See the log of worker ${name}.`);
  }

  const holds = new Set<Promise<unknown>>();
  const stopped = stopping.aborted ? Promise.resolve() : once(stopping, 'abort');
  const released = stopped.then(() => Promise.allSettled(holds)).then(flows.close);

  async function holdInSlot(id: string, cancelled: AbortSignal) {
    const signal = AbortSignal.any([cancelled, stopping]);
    // A hold that Temporal has given up may still be winding down.
    const lock = `${recordDirectory(fleet.repo)}/holds/${safeName(id)}`;
    const held = inSlot(async () => {
      signal.throwIfAborted();
      return withLock(lock, () => hold(id, signal), signal);
    });
    holds.add(held);
    try {
      return await held;
    } catch (error) {
      return signal.aborted ? { state: 'interrupted' as const, taken: [] } : failQuietly(id, error);
    } finally {
      holds.delete(held);
      // Until then this worker still polls, and would be given the run again.
      if (stopping.aborted) await released;
    }
  }

  const activities: RunActivities = {
    hold: (id) => withHeartbeat((cancelled) => holdInSlot(id, cancelled)),
    deliver: (id, message) =>
      withHeartbeat(async () => (await mailboxes.get(id))?.receive(message)).catch((error) => failQuietly(id, error)),
  };
  return { activities, released };
}
