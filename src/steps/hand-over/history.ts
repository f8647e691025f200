import { lastResult } from '../../engine/record.ts';
import type { Session } from '../../engine/session.ts';
import type { Repo } from '../../lib/repo.ts';
import { mayBePushed, readPullLink } from '../../trackers/pulls/link.ts';
import { BY_HAND } from '../../workspace/branch.ts';
import { git } from '../../workspace/git.ts';

const linesIn = (output: string) => output.split('\n').filter(Boolean);

/** The commits that a person made on the branch themselves. Snapshots are the only steps that take any in. */
async function personsCommits({ repo, record }: Session): Promise<string[]> {
  const own: string[] = [];
  let head = record.created.base;
  for (const { kind, result } of [...record.earlierResults, ...record.results]) {
    const { commit } = (result ?? {}) as { commit?: string };
    if (!commit || !['publish', 'snapshot', 'seal'].includes(kind)) continue;
    if (kind === 'snapshot' && commit !== head) {
      const listed = await git(repo.root, ['rev-list', '--no-commit-header', '--format=%H %s', commit, '--not', head]);
      const isOurs = (line: string) => Object.values(BY_HAND).includes(line.slice(line.indexOf(' ') + 1));
      own.push(...linesIn(listed).flatMap((line) => (isOurs(line) ? [] : line.slice(0, line.indexOf(' ')))));
    }
    head = commit;
  }
  return own;
}

/** Where the branch is known to others: what was pushed, or on a worker every earlier result, since any may have been. */
function sharedCommits({ repo, record }: Session): string[] {
  const pushed = readPullLink(repo, record.id)?.pushed;
  if (pushed) return [pushed];
  const { theirs, pull } = record.flow.input as { theirs?: string; pull?: unknown };
  const sealed = lastResult<{ commit: string }>(record, ['seal'], 0)?.commit;
  return [theirs ?? [], pull || mayBePushed(repo, record.id) ? (sealed ?? []) : []].flat();
}

/**
 * What the one commit that replaces the run's steps stands on: the newest ancestors that must stay as they are. Those
 * are the base, a person's own commits, what was pushed or merged in, and what another branch or a tag holds.
 */
export async function keptParents(session: Session, base: string, head: string): Promise<string[]> {
  const { repo, record } = session;
  const mergedIn = [...record.earlierResults, ...record.results].some(({ kind }) => kind === 'merge-in');
  const merges = mergedIn
    ? linesIn(await git(repo.root, ['rev-list', '--merges', '--first-parent', head, '--not', base]))
    : [];
  const kept = [base, ...merges, ...sharedCommits(session), ...(await personsCommits(session))];
  const elsewhere = [`--exclude=${record.created.branch}`, '--branches', '--remotes', '--tags'];
  const args = [
    'rev-list',
    '--ignore-missing',
    '--topo-order',
    '--reverse',
    '--boundary',
    head,
    '--not',
    ...kept,
    ...elsewhere,
  ];
  const listed = linesIn(await git(repo.root, args));
  if (listed.length === 0) return [head];
  const boundary = listed.flatMap((line) => (line.startsWith('-') ? line.slice(1) : []));
  if (boundary.length === 1) return boundary;
  const newest = linesIn(await git(repo.root, ['merge-base', '--independent', ...boundary]));
  const mainLine = linesIn(await git(repo.root, ['rev-list', '--first-parent', head, '--not', `${base}^@`]));
  return newest.toSorted((a, b) => Number(mainLine.includes(b)) - Number(mainLine.includes(a)));
}

export async function parentsOfMerge(repo: Repo, commit: string): Promise<string[] | undefined> {
  const parents = linesIn(await git(repo.root, ['rev-parse', `${commit}^@`]));
  return parents.length > 1 ? parents : undefined;
}
