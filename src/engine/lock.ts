import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../workspace/lock.ts';

export function isLocked(path: string): boolean {
  const release = tryLock(path, { shared: true });
  release?.();
  return !release;
}

/** Gives the function that releases the lock, or undefined while another holder has it. */
export async function acquireLock(path: string): Promise<(() => void) | undefined> {
  for (;;) {
    const release = tryLock(path);
    if (release || isLocked(path)) return release;
    // A reader was only testing the lock, so try again.
    await sleep(5);
  }
}
