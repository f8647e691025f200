import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Limits } from '../../engine/attempt.ts';
import { drive } from '../drive.ts';
import type { Listener } from '../../engine/session.ts';
import { openStore } from '../../engine/store.ts';
import { type Batch, type Entry, forEntry, hasEnded } from './batch.ts';

export interface LocalOptions {
  parallel: number;
  unattended?: boolean;
  signal: AbortSignal;
  /** Called when an entry has gone as far as it can. */
  onSettled: (entry: Entry) => void;
}

/** Takes each run as far as it goes, a few at a time. One that reaches a gate gives its slot to the next. */
export async function runHere(batch: Batch, { parallel, unattended, signal, onSettled }: LocalOptions): Promise<void> {
  const { repo, entries, capUsd = Infinity } = batch;
  const store = openStore(repo);
  const limits: Limits = new Map();
  setMaxListeners(0, signal);

  async function move(entry: Entry): Promise<void> {
    const id = await batch.runOf(entry);
    const follow: Listener = (event, session) => {
      if (event.type !== 'activity') entry.run = session.summary();
    };
    // A person may have stopped it while it waited for its turn, or may do so while it waits for the lock.
    if (!hasEnded(await store.summary(id)))
      await drive(repo, id, { signal, unattended, limits, waitOutLimits: true, unless: hasEnded, listeners: [follow] });
    entry.run = await store.summary(id);
  }

  await pLimit(parallel).map(entries, async (entry) => {
    if (signal.aborted || hasEnded(entry.run) || (!entry.run && batch.spentUsd() >= capUsd)) return;
    await forEntry(entry, () => move(entry));
    onSettled(entry);
  });
  // Gates may have been answered from other terminals meanwhile.
  for (const entry of entries) entry.run &&= await store.summary(entry.run.id);
}
