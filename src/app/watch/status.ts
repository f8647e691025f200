import { readArtifact } from '../../engine/artifact-files.ts';
import { BATCH_GATE } from '../../engine/budget.ts';
import type { OpenGate } from '../../engine/gate.ts';
import { openInbox } from '../../engine/inbox.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { formatCost } from '../../lib/format.ts';
import { fenced } from '../../lib/markdown.ts';
import { mayPostSecurity, traceSecurity } from '../../trackers/posting/security.ts';
import type { Note } from '../../trackers/types.ts';
import { digest } from '../../workspace/names.ts';
import { findOurs, post } from './comments.ts';
import { gateMarkdown } from './gate-text.ts';
import type { Pass, WatchedIssue } from './state.ts';

export const PUSH_GATE = 'push-workflow';
/** These loosen the limits of the machine that runs Kairos, so they are for the person at that machine. */
export const MACHINE_GATES = ['settings', 'sandbox'];

const CODE_LENGTH = 6;

export const statusName = ({ labelling }: WatchedIssue) => `status ${labelling?.id}`;

export interface Question {
  gate: OpenGate;
  /** Names the gate together with the tree and the artifacts that it is about. */
  code: string;
}

function pushGate({ held }: WatchedIssue, { state, head }: RunSummary): OpenGate | undefined {
  if (!held || held.isAllowed || state !== 'done' || held.commit !== head) return undefined;
  return {
    id: PUSH_GATE,
    name: PUSH_GATE,
    key: held.commit,
    openedAt: '',
    title: 'Push a change to CI?',
    attention: [`The change edits ${held.files.join(', ')}. Once pushed, that runs with the project's secrets.`],
    diff: { from: held.from, to: held.commit, tree: held.commit },
    choices: { approve: 'push it' },
  };
}

/** What the run asks a person now. */
export function openQuestion({ repo }: Pass, issue: WatchedIssue, run: RunSummary): Question | undefined {
  const inbox = openInbox(repo, run.id);
  const gate = run.gates.find(({ id, key }) => id !== BATCH_GATE && !inbox.replyTo(key)) ?? pushGate(issue, run);
  if (!gate) return undefined;
  const artifacts = (gate.artifacts ?? []).map((name) => readArtifact(repo, run.id, name).text);
  // A leading digit keeps the code from being taken for a word.
  return { gate, code: `1${digest([run.id, { ...gate, openedAt: '' }, artifacts])}`.slice(0, CODE_LENGTH) };
}

/** After a security finding, any agent may retell it, so nothing that agents wrote goes to a public project. */
export async function mayQuoteAgents({ store, settings, forge }: Pass, key: string, id: string): Promise<boolean> {
  if (traceSecurity(await store.events(id)).findings.length === 0) return true;
  return mayPostSecurity(settings, () => forge.isPrivate(key));
}

/** The status in words. `detail` may come from this machine or from an agent. */
export interface Standing {
  lines: string[];
  detail?: string;
}

async function questionText(pass: Pass, issue: WatchedIssue, run: RunSummary, { gate, code }: Question) {
  const elsewhere = `Answer it where Kairos runs: \`kairos status ${run.id}\`, or \`kairos ui\`.`;
  if (!(await mayQuoteAgents(pass, issue.key, run.id)))
    return { isShown: false, text: `The \`${gate.id}\` gate is open, and can't be shown in public. ${elsewhere}` };
  const isLocal = MACHINE_GATES.includes(gate.id);
  const shown = isLocal ? { ...gate, choices: { skip: gate.choices.skip } } : gate;
  const text = await gateMarkdown(pass.repo, run.id, shown, code);
  return {
    isShown: true,
    text: isLocal ? `Only the person who runs Kairos can approve this. ${elsewhere}\n\n${text}` : text,
  };
}

/** Notes which comments were written before the gate was in the status comment. Their authors can't have seen it. */
export async function dateShowing(pass: Pass, issue: WatchedIssue, notes: Note[]): Promise<void> {
  const { showing } = issue;
  if (!showing || showing.after !== undefined) return;
  const status = await findOurs(pass, notes, statusName(issue));
  if (status?.body.includes(` ${showing.code}`))
    showing.after = Math.max(0, ...notes.filter(({ createdAt }) => createdAt <= status.updatedAt).map(({ id }) => id));
}

/** Brings the issue's one status comment up to date. */
export async function showStatus(
  pass: Pass,
  issue: WatchedIssue,
  run: RunSummary,
  { lines, detail }: Standing,
): Promise<void> {
  const { key } = issue;
  const question = openQuestion(pass, issue, run);
  const status = digest([lines, detail, question?.code]);
  if (status === issue.status) return;

  const asked = question && (await questionText(pass, issue, run, question));
  const showsDetail = detail && (await pass.forge.isPrivate(key)) && (await mayQuoteAgents(pass, key, run.id));
  const text = [
    `## Kairos: ${lines[0]}`,
    ...lines.slice(1),
    showsDetail ? fenced(detail) : detail && `For the details, where Kairos runs: \`kairos status ${run.id}\``,
    run.state !== 'running' && run.costUsd > 0 && `Spent so far: ${formatCost(run)}.`,
    asked?.text,
  ].filter(Boolean);
  if (question?.code !== issue.showing?.code)
    issue.showing = question && asked?.isShown ? { code: question.code, gate: question.gate.key } : undefined;
  await pass.save(issue);
  const comment = { name: statusName(issue), text: text.join('\n\n'), run: run.id, updates: true };
  await post(pass, { key }, await pass.watching.notes({ key }), comment);
  if (issue.showing) await dateShowing(pass, issue, await pass.watching.notes({ key }));
  issue.status = status;
  pass.say(`#${key}: ${lines[0]}${question ? `, at the ${question.gate.id} gate` : ''}. ${detail ?? ''}`.trim());
}
