import {
  ActivityFailure,
  condition,
  continueAsNew,
  defineSignal,
  defineUpdate,
  proxyActivities,
  setHandler,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { type RunMessage, NO_TIME_LIMIT_MS, type RunActivities, type RunStart, workerQueue } from '../protocol.ts';

const BACKOFF_MS = [2_000, 10_000, 60_000, 300_000];
const MOST_FAULTS_AT_HOME = 2;

/** One run's workflow. It waits for messages without using a worker's slot, and gives the run to a worker when it can go on. */
export async function run(start: RunStart): Promise<void> {
  const { run: id, patienceMs } = start;
  const { taskQueue } = workflowInfo();
  const answers = { ...start.answers };
  let { home, letters: messages = [], moving = false } = start;
  let isHeld = false;
  let faults = 0;
  const received = new Set(messages.map((message) => message.id));

  function activitiesOf(worker: string | undefined): RunActivities {
    const place = worker && { taskQueue: workerQueue(taskQueue, worker), scheduleToStartTimeout: patienceMs / 2 };
    return proxyActivities<RunActivities>({
      ...place,
      startToCloseTimeout: NO_TIME_LIMIT_MS,
      heartbeatTimeout: patienceMs,
      retry: { maximumAttempts: 1 },
    });
  }

  function receive(message: RunMessage): void {
    if (received.has(message.id)) return;
    received.add(message.id);
    messages.push(message);
    for (const [gate, answer] of Object.entries(message.answers)) answers[gate] ??= answer;
    // A message is kept until a checkpoint includes it, so a failed delivery is repeated later.
    if (isHeld)
      activitiesOf(home)
        .deliver(id, message)
        .catch(() => {});
  }

  function refuseSecondAnswer(message: RunMessage): void {
    const first = Object.keys(message.answers).flatMap((gate) => answers[gate] ?? [])[0];
    if (first && !received.has(message.id)) throw new Error(`The gate was already answered: ${first}.`);
  }

  setHandler(defineSignal<[RunMessage]>('send'), receive);
  setHandler(defineUpdate<void, [RunMessage]>('answer'), receive, { validator: refuseSecondAnswer });
  setHandler(defineUpdate<RunMessage[], [string]>('take'), (worker) => {
    home = worker;
    isHeld = true;
    return messages;
  });

  async function recover(error: unknown): Promise<void> {
    if (!(error instanceof ActivityFailure)) throw error;
    // After a lost heartbeat the same worker is asked first: it may have been the server that was down.
    if (error.cause instanceof TimeoutFailure) {
      if (error.cause.timeoutType === 'SCHEDULE_TO_START') home = undefined;
      return;
    }
    const before = received.size;
    await condition(() => received.size > before, BACKOFF_MS[Math.min(faults++, BACKOFF_MS.length - 1)] ?? 0);
    if (faults >= MOST_FAULTS_AT_HOME) home = undefined;
  }

  for (;;) {
    await condition(() => moving || messages.some(({ wakes }) => wakes));
    if (workflowInfo().continueAsNewSuggested)
      await continueAsNew({ ...start, home, letters: messages, answers, moving });
    moving = true;
    const held = await activitiesOf(home)
      .hold(id)
      .finally(() => (isHeld = false))
      .catch(recover);
    if (!held) continue;
    faults = 0;
    messages = messages.filter((message) => !held.taken.includes(message.id));
    // Only a worker that is shutting down hands a run back in this state.
    moving = held.state === 'interrupted';
    if (moving) home = undefined;
    if (held.state === 'done' && !messages.some(({ wakes }) => wakes)) return;
  }
}
