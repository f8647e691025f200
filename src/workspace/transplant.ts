import { createCommit, createScratchCommit, isAncestor, mergeTrees, snapshotOf } from './commits.ts';
import type { Context } from './context.ts';
import { git } from './git.ts';
import type { Repo } from '../lib/repo.ts';
import type { Joined } from './types.ts';

/** A run's work: what `commit` has and none of `bases` has. */
export interface OwnWork {
  commit: string;
  bases: string[];
}

/** A person may have rebased the branch, which leaves some of its recorded bases behind. */
async function basesUnder(repo: Repo, { commit, bases }: OwnWork): Promise<string[]> {
  const unique = [...new Set(bases)];
  const isUnder = await Promise.all(unique.map((base) => isAncestor(repo, base, commit)));
  return unique.filter((_, index) => isUnder[index]);
}

/** The commits below a run's own that none of `targets` has, each as its short id and subject. */
export async function foreignCommits(repo: Repo, work: OwnWork, targets: string[]): Promise<string[]> {
  const bases = await basesUnder(repo, work);
  if (bases.length === 0) return [];
  const args = ['rev-list', '--no-commit-header', '--format=%h %s', ...bases, '--not', ...targets];
  return (await git(repo.root, args)).split('\n').filter(Boolean);
}

/** The messages of the run's commits. The receipt is left out, since it is about another tree. */
async function messageOf(repo: Repo, commit: string, bases: string[]): Promise<string> {
  const args = ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=%B', commit, '--not', ...bases];
  return (await git(repo.root, args)).replace(/^Kairos-Receipt: .*$/gm, '').replace(/\n{3,}/g, '\n\n');
}

/** Applies a run's own work to `onto` as one new commit. Where `onto` has that work already, the result is `onto`. */
export async function transplant(context: Context, onto: string, work: OwnWork): Promise<Joined> {
  const { repo } = context;
  const [target, bases] = await Promise.all([snapshotOf(repo, onto), basesUnder(repo, work)]);
  // With the bases as parents, git treats their changes as reverted on this side, and merges only what came after them.
  const side = await createScratchCommit(repo, target.tree, [...new Set([onto, ...bases])], 'Leave the bases out');
  const { tree, conflicts } = await mergeTrees(repo, side, work.commit);
  if (conflicts.length > 0) return { conflicts };
  if (tree === target.tree) return { snapshot: target };
  return { snapshot: await createCommit(context, tree, [onto], await messageOf(repo, work.commit, [onto, ...bases])) };
}
