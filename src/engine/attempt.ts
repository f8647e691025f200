import { setTimeout as sleep } from 'node:timers/promises';
import type { Flow, Outcome, StepRequest } from './flow.ts';
import { type Asking, ask } from './ask.ts';
import { raiseBudget, withinBudget } from './budget.ts';
import type { Handler, HostOverrides, StepContext } from './context.ts';
import type { Gate } from './gate.ts';
import { preflight } from './preflight.ts';
import { type Playback, play } from './replay.ts';
import { hasBegun, reenter } from './rewind.ts';
import type { Listener, Session } from './session.ts';
import type { SharedCap } from './spend.ts';
import type { RunSummary } from './summary.ts';

export interface DriveOptions {
  /** After an abort the run can be resumed. */
  signal?: AbortSignal;
  /** Whether to keep the run while it waits at a gate. Otherwise the lock is given up, and the answer resumes it. */
  waitAtGates?: boolean;
  /** Whether to wait for a provider's limit however long it lasts. Otherwise the run waits only for short ones. */
  waitOutLimits?: boolean;
  unattended?: boolean;
  /** Called once the lock is held, since an earlier holder may have done the job. If true, the run is left as it is. */
  unless?: (run: RunSummary) => boolean;
  listeners?: Listener[];
  hosts?: HostOverrides;
  /** Runs that share this table all wait when one of them meets a provider's limit. */
  limits?: Limits;
  /** For a worker, which learns its batch's spend from Temporal. */
  sharedCap?: SharedCap;
  /** For a worker, which runs the flow as a Temporal workflow. */
  play?: (session: Session, hooks: PlayHooks) => Playback;
}

export interface Program {
  flow: Flow;
  handlers: Record<string, Handler>;
}

export type PlayHooks = Parameters<typeof play>[2];

export interface Reopening {
  flow: string;
  input: unknown;
}

/** By provider, the limit that was last met there. `until` is in milliseconds since 1970. */
export type Limits = Map<string, { reason: string; until: number }>;

export type Stop =
  | { type: 'done'; outcome: Outcome }
  | { type: 'fault'; error: unknown }
  | { type: 'waiting' | 'interrupted' | 'stopped' | 'rewound' }
  | { type: 'back'; phase: string; remove(): void };

const BACKOFF_MS = [2_000, 10_000, 30_000, 120_000, 300_000];
const SHORT_WAIT_MS = 60_000;

