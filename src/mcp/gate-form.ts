import type { Decision } from '../app/steer.ts';
import { describeGate } from '../app/text/gate.ts';
import { checkReply } from '../engine/answer.ts';
import type { OpenGate } from '../engine/gate.ts';
import type { Disposition } from '../engine/rows.ts';
import type { RunSummary } from '../engine/summary.ts';
import { UsageError } from '../lib/errors.ts';
import { oneLine, plural } from '../lib/format.ts';
import { plain } from '../lib/style.ts';
import { type Ask, type Fields, formOf } from './forms.ts';

type Form = Record<string, unknown>;

const MOST_TRIES = 4;
const WITH_DETAILS = 'Approve, with a note or other picks…';

const label = (text: string, most = 120) => oneLine(plain(text), most);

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

/** Each field starts with what the person has filled in so far, so a form that is shown again loses nothing. */
function detailFields(gate: OpenGate, filled: Form): Fields {
  const typed = (id: string) => filled[id] as string | undefined;
  const title = gate.needsReason ? 'Why this is acceptable, or what should change' : 'A note, or what should change';
  const fields: Fields = { text: { type: 'string', title, default: typed('text') } };
  for (const { id, text } of gate.questions ?? [])
    fields[id] = { type: 'string', title: id, description: label(text), default: typed(id) };
  for (const { id, description, options, recommended } of gate.rows ?? [])
    fields[id] = {
      type: 'string',
      title: id,
      description: label(description),
      enum: options,
      default: typed(id) ?? recommended,
    };
  return fields;
}

function withDetails(gate: OpenGate, decision: Decision, form: Form): Decision {
  const typed = (id: string) => (typeof form[id] === 'string' && form[id].trim()) || undefined;
  const filled = (items: { id: string }[] = []) =>
    Object.fromEntries(items.flatMap(({ id }) => (typed(id) ? [[id, typed(id)]] : [])));
  const dispositions = filled(gate.rows) as Record<string, Disposition>;
  return { ...decision, text: typed('text'), answers: filled(gate.questions) as Record<string, string>, dispositions };
}

/** For a form that shows only three lines: the title, and how things stand. */
function headline(
  run: RunSummary,
  { title, attention = [], checks = [], rows = [], questions = [] }: OpenGate,
): string {
  const failed = checks.filter(({ passed }) => !passed).length;
  const counts = [
    checks.length > 0 && (failed > 0 ? plural(failed, 'failed check') : 'Checks pass'),
    rows.length > 0 && plural(rows.length, 'finding'),
    questions.length > 0 && plural(questions.length, 'question'),
    'the details are above',
  ];
  return [`${title}: ${run.title}`, attention[0], counts.filter(Boolean).join('; ')]
    .flatMap((line) => (line ? label(line, 76) : []))
    .join('\n');
}

/**
 * Asks the person to decide a gate. Returns undefined if they don't answer, and the gate then stays shut. A `brief`
 * form, for a terminal, first asks only for the decision, and for the rest only if that is needed.
 */
export async function askGate(
  ask: Ask,
  run: RunSummary,
  gate: OpenGate,
  { signal, brief }: { signal: AbortSignal; brief: boolean },
): Promise<Decision | 'stop' | undefined> {
  const decisions = decisionsAt(gate);
  const names = [...decisions.keys()];
  const message = brief ? headline(run, gate) : plain(describeGate(run, gate));
  let filled: Form = {};
  let objection = '';
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const isShort = brief && tries === 0;
    // The decision has no default at first, so submitting an untouched form does not answer the gate.
    const offered =
      isShort && gate.choices.approve ? names.toSpliced(gate.options?.length ?? 1, 0, WITH_DETAILS) : names;
    const decision = {
      type: 'string' as const,
      title: 'Decision',
      enum: offered,
      default: filled.decision as string | undefined,
    };
    const fields = isShort ? { decision } : { ...(brief ? {} : { decision }), ...detailFields(gate, filled), decision };
    const form = await ask(formOf(objection + message, fields, ['decision']), signal);
    const wantsDetails = form?.decision === WITH_DETAILS;
    filled = wantsDetails ? { decision: names[0] } : { ...form };
    const chosen = decisions.get(String(filled.decision));
    if (!chosen || chosen === 'stop') return chosen;
    if (wantsDetails || (isShort && gate.questions?.length)) continue;
    try {
      const reply = withDetails(gate, chosen, filled);
      checkReply(gate, reply);
      return reply;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      objection = `${error.message}\n`;
    }
  }
  return undefined;
}
