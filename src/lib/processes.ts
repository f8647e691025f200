import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { hasCode } from './errors.ts';

// The pipe closes however the engine ends, `kill -9` included. Unlike a parent-death signal, this works on macOS too.
const WATCHDOG = 'while read -r line; do targets=$line; done; for target in $targets; do kill -s KILL -- $target; done';

const targets = new Set<number>();
let watchdog: ChildProcess | undefined;

/** A shell that outlives the engine, and does not keep it alive. */
function startWatcher(script: string, ...args: string[]): ChildProcess {
  const watcher = spawn('/bin/sh', ['-c', script, 'kairos', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
  });
  watcher.unref();
  (watcher.stdin as Socket).on('error', () => {}).unref();
  return watcher;
}

function tellWatchdog(): void {
  watchdog ??= startWatcher(WATCHDOG);
  watchdog.stdin?.write(`${[...targets].join(' ')}\n`);
}

/** Has a temporary folder removed when the engine ends, after its processes. Call the result once it is gone. */
export function removeWithEngine(folder: string): () => void {
  const watcher = startWatcher('read -r gone || { sleep 1; rm -rf -- "$1"; }', folder);
  return () => void watcher.stdin?.end('gone\n');
}

/** Has a process (or a group, if negative) killed when the engine ends. Call the result once it has ended. */
function endWithEngine(target: number): () => void {
  targets.add(target);
  tellWatchdog();
  return () => {
    targets.delete(target);
    tellWatchdog();
  };
}

export function killGroup(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

/** Starts a program in a process group of its own. The whole group ends with the program, or with the engine. */
export function spawnOwned(
  program: string,
  args: readonly string[],
  options: { cwd?: string; env: NodeJS.ProcessEnv },
): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { ...options, detached: true });
  if (child.pid !== undefined) {
    const release = endWithEngine(-child.pid);
    child.once('exit', () => {
      killGroup(child);
      release();
    });
  }
  return child;
}
