import { once } from 'node:events';
import { answerHeldRun } from '../app/steer.ts';
import { describeGate } from '../app/text/gate.ts';
import { describeRun } from '../app/text/run.ts';
import { briefingName, promptFor } from '../editor/briefings.ts';
import type { HostEditor } from '../editor/host-editor.ts';
import { leaveNotice, takeNotice } from '../editor/notices.ts';
import type { OpenGate } from '../engine/gate.ts';
import type { Session } from '../engine/session.ts';
import type { RunSummary } from '../engine/summary.ts';
import { issueOf } from '../trackers/link.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import type { Delegation } from './delegation.ts';
import type { Ask } from './forms.ts';
import { askGate } from './gate-form.ts';
import type { HeldRun } from './held-run.ts';
import { patchText } from './screens.ts';
import { within } from './within.ts';

/** One tool call of the editor's. */
export interface Turn {
  signal: AbortSignal;
  /** Absent in an editor that can't show a form. */
  ask?: Ask;
  /** Reports a line of progress. With no line, it repeats the last one. */
  progress: (line?: string) => void;
  /** Set where a hook asks in the model's place, to save it a request. */
  byHook?: boolean;
}

/** How long an agent may take to open its briefing, and a wave's last briefing to be written. */
const GRACE_MS = 15_000;
const TICK_MS = 1000;
const MOST_REMINDERS = 3;
const MOST_ENDING_CHARS = 4000;
const MOST_DIFF_BYTES = 2500;

const timesNamed = new WeakMap<Delegation, number>();
const gatesNamed = new WeakMap<OpenGate, string>();

export const END_TURN = 'Tell the person this, and end your turn.';

export function describeEnd(run: RunSummary): string {
  const here =
    run.branch && run.state === 'done' ? '\nmerge, pr, diff and revise are Kairos commands in this editor too.' : '';
  return describeRun({ ...run, gates: [] }).slice(0, MOST_ENDING_CHARS) + here;
}

/** A terminal asks for consent to post when the run starts. In an editor, the closing message says how to give it. */
function unposted({ session }: HeldRun): string {
  if (!session) return '';
  const { repo, record, events, settings } = session;
  const issue = issueOf(events);
  if (!issue || settings.get('post') === false || openOutbox(repo, record.id).consent()) return '';
  return `Nothing was posted on ${issue.reference}. The Kairos command "post ${record.id}" posts the approved artifacts.\n`;
}

const goOn = ({ alone, session }: HeldRun) =>
  alone ? `call \`begin\` with the role ${alone} and the run ${session?.record.id}` : 'call `next`';

async function leave(held: HeldRun, why: string): Promise<string> {
  held.interrupt();
  return `${why}\n${await held.ended}\n${END_TURN}`;
}

function describeDue({ id, agent, model, continues }: Delegation): string {
  const line = `- ${agent}${model ? ` on ${model}` : ''}, with the prompt: ${promptFor(id)}`;
  if (!continues) return line;
  const earlier = continues.caller ?? `that had ${briefingName(continues.briefing)}`;
  return `${line}\n  If you can, send that prompt to the agent ${earlier}, and start none.`;
}

function nameAgents(held: HeldRun, due: Delegation[], { byHook }: Turn): string | Promise<string> {
  const [first] = due;
  const repeats = Math.max(...due.map((delegation) => timesNamed.get(delegation) ?? 0));
  if (repeats > MOST_REMINDERS) return leave(held, `No ${first?.agent} came for its briefing, so the run is paused.`);
  held.unstarted.clear();
  for (const delegation of due) {
    held.unstarted.add(delegation.id);
    // A hook's first naming is not counted, so a model that overlooks it and calls `next` is told at once.
    if (!byHook || delegation.isNamed) timesNamed.set(delegation, (timesNamed.get(delegation) ?? 0) + 1);
    delegation.isNamed = true;
  }
  if (held.alone) {
    const own = due.find(({ role }) => role === held.alone);
    if (own) return `Call \`briefing\` with the file ${briefingName(own.id)}`;
    return leave(held, `The run goes on with ${first?.agent}, which only the orchestrator can start.`);
  }
  return [
    `${repeats > 0 ? 'Not started yet, and the run waits for it. ' : ''}Start ${due.length > 1 ? 'these agents together' : 'this agent'}. Unless Kairos then says what follows, ${goOn(held)}.`,
    ...due.map(describeDue),
  ].join('\n');
}

