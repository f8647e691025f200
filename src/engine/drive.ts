import { setTimeout as sleep } from 'node:timers/promises';
import { explained, KairosError, messageOf } from '../lib/errors.ts';
import { isRemoteRun } from './remote-run.ts';
import type { Repo } from '../lib/repo.ts';
import { checkoutOfRun } from '../workspace/run-checkout.ts';
import { anchorRun } from './anchor.ts';
import { stackOf } from '../lib/stack.ts';
import { attempt, type DriveOptions, type Program, type Reopening, type Stop } from './attempt.ts';
import type { NewEvent } from './events.ts';
import { runPaths } from './layout.ts';
import { acquireLock } from './lock.ts';
import { rewind, startOfPhase } from './rewind.ts';
import { type Listener, openSession, type Session } from './session.ts';
import { openStore, savedSummary } from './store.ts';
import type { RunSummary } from './summary.ts';

/** All that the engine knows of flows. */
export interface Catalogue {
  load: (flow: string) => Promise<Program>;
  /** They hear the events of every run. */
  followers: Listener[];
}

const LOCK_POLL_MS = 25;

function lastEvent(why: Exclude<Stop, { type: 'back' }>): NewEvent | undefined {
  if (why.type === 'done') return why;
  if (why.type === 'rewound') return undefined;
  if (why.type !== 'fault') return { type: 'paused', state: why.type };
  const { error } = why;
  // An unexpected error is a bug in Kairos, and its stack is what a report needs.
  const { message, hint, exitCode } = explained(error) ?? { message: messageOf(error), hint: stackOf(error) };
  return { type: 'paused', state: 'failed', error: message, hint, exitCode };
}

/** Removes stop requests. They stay in the inbox until they are journalled, so that a crash can't lose one. */
function dropStops({ inbox }: Session): void {
  for (const { message, remove } of inbox.messages()) if (message.type === 'stop') remove();
}

async function attemptUntilPaused({ load }: Catalogue, session: Session, options: DriveOptions): Promise<void> {
  const program = await load(session.record.flow.flow);
  session.append({ type: 'resumed', unattended: options.unattended });
  while (session.record.state === 'running') {
    const why = await attempt(session, program, options);
    if (why.type === 'back') {
      try {
        await rewind(session, startOfPhase(session.record, why.phase), `back to ${why.phase}`);
      } finally {
        why.remove();
      }
    } else {
      const event = lastEvent(why);
      if (event) session.append(event);
      if (why.type === 'stopped') dropStops(session);
    }
  }
}

/** Whether the lock's holder is about to release it, and is only cleaning up or posting comments. */
async function isReleasing(repo: Repo, id: string): Promise<boolean> {
  const saved = savedSummary(repo, id);
  // A holder that stays at a gate is `waiting` too, and only the journal tells the two apart.
  const { state } = saved && saved.state !== 'waiting' ? saved : await openStore(repo).record(id);
  return state !== 'running';
}

async function lockOnceReleased(repo: Repo, id: string, signal?: AbortSignal): Promise<(() => void) | undefined> {
  for (;;) {
    const release = await acquireLock(runPaths(repo, id).lock);
    if (release || signal?.aborted || !(await isReleasing(repo, id))) return release;
    await sleep(LOCK_POLL_MS);
  }
}

async function driveHeld(
  catalogue: Catalogue,
  session: Session,
  options: DriveOptions,
  reopening?: Reopening,
): Promise<void> {
  session.sharedCap = options.sharedCap ?? session.sharedCap;
  if (session.record.state === 'done') {
    // A stop request that arrived after the run had paused must not stop the next attempt.
    dropStops(session);
    if (reopening) session.append({ type: 'flow-started', ...reopening });
  } else if (reopening && !options.play) {
    const { id } = session.record;
    throw new KairosError(
      `Another command has just reopened ${id}, so this one did nothing.`,
      `See: kairos status ${id}`,
    );
  }
  if (options.unless?.(session.summary())) return;
  if (session.record.state !== 'done' || session.inbox.holds('back'))
    await attemptUntilPaused(catalogue, session, options);
}

export function driverFor(catalogue: Catalogue) {
  /** Holds a run for as long as `use` takes, or gives undefined if another process works on it. */
  async function withSession<T>(
    repo: Repo,
    id: string,
    listeners: Listener[],
    use: (session: Session) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const release = await lockOnceReleased(repo, id, signal);
    if (!release) return undefined;
    try {
      const session = openSession(checkoutOfRun(repo, id), id, [...catalogue.followers, ...listeners]);
      try {
        await anchorRun(session.repo, id, session.record.created.base, session.record.flow.input);
        return await use(session);
      } finally {
        await session.close();
      }
    } finally {
      release();
    }
  }

  /**
   * Takes a run as far as it can go, or gives undefined if another process works on it. A finished run is only read,
   * unless it is sent back a phase or `reopening` starts a further flow on it.
   */
  async function drive(
    repo: Repo,
    id: string,
    options: DriveOptions,
    reopening?: Reopening,
  ): Promise<RunSummary | undefined> {
    if (!options.play && isRemoteRun(repo, id)) throw new KairosError(`${id} has been handed to the workers.`);
    const use = (session: Session) => driveHeld(catalogue, session, options, reopening).then(() => session.summary());
    return withSession(repo, id, options.listeners ?? [], use, options.signal);
  }

  return { withSession, drive };
}
