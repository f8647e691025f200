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
  /** Set where Claude Code's mod asks in the model's place. */
  byMod?: boolean;
  /** Set where the mod also follows runs between the model's turns. */
  goesOnAlone?: boolean;
}

/** What the editor is to do next. */
export interface Step {
  /** What has happened, in words that suit the person too. */
  news?: string;
  /** What a model is to do about it. */
  order: string;
  /** The agents to start. */
  agents?: Delegation[];
  /** Whether the run goes on without a word to the person. */
  goesOn?: boolean;
}

/** How long an agent may take to open its briefing, and a wave's last briefing to be written. */
const GRACE_MS = 15_000;
const TICK_MS = 1000;
const MOST_REMINDERS = 3;
const MOST_ENDING_CHARS = 4000;
const MOST_DIFF_BYTES = 2500;

const timesNamed = new WeakMap<Delegation, number>();
const gatesNamed = new WeakMap<OpenGate, string>();

const END_TURN = 'Then end your turn.';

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

async function leave(held: HeldRun, why: string): Promise<Step> {
  held.interrupt();
  return { news: `${why}\n${await held.ended}`, order: END_TURN };
}

function describeDue({ id, agent, model, continues }: Delegation): string {
  const line = `- ${agent}${model ? ` on ${model}` : ''}, with the prompt: ${promptFor(id)}`;
  if (!continues) return line;
  const earlier = continues.caller ?? `that had ${briefingName(continues.briefing)}`;
  return `${line}\n  If you can, send that prompt to the agent ${earlier}, and start none.`;
}

function nameAgents(held: HeldRun, due: Delegation[]): Step | Promise<Step> {
  const [first] = due;
  const repeats = Math.max(...due.map((delegation) => timesNamed.get(delegation) ?? 0));
  if (repeats > MOST_REMINDERS) return leave(held, `No ${first?.agent} came for its briefing, so the run is paused.`);
  for (const delegation of due) timesNamed.set(delegation, (timesNamed.get(delegation) ?? 0) + 1);
  if (held.alone) {
    const own = due.find(({ role }) => role === held.alone);
    if (own) return { order: `Call \`briefing\` with the file ${briefingName(own.id)}` };
    return leave(held, `The run goes on with ${first?.agent}, which only the orchestrator can start.`);
  }
  const start = `Start ${due.length > 1 ? 'these agents together' : 'this agent'}, then ${goOn(held)}.`;
  const lines = [repeats > 0 ? `Not started yet, and the run waits for it. ${start}` : start, ...due.map(describeDue)];
  return { order: lines.join('\n'), agents: due, goesOn: true };
}

function shutGate({ session }: HeldRun, gate: OpenGate, order: string): Step {
  const id = session?.record.id;
  const news = `The ${gate.id} gate is shut, and only a person can open it. The Kairos command \`resume\` asks again. In a terminal, \`kairos status ${id}\` shows it, and \`kairos approve --run ${id}\` or \`kairos changes\` answers it.`;
  return { news, order };
}

function nameGate(gate: OpenGate, step: Step): Step {
  gatesNamed.set(gate, step.order);
  return step;
}

/** Leaves the whole gate, with the start of its diff, to be printed above the form. */
async function showFirst(held: HeldRun, session: Session, gate: OpenGate): Promise<Step> {
  const { from, to } = gate.since ?? gate.diff ?? {};
  const diff = from && to ? await patchText(session.repo, from, to, { maxBytes: MOST_DIFF_BYTES }) : '';
  const more =
    'To look further, close the form with Esc and use /kairos:diff, /kairos:read or /kairos:ask. /kairos:resume brings it back.';
  const notice = leaveNotice(
    [diff, describeGate(session.summary(), { ...gate, more: [] }), more].filter(Boolean).join('\n\n'),
  );
  return nameGate(gate, { order: `The person is shown a gate (${notice}). Now ${goOn(held)}.`, goesOn: true });
}

