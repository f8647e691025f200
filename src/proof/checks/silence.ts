import type { Snapshot } from '../../workspace/types.ts';
import type { ProofContext } from '../types.ts';
import { type Check, type CheckRun, type RunOptions, runCheck } from './run.ts';

/** Runs a suite, and stops it once it has printed nothing for `silenceMs`. */
export async function runUntilSilent(
  context: ProofContext,
  check: Check,
  at: Snapshot,
  silenceMs: number,
  options: RunOptions = {},
): Promise<CheckRun & { silent?: boolean }> {
  const silence = new AbortController();
  const started = performance.now();
  const timer = setTimeout(() => silence.abort(), silenceMs);
  try {
    return await runCheck(context, check, at, { ...options, signal: silence.signal, onLine: () => timer.refresh() });
  } catch (error) {
    if (!silence.signal.aborted || context.signal?.aborted) throw error;
    const output = `[Stopped after ${silenceMs / 1000} s of silence]`;
    const durationMs = Math.round(performance.now() - started);
    return { ...check, exitCode: 124, timedOut: true, silent: true, durationMs, output };
  } finally {
    clearTimeout(timer);
  }
}
