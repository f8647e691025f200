import { randomUUID } from 'node:crypto';
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PlayHooks } from '../../engine/attempt.ts';
import type { Ending, Playback, Recorded } from '../../engine/replay.ts';
import type { Session } from '../../engine/session.ts';
import { EXIT, KairosError, messageOf, UsageError } from '../../lib/errors.ts';
import type { StepRequest } from '../../engine/flow.ts';
import {
  type FlowActivities,
  type FlowEnding,
  type FlowStart,
  flowWorkflowId,
  type Held,
  type StepCall,
  workerQueue,
} from '../protocol.ts';
import { untilAnswered, type WorkerContext, withHeartbeat } from './context.ts';

/** What a worker does around each step, before it begins and before the flow has its result. */
export type AroundStep = (request: StepRequest, step: () => Promise<void>) => Promise<void>;

interface RunningFlow {
  step(call: StepCall): Promise<Recorded[]>;
  settle(seen: number, begun: number): void;
}

const CLOSING_MS = 5_000;
const POLL_MS = 50;

const recorded = (results: Recorded[]) => results.map(({ step, hash, result }) => ({ step, hash, result }));

function endingOf(ending: Exclude<FlowEnding, { type: 'halted' }>): Ending {
  if (ending.type !== 'fault') return ending;
  const Failure = ending.exitCode === EXIT.usage ? UsageError : KairosError;
  return { type: 'fault', error: new Failure(ending.message, ending.hint) };
}

/** Runs flows as Temporal workflows, behind the engine's `Playback` interface. */
export function openFlowRunner({ client, codec, fleet, name }: WorkerContext) {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const running = new Map<string, RunningFlow>();

  function play({ record }: Session, hooks: PlayHooks, around: AroundStep): Playback {
    const held = randomUUID();
    const workflowId = flowWorkflowId(fleet.queue, record.id, name);
    const changes = new EventEmitter().setMaxListeners(0);
    const steps = new Map<string, Promise<void>>();
    let begun = 0;
    let settledAt: { seen: number; begun: number } | undefined;
    let halted = false;

    async function perform({ request, meaning, from }: StepCall): Promise<void> {
      if (halted) return;
      begun++;
      hooks.start(request, meaning);
      const isDone = () => record.results.slice(from).some(({ step }) => step === request.name);
      while (!halted && !isDone()) await once(changes, 'change');
    }

    running.set(held, {
      async step(call) {
        const { request, from } = call;
        // Temporal may ask again for a step whose answer it lost.
        if (!steps.has(request.name))
          steps.set(
            request.name,
            around(request, () => perform(call)),
          );
        await steps.get(request.name);
        return halted ? [] : recorded(record.results.slice(from));
      },
      settle(seen, count) {
        settledAt = { seen, begun: count };
        hooks.onSettled();
      },
    });
    codec.open(held);

    const { flow, input } = record.flow;
    const start: FlowStart = { held, run: record.id, flow, input, results: recorded(record.results) };
    const options = { workflowId, taskQueue: workerQueue(fleet.queue, name), args: [start] };
    const started = untilAnswered(
      client,
      () => client.workflow.start('flow', { ...options, workflowIdConflictPolicy: 'TERMINATE_EXISTING' }),
      signal,
    );
    const ended = started
      .then((handle) => untilAnswered(client, () => handle.result() as Promise<Held<{ ending: FlowEnding }>>, signal))
      .then(
        ({ ending }) => ending,
        (error): FlowEnding => ({ type: 'fault', message: `The run's workflow ended early: ${messageOf(error)}` }),
      )
      .finally(() => {
        running.delete(held);
        codec.close(held);
      });

    return {
      ending: new Promise((resolve) => {
        void ended.then((ending) => !halted && ending.type !== 'halted' && resolve(endingOf(ending)));
      }),
      advance: () => void changes.emit('change'),
      get settled() {
        return settledAt?.seen === record.results.length && settledAt.begun === begun;
      },
      halt() {
        if (!halted && running.has(held))
          started.then((handle) => untilAnswered(client, () => handle.signal('halt', held), signal)).catch(() => {});
        halted = true;
        changes.emit('change');
      },
    };
  }

  const activities: FlowActivities = {
    step: (call) =>
      withHeartbeat(async () => ({ held: call.held, results: (await running.get(call.held)?.step(call)) ?? [] })),
  };
  const settled = (_: unknown, held: string, seen: number, begun: number) => running.get(held)?.settle(seen, begun);

  /** Gives halted flows a moment to end. One that does not is ended by its run's next holder. */
  async function close(): Promise<void> {
    for (let waited = 0; running.size > 0 && waited < CLOSING_MS; waited += POLL_MS) await sleep(POLL_MS);
    closing.abort();
  }

  return { play, close, activities, sinks: { playback: { settled: { fn: settled } } } };
}

export type FlowRunner = ReturnType<typeof openFlowRunner>;
