import { once } from 'node:events';
import { describeGate } from '../app/text/gate.ts';
import { describeRun } from '../app/text/run.ts';
import { briefingName, promptFor } from '../editor/briefings.ts';
import { leaveNotice, takeNotice } from '../editor/notices.ts';
import { answerGate, personIn } from '../engine/answer.ts';
import type { OpenGate } from '../engine/gate.ts';
import type { RunSummary } from '../engine/summary.ts';
import { issueOf } from '../trackers/link.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import type { Delegation } from './delegation.ts';
import { type Ask, askGate } from './gate-form.ts';
import { within } from './within.ts';
import type { Seat } from './editor.ts';
import type { Watch } from './held-run.ts';

/** One tool call of the editor's. */
export interface Turn {
  signal: AbortSignal;
  /** Absent in an editor that can't show a form. */
  ask?: Ask;
  /** With no line, the last is repeated. */
  progress: (line?: string) => void;
}

/** How long an agent may take to open its briefing, and a wave's last briefing to be written. */
const GRACE_MS = 15_000;
const TICK_MS = 1000;
const MOST_REMINDERS = 3;
const MOST_ENDING_CHARS = 4000;

const timesNamed = new WeakMap<Delegation, number>();
const gatesNamed = new WeakMap<OpenGate, string>();

export const ending = (run: RunSummary): string =>
  `${describeRun({ ...run, gates: [] }).slice(0, MOST_ENDING_CHARS)}\nTell the person this, and end your turn.`;

/** A terminal asks for this yes as the run starts. What the server prints, nobody in an editor sees. */
function unposted({ session: { repo, record, events, settings } }: Watch): string {
  const issue = issueOf(events);
  if (!issue || settings.get('post') === false || openOutbox(repo, record.id).consent()) return '';
  return `Nothing was posted on ${issue.reference}. To post the approved artifacts, in a terminal: kairos post ${record.id}\n`;
}

const goOn = ({ alone, session }: Watch) =>
  alone ? `call \`begin\` with the role ${alone} and the run ${session.record.id}` : 'call `next`';

async function leave(watch: Watch, why: string): Promise<string> {
  watch.interrupt();
  return `${why}\n${ending(await watch.ended)}`;
}

function nameAgents(watch: Watch, due: Delegation[]): string | Promise<string> {
  const [first] = due;
  const repeats = Math.max(...due.map((delegation) => timesNamed.get(delegation) ?? 0));
  if (repeats > MOST_REMINDERS) return leave(watch, `No ${first?.agent} came for its briefing, so the run is paused.`);
  for (const delegation of due) timesNamed.set(delegation, (timesNamed.get(delegation) ?? 0) + 1);
  if (watch.alone) {
    const own = due.find(({ role }) => role === watch.alone);
    if (own) return `Call \`briefing\` with the file ${briefingName(own.id)}`;
    return leave(watch, `The run goes on with ${first?.agent}, which only the orchestrator can start.`);
  }
  return [
    `${repeats > 0 ? 'Not started yet, and the run waits for it. ' : ''}Start ${due.length > 1 ? 'these agents together' : 'this agent'}, then ${goOn(watch)}.`,
    ...due.map(({ id, agent, model }) => `- ${agent}${model ? ` on ${model}` : ''}, with the prompt: ${promptFor(id)}`),
  ].join('\n');
}

function howToAnswer({ session }: Watch, gate: OpenGate): string {
  const { id } = session.record;
  return `The ${gate.id} gate is shut, and only the person can open it. In a terminal, \`kairos status ${id}\` shows it, and \`kairos approve --run ${id}\` or \`kairos changes\` answers it.`;
}

function nameGate(gate: OpenGate, reply: string): string {
  gatesNamed.set(gate, reply);
  return reply;
}

function showFirst(watch: Watch, gate: OpenGate): string {
  const notice = leaveNotice(describeGate(watch.session.summary(), gate));
  return nameGate(gate, `The person is shown a gate (${notice}): ${goOn(watch)}.`);
}

/** Whether the gate was answered, here or elsewhere. */
async function putToPerson({ session, events }: Watch, gate: OpenGate, ask: Ask, turn: Turn): Promise<boolean> {
  const { repo, record, inbox } = session;
  const closed = new AbortController();
  const check = () => (record.state === 'running' && record.gates.get(gate.name) === gate) || closed.abort();
  events.on('change', check);
  try {
    const typed = await askGate(ask, session.summary(), gate, AbortSignal.any([turn.signal, closed.signal]));
    if (!typed || closed.signal.aborted) return closed.signal.aborted;
    if (typed === 'stop') inbox.send({ type: 'stop' });
    else answerGate(repo, record.id, gate, { ...typed, by: await personIn(repo), via: 'editor' });
    session.mail.emit('change');
    if (!closed.signal.aborted) await once(closed.signal, 'abort');
    return true;
  } finally {
    events.off('change', check);
  }
}

function notYet(watch: Watch, gate: OpenGate | undefined): string {
  if (gate) return `${howToAnswer(watch, gate)} End your turn. When they say that they have answered, ${goOn(watch)}.`;
  const working = [...watch.delegations].flatMap(({ agent, taken }) => (taken ? agent : [])).join(', ');
  if (!working || watch.alone) return `The engine is still working: ${goOn(watch)}.`;
  return `No result yet from ${working}: ${goOn(watch)}, with \`ended\` if no agent of yours is still at work.`;
}

/** Waits until the editor has something to do, and says what. The person's answers never appear in it. */
export async function nextStep(watch: Watch, turn: Turn, { patienceMs, cutsForms }: Seat): Promise<string> {
  let since = Date.now();
  for (;;) {
    turn.signal.throwIfAborted();
    if (watch.over) return unposted(watch) + ending(await watch.ended);
    const waited = Date.now() - since;
    const untaken = [...watch.delegations].filter(({ taken }) => !taken);
    const isOverdue = waited >= Math.min(GRACE_MS, patienceMs);
    const due = untaken.filter((delegation) => isOverdue || !timesNamed.has(delegation));
    const isWholeWave = watch.preparing.size === 0 || due.some(({ offeredAt }) => Date.now() - offeredAt > GRACE_MS);
    if (due.length > 0 && isWholeWave) return nameAgents(watch, due);

    const { record, inbox } = watch.session;
    const gate = [...record.gates.values()].find(({ key }) => record.state === 'running' && !inbox.replyTo(key));
    if (gate && turn.ask && untaken.length === 0) {
      if (cutsForms && !gatesNamed.has(gate)) return showFirst(watch, gate);
      takeNotice(gatesNamed.get(gate) ?? '');
      if (!(await putToPerson(watch, gate, turn.ask, turn)))
        return `${howToAnswer(watch, gate)} End your turn. When they want to go on, ${goOn(watch)}.`;
      since = Date.now();
    } else if (gate && !turn.ask && !gatesNamed.has(gate)) {
      return nameGate(
        gate,
        `${howToAnswer(watch, gate)} Tell them so, then ${goOn(watch)}, which waits for the answer.`,
      );
    } else if (waited >= patienceMs) return notYet(watch, gate);
    else await changeIn(watch, Math.min(TICK_MS, patienceMs - waited));
  }
}

async function changeIn({ events }: Watch, ms: number): Promise<void> {
  const done = new AbortController();
  await within(ms, once(events, 'change', done)).finally(() => done.abort());
}
