import type { Move } from '../../app/drive.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { messageOf } from '../../lib/errors.ts';

/** Drives runs in the background, so that a request can be answered at once. */
export interface BackgroundRuns {
  /** Resolves once the run has begun to move, or another process has taken what was sent. */
  go(id: string, move: Move): Promise<void>;
  /** Resolves once the run has paused or ended. */
  follow(id: string, move: Move, onEvent?: () => void): Promise<RunSummary>;
  /** Gives up a run that is driven here, so that it can be resumed. */
  pause(id: string): Promise<unknown>;
  /** Resolves when no run is being driven. After the signal aborts, each is left where `resume` goes on. */
  settled(): Promise<unknown>;
}

export function backgroundRuns(closing: AbortSignal): BackgroundRuns {
  const moving = new Set<{ id: string; pausing: AbortController; ended: Promise<unknown> }>();

  function follow(id: string, move: Move, onEvent = () => {}): Promise<RunSummary> {
    const pausing = new AbortController();
    const ended = move({
      signal: AbortSignal.any([closing, pausing.signal]),
      waitOutLimits: true,
      listeners: [onEvent],
    });
    const entry = { id, pausing, ended };
    moving.add(entry);
    return ended.finally(() => moving.delete(entry));
  }

  return {
    follow,
    go: (id, move) =>
      new Promise((resolve, reject) => {
        let hasMoved = false;
        const moved = () => {
          hasMoved = true;
          resolve();
        };
        follow(id, move, moved).then(moved, (error) => (hasMoved ? console.error(messageOf(error)) : reject(error)));
      }),
    pause(id) {
      const own = [...moving].filter((entry) => entry.id === id);
      for (const { pausing } of own) pausing.abort();
      return Promise.allSettled(own.map(({ ended }) => ended));
    },
    settled: () => Promise.allSettled([...moving].map(({ ended }) => ended)),
  };
}
