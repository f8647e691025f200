import { answerGate, checkReply, personIn, refuseAgents } from '../engine/answer.ts';
import { attach, type Material } from '../engine/attachments.ts';
import type { OpenGate, Reply } from '../engine/gate.ts';
import { openInbox } from '../engine/inbox.ts';
import { startOfPhase } from '../engine/rewind.ts';
import type { Session } from '../engine/session.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { definitionOf } from '../flows/index.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { roleName } from '../lib/role-names.ts';
import { deliver, type Move, tellWorker } from './drive.ts';
import { checkRequest, checkText } from './start.ts';
import { ANY_RUN, type Fit, openSyncedStore, RUNNING, UNFINISHED } from './store.ts';

const UNDER_WAY: Fit = {
  description: 'is under way',
  test: ({ state }) => ['running', 'waiting', 'interrupted'].includes(state),
};

/** For each way to steer, the runs that it means when none is named, the likeliest first. */
const FITS = {
  answer: [{ description: 'waits at a gate', test: ({ gates }) => gates.length > 0 }],
  stop: [UNDER_WAY, UNFINISHED],
  resume: [
    { description: 'is paused', test: ({ state }) => state !== 'done' && state !== 'running' },
    UNFINISHED,
    ANY_RUN,
  ],
  tell: [RUNNING, UNDER_WAY, UNFINISHED],
  back: [UNFINISHED, ANY_RUN],
} satisfies Record<string, Fit[]>;

export function findRunTo(action: keyof typeof FITS, repo: Repo, name?: string): Promise<RunSummary> {
  refuseAgents();
  return openSyncedStore(repo).find(name, ...FITS[action]);
}

/** A reply as the person gives it. Kairos adds who they are. */
export type Decision = Omit<Reply, 'by' | 'via'>;

const replyOf = async (repo: Repo, decision: Decision, via: string): Promise<Reply> => ({
  ...decision,
  text: checkText(decision.text),
  by: await personIn(repo),
  via,
});

/** Answers a gate. The move takes the run on from there, unless another process holds it. */
export async function answerRun(
  repo: Repo,
  id: string,
  gate: OpenGate,
  decision: Decision,
  { via, material = [] }: { via: string; material?: Material[] },
): Promise<Move> {
  const reply = await replyOf(repo, decision, via);
  checkReply(gate, reply);
  attach(repo, id, material);
  answerGate(repo, id, gate, reply);
  return (options) => deliver(repo, id, options, ({ gates }) => gates.every(({ key }) => key !== gate.key));
}

/** Answers a gate of a run that this process holds, or stops the run. */
export async function answerHeldRun(
  session: Session,
  gate: OpenGate,
  decision: Decision | 'stop',
  via: string,
): Promise<void> {
  const { repo, record, inbox, mail } = session;
  if (decision === 'stop') inbox.send({ type: 'stop' });
  else answerGate(repo, record.id, gate, await replyOf(repo, decision, via));
  mail.emit('change');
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

/** Gives a correction to the working agent and to every later one, and says who gets it. */
export async function tellRun(repo: Repo, { id, state, agents }: RunSummary, text: string): Promise<string> {
  if (state === 'done') throw new UsageError(`${id} is done.`, `Reopen it: kairos revise ${id} "<text>"`);
  openInbox(repo, id).send({ type: 'told', text: checkRequest(text) });
  await tellWorker(repo, id);
  if (agents.length === 0) return 'No agent is working now. Every later one gets this.';
  return `${agents.map(({ role }) => role).join(', ')} gets this at its next step, and so does every later agent.`;
}

/** Does a phase again, and all that came after it. */
export async function sendBack(repo: Repo, id: string, typed: string): Promise<Move> {
  refuseAgents();
  const record = await openStore(repo).record(id);
  const name = roleName(typed);
  const phase = definitionOf(record.flow.flow).phases?.find(({ roles }) => roles.includes(name))?.name ?? name;
  startOfPhase(record, phase);
  const inbox = openInbox(repo, id);
  inbox.send({ type: 'back', phase });
  return (options) => deliver(repo, id, options, () => !inbox.holds('back'));
}
