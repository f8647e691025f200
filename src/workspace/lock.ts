import { closeSync, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const POLL_MS = 25;

/** Takes a lock that the system frees when its holder dies. Gives a function that frees it, or undefined if it is taken. */
export function tryLock(path: string, { shared = false } = {}): (() => void) | undefined {
  const native: { tryLock(file: number, options: { shared: boolean }): boolean } = createRequire(import.meta.url)(
    'fs-native-extensions',
  );
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, 'a+');
  if (native.tryLock(file, { shared })) return () => closeSync(file);
  closeSync(file);
  return undefined;
}

/** Waits for the lock, which other processes share, and runs `work` while holding it. */
export async function withLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    const release = tryLock(path);
    if (release) return work().finally(release);
    await setTimeout(POLL_MS, undefined, { signal });
  }
}
