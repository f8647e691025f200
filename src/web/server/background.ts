import type { Move } from '../../app/drive.ts';
import { messageOf } from '../../lib/errors.ts';

/** Drives runs in the background, so that a request can be answered at once. */
export interface BackgroundRuns {
  /** Resolves once the run has begun to move, or another process has taken what was sent. */
  go(move: Move): Promise<void>;
  /** Resolves when no run is being driven. After the signal aborts, each is left where `resume` goes on. */
  settled(): Promise<unknown>;
}

export function backgroundRuns(signal: AbortSignal): BackgroundRuns {
  const moving = new Set<Promise<unknown>>();
  return {
    go: (move) =>
      new Promise((resolve, reject) => {
        let hasMoved = false;
        const moved = () => {
          hasMoved = true;
          resolve();
        };
        const work: Promise<unknown> = move({ signal, waitOutLimits: true, listeners: [moved] })
          .then(moved, (error) => (hasMoved ? console.error(messageOf(error)) : reject(error)))
          .finally(() => moving.delete(work));
        moving.add(work);
      }),
    settled: () => Promise.all(moving),
  };
}
