import { defineSignal, proxyActivities, proxySinks, setHandler } from '@temporalio/workflow';
import { play } from '../../engine/replay.ts';
import { KairosError, messageOf } from '../../lib/errors.ts';
import { definitionOf } from '../../flows/index.ts';
import type { StepRequest } from '../../engine/flow.ts';
import {
  type FlowActivities,
  type FlowEnding,
  type FlowSinks,
  type FlowStart,
  type Held,
  NO_TIME_LIMIT_MS,
} from '../protocol.ts';

/** A step whose task or result is lost on the way is asked for again after this long. It still runs only once. */
const STEP_HEARTBEAT_MS = 15_000;

function faultOf(error: unknown): FlowEnding {
  if (error instanceof KairosError)
    return { type: 'fault', message: error.message, hint: error.hint, exitCode: error.exitCode };
  return { type: 'fault', message: messageOf(error), hint: error instanceof Error ? error.stack : undefined };
}

/** Plays a flow over its journal, on the worker that holds the run. Each further step is an activity there. */
export async function flow({
  held,
  run,
  input,
  results,
  flow: name,
}: FlowStart): Promise<Held<{ ending: FlowEnding }>> {
  let end!: (ending: FlowEnding) => void;
  const ended = new Promise<FlowEnding>((resolve) => (end = resolve));
  setHandler(defineSignal<[string]>('halt'), (playback) => {
    if (playback === held) end({ type: 'halted' });
  });
  let begun = 0;

  async function perform(request: StepRequest, meaning: string): Promise<void> {
    const from = results.length;
    const { step } = proxyActivities<FlowActivities>({
      activityId: request.name,
      startToCloseTimeout: NO_TIME_LIMIT_MS,
      heartbeatTimeout: STEP_HEARTBEAT_MS,
      retry: { maximumInterval: STEP_HEARTBEAT_MS },
    });
    const reply = await step({ held, request, meaning, from });
    // Results must keep the journal's order, whichever activity ends first.
    results.push(...reply.results.slice(results.length - from));
    playback.advance();
  }

  const playback = play(
    await definitionOf(name).flow(),
    { id: run, input: input as never, results },
    {
      start(request, meaning) {
        begun++;
        perform(request, meaning).catch((error) => end(faultOf(error)));
      },
      onSettled: () => proxySinks<FlowSinks>().playback.settled(held, results.length, begun),
    },
  );
  void playback.ending.then((ending) => end(ending.type === 'fault' ? faultOf(ending.error) : ending));
  const ending = await ended;
  playback.halt();
  return { held, ending };
}
