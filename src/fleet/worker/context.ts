import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Limits } from '../../engine/attempt.ts';
import type { Fleet } from '../fleet.ts';
import { isNamed, sdk } from '../sdk.ts';
import type { HoldingCodec } from './codec.ts';

/** What all parts of one worker share. */
export interface WorkerContext {
  name: string;
  fleet: Fleet;
  client: Client;
  codec: HoldingCodec;
  limits: Limits;
  /** Aborts when the worker is told to stop. */
  stopping: AbortSignal;
  say: (line: string) => void;
}

export const HEARTBEAT_MS = 2_000;
const RETRY_MS = 1_000;
/** Errors that come from a working server, so a retry would not help. */
const FINAL = ['WorkflowNotFoundError', 'WorkflowFailedError'];

/** Tries a call to Temporal until the server answers it, or the signal aborts. */
export async function untilAnswered<T>(client: Client, call: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await client.connection.withAbortSignal(signal, call);
    } catch (error) {
      if (FINAL.some((name) => isNamed(error, name))) throw error;
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

/** Runs an activity's work and sends heartbeats. The signal aborts if Temporal cancels the activity. */
export async function withHeartbeat<T>(work: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
  const context = sdk('activity').Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  return work(context.cancellationSignal).finally(() => clearInterval(timer));
}
