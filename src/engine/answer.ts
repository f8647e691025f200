import { KairosError, MissingText, UsageError } from '../lib/errors.ts';
import { formatDollars } from '../lib/format.ts';
import { suggest } from '../lib/nearest.ts';
import type { Repo } from '../lib/repo.ts';
import { dollars } from '../settings/key.ts';
import { tryGit } from '../workspace/git.ts';
import type { OpenGate, Reply } from './gate.ts';
import { openInbox } from './inbox.ts';
import type { RunSummary } from './summary.ts';

/** Stops agents from answering gates when the sandbox, which hides the inbox from them, is off. */
export function refuseAgents(): void {
  if (process.env.KAIROS_AGENT)
    throw new KairosError('Only a person may steer a run, and this command came from one of its agents.');
}

/** Who answers, as the receipt names them. */
export async function personIn(repo: Repo): Promise<string> {
  const { stdout } = await tryGit(repo.root, ['var', 'GIT_AUTHOR_IDENT']);
  return /^.*>/.exec(stdout.toString())?.[0] ?? process.env.USER ?? 'unknown';
}

/** The open gate with this id, name or key; with none given, the only open one. */
export function findGate(run: RunSummary, wanted?: string): OpenGate {
  const ids = run.gates.map(({ id }) => id);
  const names = new Set(ids).size === ids.length ? ids : run.gates.map(({ name }) => name);
  const [only, ...others] = run.gates.filter(({ id, name, key }) => !wanted || [id, name, key].includes(wanted));
  if (only && others.length === 0) return only;
  if (only) throw new UsageError(`${run.id} has several open gates.`, `Pick one with --gate: ${names.join(', ')}`);
  if (wanted && ids.length > 0) throw new UsageError(`${run.id} has no open gate "${wanted}".`, suggest(wanted, names));
  throw new UsageError(`${run.id} is ${run.state}, with no open gate.`, `See: kairos status ${run.id}`);
}

function requireAmong(what: string, value: string, valid: string[]): void {
  if (valid.includes(value)) return;
  throw new UsageError(
    `"${value}" is not ${what} at this gate.`,
    valid.length > 0 ? suggest(value, valid) : 'It has none.',
  );
}

export function typedCap(text = ''): number | undefined {
  try {
    return dollars(text.trim().replace(/^budget:?\s*/i, ''));
  } catch {
    return undefined;
  }
}

/** Throws a `UsageError` for a reply that does not fit its gate. */
export function checkReply(gate: OpenGate, reply: Omit<Reply, 'by' | 'via'>): void {
  requireAmong(
    'a choice',
    reply.choice,
    Object.entries(gate.choices).flatMap(([choice, offered]) => (offered ? choice : [])),
  );
  const hasText = Boolean(reply.text?.trim());
  if (reply.choice === 'changes' && !hasText) throw new UsageError('Say what should change.');
  if (reply.choice === 'changes' && gate.aboveUsd !== undefined && (typedCap(reply.text) ?? 0) <= gate.aboveUsd)
    throw new UsageError(
      `The new cap must be an amount in dollars, above the ${formatDollars(gate.aboveUsd)} that is spent.`,
    );
  if (reply.choice === 'approve' && gate.needsReason && !hasText) {
    throw new MissingText('A waiver needs a reason.', 'Give one: kairos approve --reason "<why this is acceptable>"');
  }
  if (reply.option !== undefined) requireAmong('an option', reply.option, gate.options?.map(({ id }) => id) ?? []);
  for (const id of Object.keys(reply.answers ?? {}))
    requireAmong('a question', id, gate.questions?.map((q) => q.id) ?? []);
  for (const [id, disposition] of Object.entries(reply.dispositions ?? {})) {
    requireAmong('a row', id, gate.rows?.map((row) => row.id) ?? []);
    requireAmong(`a disposition for ${id}`, disposition, gate.rows?.find((row) => row.id === id)?.options ?? []);
  }
}

/** Leaves a person's answer in the run's inbox. The first answer wins; a later one is refused. */
export function answerGate(repo: Repo, runId: string, gate: OpenGate, reply: Reply): void {
  refuseAgents();
  checkReply(gate, reply);
  const inbox = openInbox(repo, runId);
  if (inbox.answer(gate.key, reply)) return;
  const first = inbox.replyTo(gate.key);
  throw new KairosError(
    `The ${gate.id} gate was already answered: ${first?.choice}, by ${first?.by} (${first?.via}).`,
    `If the run has not moved: kairos resume --run ${runId}`,
  );
}
