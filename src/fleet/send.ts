import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { Reopening } from '../engine/attempt.ts';
import { openInbox } from '../engine/inbox.ts';
import { runPaths } from '../engine/layout.ts';
import { acquireLock } from '../engine/lock.ts';
import { openStore, savedSummary } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { KairosError, messageOf } from '../lib/errors.ts';
import { listDirectory } from '../lib/files.ts';
import { loadSettings } from '../settings/settings.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { checkpointer, checkpointOf } from './checkpoint.ts';
import { currentFleet, type Fleet } from './fleet.ts';
import { remotePaths, holderOf, type Sent } from '../engine/remote-run.ts';
import { dropUploads, newMessageId, noteAnswers, packUpload } from './upload.ts';
import { type RunMessage, type RunStart, runWorkflowId } from './protocol.ts';
import { PushRejected } from './remote.ts';
import { isNamed, sdk, unreachable, withClient } from './sdk.ts';

export interface SendOptions extends Partial<Pick<RunMessage, 'wakes' | 'unattended' | 'pool'>> {
  reopening?: Reopening;
}

type WorkflowStart = { workflowId: string; taskQueue: string; args: [RunStart] };

/** How long to wait for a worker to accept a Temporal update. */
const UPDATE_MS = 10_000;

/** Gives a local run to the fleet. From then on only workers drive it. */
async function handOver(fleet: Fleet, id: string): Promise<void> {
  const { repo } = fleet;
  if (checkpointOf(repo, id)) return;
  const release = await acquireLock(runPaths(repo, id).lock);
  if (!release) throw new KairosError(`${id} is open in another process.`);
  try {
    // All workers need the same secret to recognise the run's comments.
    openOutbox(repo, id).secret();
    mkdirSync(remotePaths(repo, id).folder, { recursive: true });
    await checkpointer(fleet, id)();
  } catch (error) {
    if (!(error instanceof PushRejected)) throw error;
    rmSync(remotePaths(repo, id).folder, { recursive: true });
    throw new KairosError(`The fleet has another run named ${id}.`, 'Stop this one, and start it anew with --again.');
  } finally {
    release();
  }
}

/** Gives the workflow's reason if it refuses the message. */
async function post(client: Client, workflow: WorkflowStart, message: RunMessage): Promise<string | undefined> {
  const start = { ...workflow, workflowIdConflictPolicy: 'USE_EXISTING' as const };
  if (Object.keys(message.answers).length > 0) {
    const startWorkflowOperation = new (sdk('client').WithStartWorkflowOperation)('run', start);
    const update = () => client.workflow.executeUpdateWithStart('answer', { args: [message], startWorkflowOperation });
    try {
      await client.connection.withDeadline(Date.now() + UPDATE_MS, update);
      return undefined;
    } catch (error) {
      if (isNamed(error, 'WorkflowUpdateFailedError')) return messageOf(error.cause);
      console.error('No worker has confirmed the answer. Temporal keeps it, and it counts unless another came first.');
    }
  }
  await client.workflow.signalWithStart('run', { ...start, signal: 'send', signalArgs: [message] });
  return undefined;
}

/** Sends the run's workflow all the input that is waiting here. */
export async function send(client: Client, fleet: Fleet, id: string, options: SendOptions): Promise<void> {
  const { repo, queue } = fleet;
  const { reopening, wakes = true, unattended, pool } = options;
  await handOver(fleet, id);
  const inbox = openInbox(repo, id);
  const answered = (savedSummary(repo, id)?.gates ?? []).flatMap((gate) => {
    const reply = inbox.replyTo(gate.key);
    return reply ? { gate, said: `${reply.choice}, by ${reply.by} (${reply.via})` } : [];
  });
  const stops = inbox.holds('stop');
  const gates = answered.map(({ gate }) => gate);
  const upload = await packUpload(repo, id, gates, reopening);
  const message: RunMessage = {
    id: newMessageId(gates),
    hasParcel: !upload.isEmpty,
    answers: Object.fromEntries(answered.map(({ gate, said }) => [gate.key, said])),
    wakes: wakes || stops || answered.length > 0,
    unattended,
    pool,
  };
  if (message.hasParcel) await upload.push(fleet, message.id);

  const patienceMs = loadSettings(repo).get('worker-timeout') * 1000;
  const args: [RunStart] = [{ run: id, home: holderOf(repo, id).worker, patienceMs }];
  const start = { workflowId: runWorkflowId(queue, id), taskQueue: queue, args };
  const refusal = await post(client, start, message).catch((error) =>
    Promise.reject(unreachable(fleet.address, error)),
  );
  upload.clear(refusal === undefined);
  if (refusal !== undefined) {
    await dropUploads(fleet, id, [message.id]);
    throw new KairosError(refusal);
  }
  noteAnswers(repo, id, message.id);
  const sent: Sent = { letter: message.id, state: stops ? 'stopped' : 'running' };
  if (message.wakes) writeFile(join(remotePaths(repo, id).sent, `${Date.now()}.json`), JSON.stringify(sent));
}

/** Takes the place of `drive` for a remote run: sends its input, and leaves the work to a worker. */
export async function forward(repo: Repo, id: string, options: SendOptions): Promise<RunSummary> {
  const store = openStore(repo);
  const inbox = openInbox(repo, id);
  const run = await store.summary(id);
  const hasNews = options.reopening || inbox.messages().length > 0 || existsSync(remotePaths(repo, id).consent);
  if (run.state === 'done' && !hasNews) return run;
  const fleet = await currentFleet(repo);
  try {
    await withClient(fleet.address, (client) => send(client, fleet, id, options));
  } catch (error) {
    const isKept = listDirectory(inbox.folder).length > 0;
    if (!(error instanceof KairosError) || !isKept) throw error;
    const kept = `What you sent is kept here. To send it again: kairos resume --run ${id}`;
    throw new KairosError(error.message, [error.hint, kept].filter(Boolean).join('\n'));
  }
  return store.summary(id);
}
