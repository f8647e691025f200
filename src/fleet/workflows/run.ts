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
import { type Letter, NO_TIME_LIMIT_MS, type RunActivities, type RunStart, workerQueue } from '../protocol.ts';

const BACKOFF_MS = [2_000, 10_000, 60_000, 300_000];
const MOST_FAULTS_AT_HOME = 2;

/** A run's life: it waits here for letters, holding nothing, and goes to a worker whenever it can move. */
export async function run(start: RunStart): Promise<void> {
  const { run: id, patienceMs } = start;
  const { taskQueue } = workflowInfo();
  const answers = { ...start.answers };
  let { home, letters = [], moving = false } = start;
  let isHeld = false;
  let faults = 0;
  const received = new Set(letters.map((letter) => letter.id));

  function activitiesOf(worker: string | undefined): RunActivities {
    const place = worker && { taskQueue: workerQueue(taskQueue, worker), scheduleToStartTimeout: patienceMs / 2 };
    return proxyActivities<RunActivities>({
      ...place,
      startToCloseTimeout: NO_TIME_LIMIT_MS,
      heartbeatTimeout: patienceMs,
      retry: { maximumAttempts: 1 },
    });
  }

  function receive(letter: Letter): void {
    if (received.has(letter.id)) return;
    received.add(letter.id);
    letters.push(letter);
    for (const [gate, answer] of Object.entries(letter.answers)) answers[gate] ??= answer;
    // A letter is kept until a worker has pushed a record with it, so one that does not arrive now comes later.
    if (isHeld)
      activitiesOf(home)
        .deliver(id, letter)
        .catch(() => {});
  }

  function refuseSecondAnswer(letter: Letter): void {
    const first = Object.keys(letter.answers).flatMap((gate) => answers[gate] ?? [])[0];
    if (first && !received.has(letter.id)) throw new Error(`The gate was already answered: ${first}.`);
  }

  setHandler(defineSignal('send'), receive);
  setHandler(defineUpdate('answer'), receive, { validator: refuseSecondAnswer });
  setHandler(defineUpdate('take'), (worker: string) => {
    home = worker;
    isHeld = true;
    return letters;
  });

  async function recover(error: unknown): Promise<void> {
    if (!(error instanceof ActivityFailure)) throw error;
    // After a lost heartbeat the same worker is asked first: it may have been the server that was away.
    if (error.cause instanceof TimeoutFailure) {
      if (error.cause.timeoutType === 'SCHEDULE_TO_START') home = undefined;
      return;
    }
    const before = received.size;
    await condition(() => received.size > before, BACKOFF_MS[Math.min(faults++, BACKOFF_MS.length - 1)] ?? 0);
    if (faults >= MOST_FAULTS_AT_HOME) home = undefined;
  }

  for (;;) {
    await condition(() => moving || letters.some(({ wakes }) => wakes));
    if (workflowInfo().continueAsNewSuggested) await continueAsNew({ ...start, home, letters, answers, moving });
    moving = true;
    const held = await activitiesOf(home)
      .hold(id)
      .finally(() => (isHeld = false))
      .catch(recover);
    if (!held) continue;
    faults = 0;
    letters = letters.filter((letter) => !held.taken.includes(letter.id));
    // Only a worker that is shutting down hands a run back in this state.
    moving = held.state === 'interrupted';
    if (moving) home = undefined;
    if (held.state === 'done' && !letters.some(({ wakes }) => wakes)) return;
  }
}
