import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentCall } from '../../engine/host.ts';

/** A longer wait would cost more time than the cache is worth. */
const MOST_WAIT_MS = 4000;

const beingCached = new Map<string, Promise<void>>();

/**
 * A prompt is in the cache once the reply to it has begun. So of the calls that start with the same text, the first
 * goes at once and the others wait for `ready`. Each calls `cached` when its reply begins or its call ends.
 */
export function sharePrefix({ route, system, brief, sharedLength }: AgentCall): {
  ready?: Promise<void>;
  cached: () => void;
} {
  if (!sharedLength) return { cached() {} };
  const key = hash('sha256', JSON.stringify([route.model, system, brief.slice(0, sharedLength)]));
  const first = beingCached.get(key);
  if (first) return { ready: Promise.race([first, sleep(MOST_WAIT_MS, undefined, { ref: false })]), cached() {} };
  let cached!: () => void;
  const waiting = new Promise<void>((resolve) => (cached = resolve)).then(() => void beingCached.delete(key));
  beingCached.set(key, waiting);
  return { cached };
}
