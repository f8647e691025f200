import { UsageError } from '../lib/errors.ts';
import { definitionOf } from '../flows/index.ts';
import { roleName } from '../lib/role-names.ts';
import { isRemoteRun } from '../engine/remote-run.ts';
import type { Repo } from '../lib/repo.ts';
import { answerGate, refuseAgents } from '../engine/answer.ts';
import type { DriveOptions } from '../flows/drive.ts';
import { deliver } from './drive.ts';
import type { OpenGate, Reply } from '../engine/gate.ts';
import { openInbox } from '../engine/inbox.ts';
import { startOfPhase } from '../engine/rewind.ts';
import { checkRequest } from './start.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';

/** Answers a gate, and takes the run on from there unless another process holds it. */
export function answerAndGoOn(
  repo: Repo,
  id: string,
  gate: OpenGate,
  reply: Reply,
  options: DriveOptions,
): Promise<RunSummary> {
  answerGate(repo, id, gate, reply);
  return deliver(repo, id, options, ({ gates }) => gates.every(({ key }) => key !== gate.key));
}

/** Ends the run's agents and commands. All that it has done is kept, and it can be resumed. */
export async function stopRun(repo: Repo, run: RunSummary): Promise<RunSummary> {
  refuseAgents();
  if (run.state === 'stopped') return run;
  if (run.state === 'done') throw new UsageError(`${run.id} is done, so there is nothing to stop.`);
  const inbox = openInbox(repo, run.id);
  inbox.send({ type: 'stop' });
  return deliver(repo, run.id, {}, () => !inbox.holds('stop'));
}

/** Gives a correction to the working agent, and to every later one. */
export async function tellRun(repo: Repo, { id, state }: RunSummary, text: string): Promise<void> {
  if (state === 'done') throw new UsageError(`${id} is done.`, `Reopen it: kairos revise ${id} "<text>"`);
  openInbox(repo, id).send({ type: 'told', text: checkRequest(text) });
  if (isRemoteRun(repo, id)) await (await import('../fleet/send.ts')).forward(repo, id, { wakes: false });
}

/** Does a phase again, and all that came after it. */
export async function sendBack(repo: Repo, id: string, typed: string, options: DriveOptions): Promise<RunSummary> {
  refuseAgents();
  const record = await openStore(repo).record(id);
  const name = roleName(typed);
  const phase = definitionOf(record.flow.flow).phases?.find(({ roles }) => roles.includes(name))?.name ?? name;
  startOfPhase(record, phase);
  const inbox = openInbox(repo, id);
  inbox.send({ type: 'back', phase });
  return deliver(repo, id, options, () => !inbox.holds('back'));
}
