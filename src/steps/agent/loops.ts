import { hash } from 'node:crypto';
import type { StepContext } from '../../engine/context.ts';
import type { JournalEvent } from '../../engine/events.ts';
import type { Gate } from '../../engine/gate.ts';
import type { Section } from '../../contracts/brief.ts';
import { oneLine } from '../../lib/format.ts';
import { snapshotOf } from '../../workspace/commits.ts';
import type { Repo } from '../../lib/repo.ts';
import type { AgentInput } from './types.ts';

const SAME_BRIEFS_BEFORE_ASKING = 2;

/** What differs between two runs of one command: temporary paths, ids, durations, times, rates, seeds and ports. */
const INCIDENTAL =
  /\/(tmp|var\/folders)\/\S+|\b(0x)?[\da-f][\da-f-]{6,}\b|\d{4,}([.:]\d+)*|\d{1,3}([.:]\d+)+|\d{1,3}(?= ?([mµn]?s|secs?|seconds)\b)|(?<=(seed|duration\w{0,3})\W{1,3})\d+/gi;

const revisionsIn = (section: Section) =>
  'diff' in section ? [section.diff.from, section.diff.to] : 'filesAt' in section ? [section.filesAt] : [];

function gist(section: Section): unknown {
  if ('text' in section) return [section.title, section.text.replace(INCIDENTAL, '')];
  if ('diff' in section) return [section.title, section.diff.paths];
  if ('files' in section) return { files: section.files };
  return 'filesAt' in section ? section.title : section;
}

/** The same for two calls that give one role the same brief on the same files, whatever the commits are called. */
export async function briefKey(repo: Repo, { commit, brief, ...rest }: AgentInput): Promise<string> {
  const revisions = [commit, ...brief.flatMap(revisionsIn)];
  const trees = (await Promise.all(revisions.map((each) => snapshotOf(repo, each)))).map(({ tree }) => tree).join('\n');
  const { role, task, paths, packages, model, tier } = rest;
  return hash('sha256', JSON.stringify([role, task, paths, packages, model, tier, trees, brief.map(gist)])).slice(
    0,
    16,
  );
}

/** Advice holds for the rest of the run, so every role in the loop gets it. */
async function askForAdvice({ ask, session }: StepContext, gate: Gate): Promise<void> {
  const { choice, text } = await ask(gate);
  if (choice === 'changes' && text) session.append({ type: 'told', text });
}

/** Opens a gate when a role is about to get the same brief on the same files yet again. */
export async function askIfRepeated(context: StepContext, { role, brief }: AgentInput, key: string): Promise<void> {
  if ((context.session.record.briefsAnswered.get(key) ?? 0) < SAME_BRIEFS_BEFORE_ASKING) return;
  const last = brief.findLast((section) => 'text' in section && section.text);
  await askForAdvice(context, {
    id: 'repeat',
    title: `${role} would get the same brief a third time`,
    attention: [
      'It has answered this brief twice on the same code, so the run is making no progress.',
      ...(last && 'text' in last ? [`${last.title}: ${oneLine(last.text, 400)}`] : []),
    ],
    choices: { approve: 'call it again all the same', changes: 'tell it how to go on' },
  });
}

/** This step's events, and those of its gates, since the run was last rewound or reopened. */
export function eventsOfStep({ session: { events }, step }: StepContext): JournalEvent[] {
  const since = events.findLastIndex(({ type }) => type === 'rewound' || type === 'flow-started');
  const names = [step, `${step}-turns-gate`, `${step}-refusal-gate`];
  return events.slice(since + 1).filter((event) => 'step' in event && names.includes(event.step));
}

/** Asks again at a gate where the step was left waiting, so that a resume does not pass it by starting a new call. */
export async function askAtOpenGate(context: StepContext): Promise<void> {
  const last = eventsOfStep(context).findLast(({ type }) => type === 'gate-opened' || type === 'gate-answered');
  if (last?.type === 'gate-opened') await askForAdvice(context, last.gate);
}

/** The model that the person chose for this step after a refusal. */
export function modelAfterRefusal(context: StepContext): string | undefined {
  let offered: string | undefined;
  let chosen: string | undefined;
  for (const event of eventsOfStep(context)) {
    if (event.type === 'gate-opened') offered = event.gate.options?.[0]?.id;
    if (event.type === 'gate-answered' && event.answer.choice === 'approve')
      chosen = event.answer.option ?? offered ?? chosen;
  }
  return chosen;
}

export function askAboutRefusal(context: StepContext, role: string, model: string, reason: string): Promise<void> {
  const others = ['sonnet', 'opus'].filter((alias) => !model.includes(alias));
  return askForAdvice(context, {
    id: 'refusal',
    title: `${model} refused to work as ${role}`,
    attention: [oneLine(reason, 300)],
    options: others.map((id) => ({ id, label: `call ${role} on ${id}, this once` })),
    choices: { approve: 'try another model', changes: 'try the same model, with your explanation' },
  });
}

export function askForMoreTurns(context: StepContext, role: string): Promise<void> {
  const limit = context.session.settings.get('turn-limit');
  return askForAdvice(context, {
    id: 'turns',
    title: `${role} has not finished after ${limit} turns`,
    attention: [
      `It may be stuck in a loop. See what it did: kairos log ${context.session.record.id}`,
      'For work that needs long calls, raise the setting turn-limit.',
    ],
    choices: { approve: `give it ${limit} more`, changes: 'tell it how to go on' },
  });
}
