import { isDependencyFile } from '../../lib/file-kinds.ts';
import { fetchRef, filesWithMarkers, mergeBase } from '../../trackers/pulls/git.ts';
import { type Remark, threadRemarks } from '../../trackers/pulls/remarks.ts';
import type { CiCheck, Pull } from '../../trackers/types.ts';
import { mergeTrees } from '../../workspace/commits.ts';
import { resolveCommit } from '../../workspace/git.ts';
import { digest } from '../../workspace/names.ts';
import { isCiFile } from './send.ts';
import type { Pass, WatchedIssue } from './state.ts';

export interface Problem {
  /** The same for as long as it is the same problem, so that each gets one repair. */
  id: string;
  kind: 'ci' | 'thread' | 'conflict';
  text: string;
  needsPerson?: boolean;
}

export interface Health {
  problems: Problem[];
  /** The failing checks that fail on the base too, or that the base is still running. */
  notOurs: string[];
  ci: 'none' | CiCheck['state'];
  baseTip?: string;
}

export const threadId = ({ thread, description }: Remark): string => `thread ${digest([thread, description])}`;

const named = (checks: CiCheck[], ...states: CiCheck['state'][]) =>
  checks.flatMap(({ name, state }) => (states.includes(state) ? name : []));

async function openThreads({ forge, watching }: Pass, issue: WatchedIssue, pull: Pull): Promise<string[]> {
  const version = await watching.reviewVersion?.(pull);
  if (version === undefined || version !== issue.threads?.version) {
    const remarks = threadRemarks(await forge.unresolvedThreads(pull));
    issue.threads = { version, open: remarks.filter(({ outsider }) => !outsider).map(threadId) };
  }
  return issue.threads?.open ?? [];
}

async function conflictWith({ repo }: Pass, issue: WatchedIssue, commit: string, baseTip: string): Promise<Problem[]> {
  const commits = `${commit} ${baseTip}`;
  if (issue.merge?.commits !== commits) {
    const { tree, conflicts } = await mergeTrees(repo, commit, baseTip);
    // A writer resolves markers. A manifest with markers can't be installed, and a deleted or binary file has none.
    const marked = conflicts.length > 0 ? await filesWithMarkers(repo, tree, conflicts) : [];
    const isText = conflicts.every((path) => marked.includes(path) && !isDependencyFile(path) && !isCiFile(path));
    issue.merge = { commits, conflicts, isText };
  }
  const { conflicts, isText } = issue.merge;
  if (conflicts.length === 0) return [];
  const text = `a conflict with the base in ${conflicts.join(', ')}`;
  return [{ id: `conflict ${digest([commit, conflicts])}`, kind: 'conflict', text, needsPerson: !isText }];
}

/** What stands between a pull request and a merge. */
export async function examine(pass: Pass, issue: WatchedIssue, pull: Pull, ownCommit: string): Promise<Health> {
  const { repo, home, watching, signal } = pass;
  const { commit } = pull;
  if (commit !== ownCommit && !(await resolveCommit(repo.root, commit)))
    await fetchRef(repo, home.name, pull.ref, signal);
  const baseTip = await pass.tipOf(pull.base);
  const checks = await watching.checks(commit, pull);
  const failing = named(checks, 'failed');

  // CI may have run the branch as it is, or merged with the base's last commit.
  const bases =
    failing.length > 0 && baseTip ? new Set([baseTip, (await mergeBase(repo, baseTip, commit)) ?? baseTip]) : [];
  const onBase: CiCheck[] = [];
  for (const base of bases) onBase.push(...(await watching.checks(base)));
  const notOurs = failing.filter((name) => named(onBase, 'failed', 'pending').includes(name));

  const failed = (name: string): Problem => ({
    id: `ci ${digest([name, commit])}`,
    kind: 'ci',
    text: `the failed check \`${name.replaceAll('`', "'")}\``,
  });
  const stalled = (name: string): Problem => ({
    id: name,
    kind: 'ci',
    text: `a check that did not run to its end (${name})`,
    needsPerson: true,
  });
  const problems = [
    ...failing.filter((name) => !notOurs.includes(name)).map(failed),
    ...named(checks, 'stalled').map(stalled),
    ...(await openThreads(pass, issue, pull)).map((id): Problem => ({ id, kind: 'thread', text: 'a review thread' })),
    ...(baseTip ? await conflictWith(pass, issue, commit, baseTip) : []),
  ];
  const worst = (['failed', 'pending'] as const).find((state) => named(checks, state).length > 0);
  const ci = worst ?? (checks.length > 0 ? 'passed' : 'none');
  return { problems, notOurs, ci, baseTip };
}
