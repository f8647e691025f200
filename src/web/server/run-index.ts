import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SyncedStore } from '../../app/store.ts';
import type { RunSummary } from '../../engine/summary.ts';

/** Every run's summary, kept in memory so that a page costs the same however many runs there are. */
export interface RunIndex {
  /** The newest first. */
  runs(): RunSummary[];
  /** Reads what is likely to have moved: new runs, and those under way. */
  refresh(): Promise<void>;
  read(id: string): Promise<RunSummary>;
  /** Emits `change` with the ids of runs, whichever process moved them. */
  changes: EventEmitter<{ change: [ids: string[]] }>;
}

const TICK_MS = 250;
/** What an agent is doing is not in its run's summary, so a running run counts as changed this often. */
const TICKS_PER_PULSE = 4;
/** Finished, stopped and failed runs rarely change, so they are read less often. */
const TICKS_PER_FULL_READ = 12;

export async function openRunIndex(store: SyncedStore, signal: AbortSignal): Promise<RunIndex> {
  const known = new Map<string, RunSummary>();
  const changes: RunIndex['changes'] = new EventEmitter();
  const changed = new Set<string>();
  changes.setMaxListeners(0);

  function keep(run: RunSummary): RunSummary {
    const before = known.get(run.id);
    if (before?.updatedAt !== run.updatedAt || before.state !== run.state) changed.add(run.id);
    known.set(run.id, run);
    return run;
  }

  async function readAll(): Promise<void> {
    const gone = new Set(known.keys());
    for (const run of await store.list()) gone.delete(keep(run).id);
    for (const id of gone) if (known.delete(id)) changed.add(id);
  }

  const read = async (id: string) => keep(await store.summary(id));

  async function refresh(): Promise<void> {
    const mayMove = (id: string) => !['done', 'stopped', 'failed'].includes(known.get(id)?.state ?? '');
    // A run that can't be read is listed as such by the next full read.
    await Promise.allSettled(store.ids().filter(mayMove).map(read));
  }

  async function watch(): Promise<void> {
    for (let tick = 1; !signal.aborted; tick++) {
      await sleep(TICK_MS, undefined, { ref: false });
      if (changes.listenerCount('change') === 0) continue;
      void store.refresh();
      await (tick % TICKS_PER_FULL_READ === 0 ? readAll() : refresh());
      if (tick % TICKS_PER_PULSE === 0)
        for (const run of known.values()) if (run.state === 'running') changed.add(run.id);
      if (changed.size > 0) changes.emit('change', [...changed]);
      changed.clear();
    }
  }

  await store.refresh();
  await readAll();
  changed.clear();
  void watch();
  return {
    runs: () => [...known.values()].sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1)),
    refresh,
    read,
    changes,
  };
}