/** Plays the flow over the journal and runs its further steps, until it ends or something stops it. */
export async function attempt(session: Session, { flow, handlers }: Program, options: DriveOptions): Promise<Stop> {
  const { record } = session;
  const controller = new AbortController();
  const { signal } = controller;
  const tasks = new Set<Promise<void>>();
  let running = 0;
  let playback: Playback | undefined;
  let fault: Stop | undefined;
  let raisingBudget: Promise<void> | undefined;
  let stop!: (why: Stop) => void;
  const stopped = new Promise<Stop>((resolve) => {
    stop = resolve;
  });

  function checkIdle(): void {
    if (signal.aborted || running > 0) return;
    // When a step fails, the steps that run beside it are left to finish, since their work is paid for.
    if (fault) return stop(fault);
    if (playback && !playback.settled) return;
    session.setIdle(true);
    if (!(record.gates.size > 0 ? options.waitAtGates : options.waitOutLimits)) stop({ type: 'waiting' });
  }

  async function park<T>(waiting: Promise<T>): Promise<T> {
    running--;
    setImmediate(checkIdle);
    try {
      return await waiting;
    } finally {
      running++;
      if (!signal.aborted) session.setIdle(false);
    }
  }
  const asking: Asking = { signal, park };

  function spawn(work: () => Promise<unknown>): void {
    running++;
    const task = work()
      .then(
        () => playback?.advance(),
        (error) => {
          fault ??= { type: 'fault', error };
          playback?.halt();
        },
      )
      .finally(() => {
        running--;
        tasks.delete(task);
        setImmediate(checkIdle);
      });
    tasks.add(task);
  }

  function contextFor(step: string): StepContext {
    let waitedMs = 0;
    let waits = 0;

    async function waitForReset(reason: string, ms: number): Promise<void> {
      session.append({ type: 'limited', step, reason, until: new Date(Date.now() + ms).toISOString() });
      const waiting = sleep(ms, undefined, { signal });
      waitedMs += ms;
      await (waitedMs <= SHORT_WAIT_MS ? waiting : park(waiting));
    }

    return {
      session,
      step,
      signal,
      hosts: options.hosts,
      async awaitSharedLimit(provider) {
        for (;;) {
          const limit = options.limits?.get(provider);
          if (!limit || limit.until <= Date.now()) return;
          await waitForReset(limit.reason, limit.until - Date.now());
        }
      },
      ask: (gate) => ask(session, asking, `${step}-${gate.id}-gate`, gate),
      async awaitBudget() {
        while (!withinBudget(session)) {
          // Agents that reach the cap together share one gate.
          if (raisingBudget) await park(raisingBudget);
          else await (raisingBudget = raiseBudget(session, asking).finally(() => (raisingBudget = undefined)));
        }
      },
      async awaitLimit(reason, retryAfterMs) {
        const backoff = BACKOFF_MS[Math.min(waits++, BACKOFF_MS.length - 1)] ?? 0;
        const ms = waits === 1 ? (retryAfterMs ?? backoff) : Math.max(retryAfterMs ?? 0, backoff);
        const provider = record.agents.get(step)?.provider ?? '';
        const until = Math.max(Date.now() + ms, options.limits?.get(provider)?.until ?? 0);
        options.limits?.set(provider, { reason, until });
        await waitForReset(reason, ms);
      },
      reconfigure: () => preflight(session, asking),
    };
  }

  async function perform({ name, kind, input }: StepRequest, meaning: string): Promise<unknown> {
    if (kind === 'gate') return ask(session, asking, name, input as Gate, meaning);
    session.append({ type: 'step-started', step: name, kind });
    const result = await handlers[kind]?.(input as never, contextFor(name));
    // A killed command can look like a failed one.
    signal.throwIfAborted();
    return session.append({ type: 'step-done', step: name, kind, hash: meaning, result: result ?? null });
  }

  function readMail(): void {
    for (const { message, remove } of session.inbox.messages()) {
      if (message.type === 'stop') stop({ type: 'stopped' });
      else if (message.type === 'back') {
        if (hasBegun(record, message.phase)) return stop({ ...message, remove });
        // An earlier one has taken the run back that far already.
        remove();
      } else {
        session.append(message);
        remove();
      }
    }
  }

  async function begin(): Promise<void> {
    await preflight(session, asking);
    signal.throwIfAborted();
    const hooks: PlayHooks = {
      start: (request, meaning) => spawn(() => perform(request, meaning)),
      onSettled: checkIdle,
    };
    const { id, results } = record;
    playback = options.play?.(session, hooks) ?? play(flow, { id, input: record.flow.input as never, results }, hooks);
    void playback.ending.then((ending) => {
      if (ending.type !== 'diverged') return stop(ending);
      playback = undefined;
      spawn(() => reenter(session, asking, ending.at).then(() => stop({ type: 'rewound' })));
    });
  }

  const interrupt = () => stop({ type: running === 0 && record.gates.size > 0 ? 'waiting' : 'interrupted' });
  options.signal?.addEventListener('abort', interrupt);
  if (options.signal?.aborted) interrupt();
  session.mail.on('change', readMail);
  readMail();
  spawn(begin);

  const why = await stopped;
  session.mail.off('change', readMail);
  options.signal?.removeEventListener('abort', interrupt);
  playback?.halt();
  controller.abort();
  await Promise.all(tasks);
  return why;
}
