import { once } from 'node:events';
import { answerHeldRun } from '../app/steer.ts';
import { describeGate } from '../app/text/gate.ts';
import { describeRun } from '../app/text/run.ts';
import { briefingName, promptFor } from '../editor/briefings.ts';
import { leaveNotice, takeNotice } from '../editor/notices.ts';
import type { OpenGate } from '../engine/gate.ts';
import type { RunSummary } from '../engine/summary.ts';
import { issueOf } from '../trackers/link.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import type { Delegation } from './delegation.ts';
import type { HostEditor } from './editor.ts';
import { type Ask, askGate } from './gate-form.ts';
import type { HeldRun } from './held-run.ts';
import { within } from './within.ts';

/** One tool call of the editor's. */
export interface Turn {
  signal: AbortSignal;
  /** Absent in an editor that can't show a form. */
  ask?: Ask;
  /** Reports a line of progress. With no line, it repeats the last one. */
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

/** A terminal asks for consent to post when the run starts. In an editor, the closing message says how to give it. */
function unposted({ session: { repo, record, events, settings } }: HeldRun): string {
  const issue = issueOf(events);
  if (!issue || settings.get('post') === false || openOutbox(repo, record.id).consent()) return '';
  return `Nothing was posted on ${issue.reference}. To post the approved artifacts, in a terminal: kairos post ${record.id}\n`;
}

const goOn = ({ alone, session }: HeldRun) =>
  alone ? `call \`begin\` with the role ${alone} and the run ${session.record.id}` : 'call `next`';

async function leave(held: HeldRun, why: string): Promise<string> {
  held.interrupt();
  return `${why}\n${ending(await held.ended)}`;
}

function describeDue({ id, agent, model, continues }: Delegation): string {
  const line = `- ${agent}${model ? ` on ${model}` : ''}, with the prompt: ${promptFor(id)}`;
  if (!continues) return line;
  const earlier = continues.caller ?? `that had ${briefingName(continues.briefing)}`;
  return `${line}\n  If you can, send that prompt to the agent ${earlier}, and start none.`;
}

function nameAgents(held: HeldRun, due: Delegation[]): string | Promise<string> {
  const [first] = due;
  const repeats = Math.max(...due.map((delegation) => timesNamed.get(delegation) ?? 0));
  if (repeats > MOST_REMINDERS) return leave(held, `No ${first?.agent} came for its briefing, so the run is paused.`);
  for (const delegation of due) timesNamed.set(delegation, (timesNamed.get(delegation) ?? 0) + 1);
  if (held.alone) {
    const own = due.find(({ role }) => role === held.alone);
    if (own) return `Call \`briefing\` with the file ${briefingName(own.id)}`;
    return leave(held, `The run goes on with ${first?.agent}, which only the orchestrator can start.`);
  }
  return [
    `${repeats > 0 ? 'Not started yet, and the run waits for it. ' : ''}Start ${due.length > 1 ? 'these agents together' : 'this agent'}, then ${goOn(held)}.`,
    ...due.map(describeDue),
  ].join('\n');
}

function howToAnswer({ session }: HeldRun, gate: OpenGate): string {
  const { id } = session.record;
  return `The ${gate.id} gate is shut, and only the person can open it. In a terminal, \`kairos status ${id}\` shows it, and \`kairos approve --run ${id}\` or \`kairos changes\` answers it.`;
}

function nameGate(gate: OpenGate, reply: string): string {
  gatesNamed.set(gate, reply);
  return reply;
}

function showFirst(held: HeldRun, gate: OpenGate): string {
  const notice = leaveNotice(describeGate(held.session.summary(), gate));
  return nameGate(gate, `The person is shown a gate (${notice}): ${goOn(held)}.`);
}

/** Whether the gate was answered, here or elsewhere. */
async function putToPerson({ session, events }: HeldRun, gate: OpenGate, ask: Ask, turn: Turn): Promise<boolean> {
  const { record } = session;
  const closed = new AbortController();
  const check = () => (record.state === 'running' && record.gates.get(gate.name) === gate) || closed.abort();
  events.on('change', check);
  try {
    const typed = await askGate(ask, session.summary(), gate, AbortSignal.any([turn.signal, closed.signal]));
    if (!typed || closed.signal.aborted) return closed.signal.aborted;
    await answerHeldRun(session, gate, typed, 'editor');
    if (!closed.signal.aborted) await once(closed.signal, 'abort');
    return true;
  } finally {
    events.off('change', check);
  }
}

function notYet(held: HeldRun, gate: OpenGate | undefined): string {
  if (gate) return `${howToAnswer(held, gate)} End your turn. When they say that they have answered, ${goOn(held)}.`;
  const working = [...held.delegations].flatMap(({ agent, taken }) => (taken ? agent : [])).join(', ');
  if (!working || held.alone) return `The engine is still working: ${goOn(held)}.`;
  return `No result yet from ${working}: ${goOn(held)}, with \`ended\` if no agent of yours is still at work.`;
}

/** Waits until the editor has something to do, and says what. The person's answers never appear in it. */
export async function nextStep(held: HeldRun, turn: Turn, { patienceMs, cutsForms }: HostEditor): Promise<string> {
  let since = Date.now();
  for (;;) {
    turn.signal.throwIfAborted();
    if (held.over) return unposted(held) + ending(await held.ended);
    const waited = Date.now() - since;
    const untaken = [...held.delegations].filter(({ taken }) => !taken);
    const isOverdue = waited >= Math.min(GRACE_MS, patienceMs);
    const due = untaken.filter((delegation) => isOverdue || !timesNamed.has(delegation));
    const isWholeWave = held.preparing.size === 0 || due.some(({ offeredAt }) => Date.now() - offeredAt > GRACE_MS);
    if (due.length > 0 && isWholeWave) return nameAgents(held, due);

    const { record, inbox } = held.session;
    const gate = [...record.gates.values()].find(({ key }) => record.state === 'running' && !inbox.replyTo(key));
    if (gate && turn.ask && untaken.length === 0) {
      if (cutsForms && !gatesNamed.has(gate)) return showFirst(held, gate);
      takeNotice(gatesNamed.get(gate) ?? '');
      if (!(await putToPerson(held, gate, turn.ask, turn)))
        return `${howToAnswer(held, gate)} End your turn. When they want to go on, ${goOn(held)}.`;
      since = Date.now();
    } else if (gate && !turn.ask && !gatesNamed.has(gate)) {
      return nameGate(gate, `${howToAnswer(held, gate)} Tell them so, then ${goOn(held)}, which waits for the answer.`);
    } else if (waited >= patienceMs) return notYet(held, gate);
    else await changeIn(held, Math.min(TICK_MS, patienceMs - waited));
  }
}

async function changeIn({ events }: HeldRun, ms: number): Promise<void> {
  const done = new AbortController();
  await within(ms, once(events, 'change', done)).finally(() => done.abort());
}
