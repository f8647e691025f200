import { hash } from 'node:crypto';
import { createRun, type Flow, type Outcome, type StepRequest } from './flow.ts';
import type { Gate } from './gate.ts';

/** Keys of a step's input that hold wording, which may change between versions without changing what it means. */
const WORDING = new Set(['brief', 'message', 'texts', 'report', 'roles', 'sharesBrief', 'topics']);

function meaningOf({ kind, input }: StepRequest): string {
  const meaning =
    kind === 'gate'
      ? [(input as Gate).id, (input as Gate).diff?.tree]
      : Object.entries(input as object).filter(([key, value]) => !WORDING.has(key) && value !== undefined);
  return hash('sha256', JSON.stringify([kind, meaning])).slice(0, 16);
}

export interface Recorded {
  step: string;
  hash: string;
  result: unknown;
}

export type Ending =
  | { type: 'done'; outcome: Outcome }
  /** The flow no longer asks for the result at this index, or asks for it with another meaning. */
  | { type: 'diverged'; at: number }
  | { type: 'fault'; error: unknown };

export interface Playback {
  ending: Promise<Ending>;
  /** Call when a result has been appended. */
  advance(): void;
  /** Whether every result has been handed back, and the flow has had its turn to ask for more. */
  readonly settled: boolean;
  /** Stops giving results to the flow. */
  halt(): void;
}

/**
 * Calls a flow and hands it `results` in order, one per turn of the event loop, so that parallel work goes the same
 * way each time. A step with no recorded result is given to `start` once replay has caught up; its result must
 * then be appended to `results`.
 */
export function play<Input>(
  flow: Flow<Input>,
  { id, input, results }: { id: string; input: Input; results: readonly Recorded[] },
  hooks: { start(request: StepRequest, meaning: string): void; onSettled(): void },
): Playback {
  const asked = new Map<string, { meaning: string; resolve(result: unknown): void }>();
  const unstarted = new Map<string, () => void>();
  let position = 0;
  let scheduled = false;
  let halted = false;
  let end: (ending: Ending) => void;
  const ending = new Promise<Ending>((resolve) => {
    end = (how) => {
      halted = true;
      resolve(how);
    };
  });

  function advance(): void {
    if (scheduled) return;
    scheduled = true;
    setImmediate(turn);
  }

  function turn(): void {
    scheduled = false;
    if (halted) return;
    const next = results[position];
    if (!next) {
      const starts = [...unstarted.values()];
      unstarted.clear();
      for (const start of starts) start();
      return hooks.onSettled();
    }
    const waiter = asked.get(next.step);
    if (waiter?.meaning !== next.hash) return end({ type: 'diverged', at: position });
    position++;
    asked.delete(next.step);
    unstarted.delete(next.step);
    // A copy, since a flow may change what it is handed.
    waiter.resolve(structuredClone(next.result));
    advance();
  }

  const run = createRun(id, (request) => {
    const meaning = meaningOf(request);
    const asAsked = { ...request, input: structuredClone(request.input) };
    unstarted.set(request.name, () => hooks.start(asAsked, meaning));
    advance();
    return new Promise((resolve) => asked.set(request.name, { meaning, resolve }));
  });

  Promise.resolve()
    .then(() => flow(run, structuredClone(input)))
    .then(
      (outcome) => end(position < results.length ? { type: 'diverged', at: position } : { type: 'done', outcome }),
      (error) => end({ type: 'fault', error }),
    );

  return {
    ending,
    advance,
    get settled() {
      return !scheduled;
    },
    halt() {
      halted = true;
    },
  };
}
