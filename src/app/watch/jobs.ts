import { EventEmitter, once } from 'node:events';
import pLimit from 'p-limit';
import { messageOf } from '../../lib/errors.ts';

/** The runs that this process drives, a few at a time, while passes go on beside them. */
export function openJobs(parallel: number, signal: AbortSignal, say: (line: string) => void) {
  const inSlot = pLimit(parallel);
  const changes = new EventEmitter();
  const active = new Map<string, { stop: AbortController; ended: Promise<void> }>();
  const started = new Set<string>();
  let hasNews = false;

  return {
    has: (id: string) => active.has(id),
    /** `reason` names what makes the run due. Each starts one job, so that a run which can't move does not spin. */
    start(id: string, reason: string, work: (signal: AbortSignal) => Promise<unknown>): void {
      if (active.has(id) || started.has(`${id} ${reason}`)) return;
      started.add(`${id} ${reason}`);
      const stop = new AbortController();
      const either = AbortSignal.any([signal, stop.signal]);
      const ended = inSlot(() => either.aborted || work(either))
        .catch((error) => say(`${id}: ${messageOf(error)}`))
        .then(() => {
          active.delete(id);
          hasNews = true;
          changes.emit('ended');
        });
      active.set(id, { stop, ended });
    },
    /** Pauses every run but these. */
    keepOnly(ids: string[]): void {
      for (const [id, { stop }] of active) if (!ids.includes(id)) stop.abort();
    },
    isIdle: () => active.size === 0 && !hasNews,
    /** Resolves when a job has ended since the last call, or after `ms`. After a full wait, any run may be tried again. */
    async wait(ms: number): Promise<void> {
      if (!hasNews) {
        const timeout = new AbortController();
        const timer = setTimeout(() => timeout.abort(), ms);
        await once(changes, 'ended', { signal: AbortSignal.any([signal, timeout.signal]) }).catch(() =>
          started.clear(),
        );
        clearTimeout(timer);
      }
      hasNews = false;
    },
    async close(): Promise<void> {
      this.keepOnly([]);
      await Promise.all([...active.values()].map(({ ended }) => ended));
    },
  };
}

export type Jobs = ReturnType<typeof openJobs>;
