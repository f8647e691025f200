import type { RunSummary } from '../engine/summary.ts';
import type { Repo } from '../lib/repo.ts';
import { isAncestor } from '../workspace/commits.ts';
import { git, resolveCommit } from '../workspace/git.ts';
import { runRefs } from '../workspace/names.ts';

/** Holds, under the id of each commit of the run that was transplanted, the commit that took its place. */
export const transplantRefs = (id: string) => `${runRefs(id)}/transplanted/`;

/** The run's commits whose work the current branch got as a transplant. */
export async function transplantedCommits(repo: Repo, id: string): Promise<string[]> {
  const args = ['for-each-ref', '--merged=HEAD', '--format=%(refname:lstrip=-1)', transplantRefs(id)];
  return (await git(repo.root, args)).split('\n').filter(Boolean);
}

/** Whether the current branch has the run's work. */
export async function isMerged(repo: Repo, { id, head }: RunSummary): Promise<boolean> {
  if (!head || !(await resolveCommit(repo.root, 'HEAD'))) return false;
  return (await isAncestor(repo, head, 'HEAD')) || (await transplantedCommits(repo, id)).includes(head);
}
