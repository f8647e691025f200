import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readArtifact } from './artifact-files.ts';
import { type Answer, BY_RULE, type Gate, type Reply, UNATTENDED } from './gate.ts';
import type { Session } from './session.ts';

export interface Asking {
  signal: AbortSignal;
  /** Counts the caller as waiting, not running, until the promise settles. */
  park<T>(waiting: Promise<T>): Promise<T>;
}

function ruleReply(gate: Gate, unattended: boolean): Reply | undefined {
  const rule = gate.continues ?? (unattended && gate.clear ? UNATTENDED : undefined);
  return rule === undefined ? undefined : { choice: 'approve', by: BY_RULE, via: rule };
}

/** A gate's key. It stays the same across resumes, so that an answer left in the inbox finds its gate. */
function keyOf({ record }: Session, step: string): string {
  const earlier = record.answers.filter((answered) => answered.step === step).length;
  return hash('sha256', JSON.stringify([step, earlier, record.rewinds])).slice(0, 12);
}

function withSubject({ repo, record }: Session, gate: Gate, reply: Reply): Answer {
  const read = (names: string[] = []) => names.map((name) => ({ name, ...readArtifact(repo, record.id, name) }));
  const artifacts = read(gate.artifacts);
  const content = artifacts.length > 0 ? artifacts.map(({ text }) => text).join('') : JSON.stringify(gate);
  return {
    ...reply,
    subject: gate.diff?.tree ?? hash('sha256', content),
    edits: Object.fromEntries(
      [...artifacts, ...read(gate.watched)].filter(({ edited }) => edited).map(({ name, text }) => [name, text]),
    ),
  };
}

/** Opens a gate and waits for the inbox to hold its answer. With `meaning`, the answer is a result for the flow. */
export async function ask(
  session: Session,
  asking: Asking,
  step: string,
  gate: Gate,
  meaning?: string,
): Promise<Answer> {
  const key = keyOf(session, step);
  let reply = session.inbox.replyTo(key) ?? ruleReply(gate, session.record.unattended);
  if (!reply) session.append({ type: 'gate-opened', step, key, gate });
  reply ??= await asking.park(nextReply(session, key, asking.signal));
  const answer = withSubject(session, gate, reply);
  session.append({ type: 'gate-answered', step, gate: gate.id, artifacts: gate.artifacts, hash: meaning, answer });
  return answer;
}

async function nextReply(session: Session, key: string, signal: AbortSignal): Promise<Reply> {
  for (;;) {
    const reply = session.inbox.replyTo(key);
    if (reply) return reply;
    await once(session.mail, 'change', { signal });
  }
}