function howToAnswer({ session }: HeldRun, gate: OpenGate): string {
  const id = session?.record.id;
  return `The ${gate.id} gate is shut, and only the person can open it. In a terminal, \`kairos status ${id}\` shows it, and \`kairos approve --run ${id}\` or \`kairos changes\` answers it.`;
}

function nameGate(gate: OpenGate, reply: string): string {
  gatesNamed.set(gate, reply);
  return reply;
}

/** Leaves the whole gate, with the start of its diff, for a hook to print above the form. */
async function showFirst(held: HeldRun, session: Session, gate: OpenGate): Promise<string> {
  const { from, to } = gate.since ?? gate.diff ?? {};
  const diff = from && to ? await patchText(session.repo, from, to, { maxBytes: MOST_DIFF_BYTES }) : '';
  const more =
    'Before you decide, Esc closes the form: /kairos:diff, /kairos:read and /kairos:ask <question> then work.';
  const notice = leaveNotice([diff, describeGate(session.summary(), gate), more].filter(Boolean).join('\n\n'));
  return nameGate(gate, `The person is shown a gate (${notice}). Unless Kairos says what follows, ${goOn(held)}.`);
}

const openGate = ({ session }: HeldRun) =>
  [...(session?.record.gates.values() ?? [])].find(
    ({ key }) => session?.record.state === 'running' && !session.inbox.replyTo(key),
  );

const gatesAsked = new WeakSet<OpenGate>();

/** Whether a gate has been printed, and its form has not been shown yet. */
export function owesForm(held: HeldRun): boolean {
  const gate = openGate(held);
  return gate !== undefined && gatesNamed.has(gate) && !gatesAsked.has(gate);
}

/** Whether the gate was answered, here or elsewhere. */
async function putToPerson(
  { events }: HeldRun,
  session: Session,
  gate: OpenGate,
  show: (signal: AbortSignal) => ReturnType<typeof askGate>,
): Promise<boolean> {
  const { record } = session;
  const closed = new AbortController();
  const check = () => (record.state === 'running' && record.gates.get(gate.name) === gate) || closed.abort();
  events.on('change', check);
  try {
    const typed = await show(closed.signal);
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
    if (held.over) return `${unposted(held)}${await held.ended}\n${END_TURN}`;
    await held.forms.shift()?.(turn.ask);
    const waited = Date.now() - since;
    const untaken = [...held.delegations].filter(({ taken }) => !taken);
    const isOverdue = waited >= Math.min(GRACE_MS, patienceMs);
    const due = untaken.filter(
      (delegation) => isOverdue || !(turn.byHook ? delegation.isNamed : timesNamed.has(delegation)),
    );
    const isWholeWave = held.preparing.size === 0 || due.some(({ offeredAt }) => Date.now() - offeredAt > GRACE_MS);
    if (due.length > 0 && isWholeWave) return nameAgents(held, due, turn);

    const { session } = held;
    const { ask } = turn;
    const gate = openGate(held);
    if (session && gate && ask && untaken.length === 0) {
      if (cutsForms && !gatesNamed.has(gate)) return showFirst(held, session, gate);
      takeNotice(gatesNamed.get(gate) ?? '');
      gatesAsked.add(gate);
      const show = (closed: AbortSignal) =>
        askGate(ask, session.summary(), gate, { signal: AbortSignal.any([turn.signal, closed]), brief: cutsForms });
      if (!(await putToPerson(held, session, gate, show)))
        return `${howToAnswer(held, gate)} End your turn. When they want to go on, ${goOn(held)}.`;
      since = Date.now();
    } else if (gate && !turn.ask && !gatesNamed.has(gate)) {
      return nameGate(gate, `${howToAnswer(held, gate)} Tell them so, then ${goOn(held)}, which waits for the answer.`);
    } else if (waited >= patienceMs && (session || !held.alone)) return notYet(held, gate);
    else if (!held.over && held.forms.length === 0)
      await changeIn(held, waited < patienceMs ? Math.min(TICK_MS, patienceMs - waited) : TICK_MS);
  }
}

async function changeIn({ events }: HeldRun, ms: number): Promise<void> {
  const done = new AbortController();
  await within(ms, once(events, 'change', done)).finally(() => done.abort());
}
