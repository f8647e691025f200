import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lastResult } from '../../engine/record.ts';
import type { Session } from '../../engine/session.ts';
import { bullets } from '../../lib/markdown.ts';
import type { Repo } from '../../lib/repo.ts';
import { inertLine } from '../../trackers/text/inert.ts';
import { credentialMask } from '../../trackers/text/secrets.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { git, tryGit } from '../../workspace/git.ts';
import { commitMessage } from '../agent/agent.ts';
import { subjectsFor, wrapForGit } from './style.ts';

/** What a flow knows about its change. The run's title stands in for what it leaves out. */
export interface ChangeMessage {
  subject?: string;
  /** Paragraphs, and lists with one item a line. */
  body?: string;
  /** `bug`, `feature`, `refactor` or `docs`, for repos whose subjects name the kind. */
  kind?: string;
  /** The subject that a person typed after the hook refused ours. It is used as it is. */
  typed?: string;
  /** Whether the `commit-message` setting is in the subject already. */
  isTemplated?: boolean;
}

/** Runs the person's `commit-msg` hook from their checkout, as their own commit would. It may amend the message. */
async function throughHook(repo: Repo, message: string): Promise<{ message: string; refusal?: string }> {
  const folder = mkdtempSync(join(tmpdir(), 'kairos-message-'));
  const file = join(folder, 'COMMIT_EDITMSG');
  try {
    writeFileSync(file, message);
    const args = ['hook', 'run', '--ignore-missing', 'commit-msg', '--', file];
    const { exitCode, stderr } = await tryGit(repo.root, args, { asUser: true });
    if (exitCode === 0) return { message: readFileSync(file, 'utf8') };
    return { message, refusal: stderr.trim() || `It exited with code ${exitCode}.` };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The message of the run's one commit. With `refusal`, the hook accepts no form of it, and that is what it said. */
export async function finalMessage(
  session: Session,
  base: string,
  { subject, body = '', kind, typed, isTemplated }: ChangeMessage,
): Promise<{ message: string; refusal?: string }> {
  const { repo, settings, record } = session;
  const summary = isTemplated && subject ? subject : await commitMessage(session, subject || record.created.title);
  const log = await git(repo.root, ['log', '--no-merges', '--no-show-signature', '-30', '--format=%s', base, '--']);
  const issue = /^([A-Z][A-Z0-9_]*-\d+)_/.exec(record.id)?.[1];
  const isGiven = settings.source('commit-message') !== undefined;
  const subjects = typed ? [typed] : isGiven ? [summary] : subjectsFor(summary, log.split('\n'), kind, issue);
  const masked = await (await credentialMask(repo, settings))(body);
  const text = inertLine(masked).split('\n').map(wrapForGit).join('\n').trim();
  let refused: { message: string; refusal?: string } | undefined;
  for (const each of subjects) {
    const tried = await throughHook(repo, `${[each, text].filter(Boolean).join('\n\n')}\n`);
    if (!tried.refusal) return tried;
    refused ??= tried;
  }
  return refused ?? { message: summary };
}

/** Where an earlier result of the run stays, the new commit holds only the revision, which its steps' subjects describe. */
export async function describeRevision(
  { repo, record }: Session,
  parents: string[],
  head: string,
  typed?: string,
): Promise<ChangeMessage | undefined> {
  const earlier = lastResult<{ commit: string }>(record, ['seal'], 0)?.commit;
  if (!earlier || !(await Promise.all(parents.map((parent) => isAncestor(repo, earlier, parent)))).includes(true))
    return undefined;
  const args = ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=%s', head, '--not', ...parents];
  const [subject, ...others] = new Set((await git(repo.root, args)).split('\n'));
  return {
    subject: subject || 'Revise the change',
    body: bullets(others),
    kind: 'bug',
    typed,
    isTemplated: Boolean(subject),
  };
}
