import { once } from 'node:events';
import { constants } from 'node:os';
import { killGroup, spawnOwned } from '../../lib/processes.ts';
import type { CommandResult } from '../types.ts';
import { readLines, trimmedOutput } from './output.ts';

export interface Execution {
  script: string;
  /** The folder that the script changes to. Output names files relative to it. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
  mask: (line: string) => string;
  onLine?: (line: string) => void;
}

const TIMED_OUT = 124;
/** A daemon that left the process group can hold the output open for ever. */
const DRAIN_MS = 2000;

/** Runs a shell script to its end or its time limit. An abort kills it, and throws once it is gone. */
export async function execute({
  script,
  cwd,
  env,
  timeoutMs,
  signal,
  mask,
  onLine,
}: Execution): Promise<CommandResult> {
  signal.throwIfAborted();
  const start = performance.now();
  const child = spawnOwned('bash', ['--norc', '-c', `exec 2>&1 </dev/null; ${script}`], { cwd: '/', env });
  const output = trimmedOutput();
  const shortened = (line: string) =>
    line.replaceAll(`file://${cwd}/`, '').replaceAll(`${cwd}/`, '').replaceAll(cwd, '.');
  for (const stream of [child.stdout, child.stderr]) {
    readLines(stream, (raw) => {
      const line = mask(raw);
      onLine?.(line);
      output.add(line.includes(cwd) ? shortened(line) : line);
    });
  }

  let timedOut = false;
  const kill = () => killGroup(child);
  let timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  child.once('exit', () => {
    clearTimeout(timer);
    timer = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MS);
  });
  signal.addEventListener('abort', kill);
  try {
    await once(child, 'close');
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
  }
  signal.throwIfAborted();

  if (timedOut) output.add(`[Stopped at the time limit of ${timeoutMs / 1000} s]`);
  const exitCode = timedOut ? TIMED_OUT : (child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL']);
  return { exitCode, output: output.text(), timedOut, durationMs: Math.round(performance.now() - start) };
}
