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
import { flowWorkflowId, type Letter, type RunActivities, runWorkflowId } from '../protocol.ts';
import { Overtaken } from '../remote.ts';
import { type Mailbox, openMailbox } from './mailbox.ts';
import type { AroundStep, Theatre } from './playback.ts';
import { persist, type Station, withHeartbeat } from './station.ts';
import { openTally } from './tally.ts';

/** How far other machines lag behind steps that cost nothing, and behind an agent at work. */
const CHECKPOINT_MS = 5_000;
const LOCK_POLL_MS = 100;
const AT_REST: (RunState | undefined)[] = ['done', 'stopped', 'failed'];

/** Drives a run until it rests with nothing unread. */
async function driveOn({ fleet }: Station, id: string, mailbox: Mailbox, options: DriveOptions): Promise<RunSummary> {
  let run = savedSummary(fleet.repo, id);
  let orders = mailbox.takeOrders();
  // Temporal may have lost the end of the last hold, and a stopped run must stay so.
  let mustMove = orders.wakes || !AT_REST.includes(run?.state);
  while (!run || mustMove || (mailbox.hasUnread(run) && !options.signal?.aborted)) {
    const driven = await drive(fleet.repo, id, { ...options, unattended: orders.unattended }, orders.reopening);
    mustMove = !driven || mailbox.hasUnread(driven);
    if (driven) orders = mailbox.takeOrders();
    // A command in this clone has the run for a moment.
    else await sleep(LOCK_POLL_MS, undefined, { signal: options.signal });
    run = driven ?? run;
    if (driven && options.signal?.aborted) return mustMove ? { ...driven, state: 'interrupted' } : driven;
  }
  return run;
}

/** The activities by which a run's workflow has this worker take it further, and when a stopping worker has let go of all. */
export function openHolds(station: Station, theatre: Theatre, slots: number) {
  const { client, fleet, name, say, stopping } = station;
  const inSlot = pLimit(slots);
  const mailboxes = new Map<string, Promise<Mailbox>>();

  async function carry(id: string, mailbox: Mailbox, letters: Letter[], given: AbortSignal): Promise<RunSummary> {
    const overtaken = new AbortController();
    const signal = AbortSignal.any([given, overtaken.signal]);
    const tally = openTally(station, id, signal);
    const push = checkpointer(fleet, id);
    let isDirty = false;
    const checkpoint = coalesced(() => {
      isDirty = false;
      return push();
    });
    // The run goes on while the remote is away. It can't come to rest until a push has gone through.
    const tryCheckpoint = () =>
      checkpoint().catch((error) => {
        isDirty = true;
        if (error instanceof Overtaken) overtaken.abort();
        else say(`${id}: ${messageOf(error)}`);
      });

    const follow: Listener = ({ type }) => {
      isDirty = true;
      if (type === 'usage' || type === 'limited') tally.sync().catch(() => {});
    };
    const around: AroundStep = async ({ kind }, step) => {
      if (kind !== 'agent') return step();
      await tally.sync().catch(() => {});
      await step();
      await tryCheckpoint();
    };

    // The first push claims the run: from here on, an earlier holder's are refused.
    await Promise.all([checkpoint(), tally.sync()]);
    for (const letter of letters) await mailbox.receive(letter);
    const timer = setInterval(() => isDirty && void tryCheckpoint(), CHECKPOINT_MS);
    const run = await driveOn(station, id, mailbox, {
      signal,
      waitOutLimits: true,
      limits: station.limits,
      sharedCap: tally.sharedCap,
      listeners: [follow],
      play: (session, hooks) => theatre.play(session, hooks, around),
    }).finally(() => {
      mailbox.close();
      clearInterval(timer);
    });
    await checkpoint();
    await Promise.all([tally.sync().catch(() => {}), mailbox.dropParcels()]);
    return run;
  }

  async function hold(id: string, signal: AbortSignal) {
    const opened = pullRun(fleet, id).then(() => openMailbox(station, id));
    mailboxes.set(id, opened);
    try {
      const mailbox = await opened;
      const { earlierWorker = name, taken } = mailbox;
      const workflow = client.workflow.getHandle(runWorkflowId(fleet.queue, id));
      const letters = await persist(client, () => workflow.executeUpdate<Letter[]>('take', { args: [name] }), signal);
      say(`${id}: taken${earlierWorker === name ? '' : ` over from ${earlierWorker}`}`);
      const { state, gates } = await carry(id, mailbox, letters, signal);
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

  /** Git's words may quote a URL with a token in it, so they stay out of the history. */
  function failQuietly(id: string, error: unknown): never {
    say(`${id}: ${messageOf(error)}`);
    throw new Error(`See the log of worker ${name}.`);
  }

  const holds = new Set<Promise<unknown>>();
  const stopped = stopping.aborted ? Promise.resolve() : once(stopping, 'abort');
  const released = stopped.then(() => Promise.allSettled(holds)).then(theatre.close);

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
    deliver: (id, letter) =>
      withHeartbeat(async () => (await mailboxes.get(id))?.receive(letter)).catch((error) => failQuietly(id, error)),
  };
  return { activities, released };
}