const openGate = ({ session }: HeldRun) =>
  [...(session?.record.gates.values() ?? [])].find(
    ({ key }) => session?.record.state === 'running' && !session.inbox.replyTo(key),
  );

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

function notYet(held: HeldRun, gate: OpenGate | undefined): Step {
  if (gate) return shutGate(held, gate, `End your turn. When they say that they have answered, ${goOn(held)}.`);
  const working = [...held.delegations].flatMap(({ agent, taken }) => (taken ? agent : [])).join(', ');
  const order =
    !working || held.alone
      ? `The engine is still working: ${goOn(held)}.`
      : `No result yet from ${working}: ${goOn(held)}, with \`ended\` if no agent of yours is still at work.`;
  return { order, goesOn: true };
}

/** The agents to name now. The mod knows which of them are at work, and a model is reminded after a while. */
function dueAgents(held: HeldRun, { byMod }: Turn, isOverdue: boolean): Delegation[] {
  const untaken = [...held.delegations].filter(({ taken }) => !taken);
  if (byMod) return untaken.filter(({ isWatched }) => !isWatched);
  const due = untaken.filter((delegation) => isOverdue || !timesNamed.has(delegation));
  const isWholeWave = held.preparing.size === 0 || due.some(({ offeredAt }) => Date.now() - offeredAt > GRACE_MS);
  return isWholeWave ? due : [];
}

/** Waits until the editor has something to do, and says what. The person's answers never appear in it. */
export async function nextStep(held: HeldRun, turn: Turn, editor: HostEditor): Promise<Step> {
  const { cutsForms } = editor;
  // The mod's questions cost nothing, and between them it prints the progress and notices what the person types.
  const patienceMs = turn.byMod ? TICK_MS : editor.patienceMs;
  let since = Date.now();
  for (;;) {
    turn.signal.throwIfAborted();
    if (held.over) return { news: `${unposted(held)}${await held.ended}`, order: END_TURN };
    const [form] = held.forms;
    if (form?.details && cutsForms) {
      const notice = leaveNotice(form.details);
      form.details = undefined;
      return { order: `The person is shown a report (${notice}). Now ${goOn(held)}.`, goesOn: true };
    }
    await held.forms.shift()?.show(turn.ask);
    const waited = Date.now() - since;
    const due = dueAgents(held, turn, waited >= Math.min(GRACE_MS, patienceMs));
    if (due.length > 0) return nameAgents(held, due);

    const { session } = held;
    const { ask } = turn;
    const gate = openGate(held);
    if (session && gate && ask && [...held.delegations].every(({ taken, isWatched }) => taken || isWatched)) {
      if (cutsForms && !gatesNamed.has(gate)) return showFirst(held, session, gate);
      takeNotice(gatesNamed.get(gate) ?? '');
      const show = (closed: AbortSignal) =>
        askGate(ask, session.summary(), gate, { signal: AbortSignal.any([turn.signal, closed]), brief: cutsForms });
      if (!(await putToPerson(held, session, gate, show))) {
        // By the time the person comes back, the gate's print has scrolled away.
        gatesNamed.delete(gate);
        return shutGate(held, gate, `End your turn. When they want to go on, ${goOn(held)}.`);
      }
      since = Date.now();
    } else if (gate && !turn.ask && !gatesNamed.has(gate)) {
      return nameGate(gate, shutGate(held, gate, `Then ${goOn(held)}, which waits for the answer.`));
    } else if (waited >= patienceMs && (session || !held.alone)) return notYet(held, gate);
    else if (!held.over && held.forms.length === 0)
      await changeIn(held, waited < patienceMs ? Math.min(TICK_MS, patienceMs - waited) : TICK_MS);
  }
}

async function changeIn({ events }: HeldRun, ms: number): Promise<void> {
  const done = new AbortController();
  await within(ms, once(events, 'change', done)).finally(() => done.abort());
}
