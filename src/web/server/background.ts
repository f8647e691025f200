import type { DriveOptions } from '../../flows/drive.ts';
import { messageOf } from '../../lib/errors.ts';

/** Drives runs behind the requests that set them going. */
export interface Pilot {
  /** Resolves once the run has begun to move, or another process has taken what was sent. */
  go(move: (options: DriveOptions) => Promise<unknown>): Promise<void>;
  /** Resolves when no run is being driven. After the signal aborts, each is left where `resume` goes on. */
  landed(): Promise<unknown>;
}

export function createPilot(signal: AbortSignal): Pilot {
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
    landed: () => Promise.all(moving),
  };
}
