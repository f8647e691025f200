import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import type { Decision } from '../app/steer.ts';
import { describeGate } from '../app/text/gate.ts';
import { checkReply } from '../engine/answer.ts';
import type { OpenGate } from '../engine/gate.ts';
import type { Disposition } from '../engine/rows.ts';
import type { RunSummary } from '../engine/summary.ts';
import { UsageError } from '../lib/errors.ts';
import { oneLine } from '../lib/format.ts';
import { plain } from '../lib/style.ts';

/** Shows the person a form that the model never sees. Undefined where they send nothing. */
export type Ask = (form: ElicitRequestFormParams, signal?: AbortSignal) => Promise<Record<string, unknown> | undefined>;

type Fields = ElicitRequestFormParams['requestedSchema']['properties'];

const MOST_TRIES = 3;

const label = (text: string) => oneLine(plain(text), 120);

function decisionsAt({ choices, options }: OpenGate): Map<string, Decision | 'stop'> {
  const decisions = new Map<string, Decision | 'stop'>();
  const offer = (name: string, effect: string | undefined, decision: Decision | 'stop') =>
    effect && decisions.set(label(`${name}: ${effect}`), decision);
  if (!options) offer('Approve', choices.approve, { choice: 'approve' });
  for (const [index, option] of (options ?? []).entries())
    offer(`Approve ${index + 1}`, choices.approve && option.label, { choice: 'approve', option: option.id });
  offer('Request changes', choices.changes, { choice: 'changes' });
  offer('Skip next', choices.skip, { choice: 'skip' });
  offer('Stop', 'keep all that is done', 'stop');
  return decisions;
}

/** The decision has no default, so submitting an untouched form does not answer the gate. */
function fieldsOf(gate: OpenGate, decisions: string[]): Fields {
  const fields: Fields = { decision: { type: 'string', title: 'Decision', enum: decisions } };
  const asked = [gate.choices.changes && 'What should change', gate.needsReason && 'Why this is acceptable'];
  if (asked.some(Boolean)) fields.text = { type: 'string', title: asked.filter(Boolean).join(' / ') };
  for (const { id, text } of gate.questions ?? []) fields[id] = { type: 'string', title: id, description: label(text) };
  for (const { id, description, options, recommended } of gate.rows ?? [])
    fields[id] = { type: 'string', title: id, description: label(description), enum: options, default: recommended };
  return fields;
}

function replyFrom(gate: OpenGate, decision: Decision, form: Record<string, unknown>): Decision {
  const typed = (id: string) => (typeof form[id] === 'string' && form[id].trim()) || undefined;
  const filled = (items: { id: string }[] = []) =>
    Object.fromEntries(items.flatMap(({ id }) => (typed(id) ? [[id, typed(id)]] : [])));
  if (decision.choice === 'changes') return { ...decision, text: typed('text') };
  if (typed('text') && !gate.needsReason)
    throw new UsageError(`You wrote "${label(typed('text') ?? '')}". To send that, choose "Request changes".`);
  const dispositions = filled(gate.rows) as Record<string, Disposition>;
  return { ...decision, text: typed('text'), answers: filled(gate.questions) as Record<string, string>, dispositions };
}

/** Asks the person to decide a gate. Returns undefined if they don't answer, and the gate then stays shut. */
export async function askGate(
  ask: Ask,
  run: RunSummary,
  gate: OpenGate,
  signal: AbortSignal,
): Promise<Decision | 'stop' | undefined> {
  const decisions = decisionsAt(gate);
  const properties = fieldsOf(gate, [...decisions.keys()]);
  const requestedSchema = { type: 'object' as const, properties, required: ['decision'] };
  const [title, ...rest] = describeGate(run, gate).split('\n');
  const message = [title, `Also in a terminal: kairos status ${run.id}`, ...rest].join('\n');
  let objection = '';
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const form = await ask({ message: objection + message, requestedSchema }, signal);
    const decision = decisions.get(String(form?.decision));
    if (!form || !decision) return undefined;
    if (decision === 'stop') return decision;
    try {
      const reply = replyFrom(gate, decision, form);
      checkReply(gate, reply);
      return reply;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      objection = `${error.message}\n`;
    }
  }
  return undefined;
}
