import { availableParallelism } from 'node:os';
import type { ProofContext } from '../types.ts';

/** Work that was begun before it is known to be needed. */
export interface Beside<T> {
  /** Undefined after a fault, which comes up again when the work is done in its turn. */
  result: Promise<T | undefined>;
  stop(): Promise<unknown>;
}

/** Starts work that runs tests while other tests run, where the two can't disturb each other. */
export function startBeside<T>(context: ProofContext, work: (own: ProofContext) => Promise<T>): Beside<T> | undefined {
  if (!context.workspace.keepsCommandsApart || availableParallelism() === 1) return undefined;
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, ...(context.signal ? [context.signal] : [])]);
  const result = work({ ...context, signal, onProgress: undefined }).catch(() => undefined);
  return {
    result,
    stop() {
      stopping.abort();
      return result;
    },
  };
}
