import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Limits } from '../../engine/attempt.ts';
import type { Listener } from '../../engine/session.ts';
import { membershipOf, readPool, spendOfRuns, writeMembership, writePool } from '../../engine/shared-cap.ts';
import { openStore } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { KairosError } from '../../lib/errors.ts';
import { recordDirectory } from '../../lib/paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { openOutbox } from '../../trackers/posting/outbox.ts';
import { withLock } from '../../workspace/lock.ts';
import { digest } from '../../workspace/names.ts';
import { baseCommit } from '../create.ts';
import { drive } from '../drive.ts';
import { type StartOptions, startRun } from '../start.ts';
import { openSyncedStore } from '../store.ts';

/** One request of a batch. Until its turn comes, it has neither a run nor an error. */
export interface Entry {
  request: string;
  run?: RunSummary;
  /** Why its run could not be started or moved. */
  error?: string;
}

export interface BatchOptions extends Omit<StartOptions, 'request' | 'budgetUsd'> {
  /** For all the runs together. Without one, the cap that they had before holds. */
  capUsd?: number;
  /** Whether a request whose run is done or stopped gets a new one. */
  again?: boolean;
}

export interface Batch {
  readonly repo: Repo;
  /** Also the id of its shared cap. */
  readonly id: string;
  readonly entries: Entry[];
  readonly capUsd?: number;
  spentUsd(): number;
  /** Gives the id of an entry's run, which is recorded first if it has none. */
  runOf(entry: Entry): Promise<string>;
}

export const hasEnded = (run?: RunSummary): boolean => run?.state === 'done' || run?.state === 'stopped';

/** Records a request's failure on its entry, so that the rest of the batch goes on. */
export async function forEntry(entry: Entry, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof KairosError)) throw error;
    entry.error = [error.message, error.hint].filter(Boolean).join(' ');
  }
}

/** A request keeps the run that any earlier batch gave it, so a list may be reordered, cut or added to. */
export async function openBatch(repo: Repo, requests: string[], options: BatchOptions): Promise<Batch> {
  const { again, post, capUsd: givenCap, ...start } = options;
  const store = openSyncedStore(repo);
  const base = await baseCommit(repo, start.base);
  const id = digest(requests.toSorted());
  const lock = join(recordDirectory(repo), 'batches', 'lock');

  const looked = new Set<string>();
  const latest = new Map<string, RunSummary>();
  async function lookForRuns(): Promise<void> {
    for (const runId of store.ids().filter((each) => !looked.has(each))) {
      looked.add(runId);
      const request = membershipOf(repo, runId)?.request;
      const run = request && (await store.summary(runId).catch(() => undefined));
      if (run && !(again && hasEnded(run)) && run.createdAt >= (latest.get(request)?.createdAt ?? ''))
        latest.set(request, run);
    }
  }

  await store.refresh();
  await withLock(lock, lookForRuns);
  const entries: Entry[] = requests.map((request) => ({ request, run: latest.get(digest(request)) }));
  const runIds = () => entries.flatMap(({ run }) => run?.id ?? []);
  const earlierPools = new Set([id, ...runIds().flatMap((run) => membershipOf(repo, run)?.pool ?? [])]);
  const capUsd = givenCap ?? [...earlierPools].flatMap((pool) => readPool(repo, pool)?.capUsd ?? [])[0];

  /** `--post` is not passed to `startRun`, which would refuse requests with no issue. It never overrides a run's own no. */
  function passConsent(run: string): void {
    const outbox = openOutbox(repo, run);
    const consent = post ? 'yes' : 'no';
    if (![consent, 'no'].includes(outbox.consent() ?? '')) outbox.setConsent(consent);
  }

  function addToBatch(joining: Entry[]): void {
    writePool(repo, id, { capUsd, runs: runIds() });
    for (const { request, run } of joining) {
      if (!run) continue;
      if (membershipOf(repo, run.id)?.pool !== id)
        writeMembership(repo, run.id, { request: digest(request), pool: id });
      if (post !== undefined && !hasEnded(run)) passConsent(run.id);
    }
  }
  addToBatch(entries);

  async function create(entry: Entry): Promise<string> {
    // The same batch may be under way in another terminal.
    await lookForRuns();
    const { request } = entry;
    entry.run = latest.get(digest(request)) ?? (await store.summary(await startRun(repo, { ...start, base, request })));
    addToBatch([entry]);
    return entry.run.id;
  }

  const inTurn = pLimit(1);
  return {
    repo,
    id,
    entries,
    capUsd,
    spentUsd: () => spendOfRuns(repo, runIds()),
    runOf: async (entry) => entry.run?.id ?? inTurn(() => withLock(lock, () => create(entry))),
  };
}

/** Shows a batch's progress while `work` runs. `note` says what Ctrl-C does. */
export type ShowProgress = (
  batch: Batch,
  note: string,
  work: (onSettled: (entry: Entry) => void) => Promise<void>,
) => Promise<void>;

interface LocalOptions {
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
      if (event.type !== 'activity' || event.role === 'engine') entry.run = session.summary();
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
