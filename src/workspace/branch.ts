import { KairosError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { isAncestor, mergeCommits, savedRef, updateRefs } from './commits.ts';
import type { Context } from './context.ts';
import { git } from './git.ts';

export interface Branch {
  name: string;
  tip?: string;
  /** The checkout that a person has it open in. Moving the branch would change that checkout. */
  heldBy?: string;
  /** Where the branch was when Kairos last moved or read it. */
  seen?: string;
  /** The run's latest commit. It is ahead of `seen` only while the branch is held. */
  published?: string;
}

/** The subjects of the commits in which Kairos takes in a person's work. They tell those from the person's own. */
export const BY_HAND = { edits: 'Add changes made by hand', merge: 'Merge changes made by hand' };

/** Git can't have both `kairos` and `kairos/x`, so beside the first this gives `kairos-x`. */
export async function creatableBranch(repo: Repo, branch: string): Promise<string> {
  const names = (await git(repo.root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  const inTheWay = names.find((name) => branch.toLowerCase().startsWith(`${name.toLowerCase()}/`));
  return inTheWay ? branch.slice(0, inTheWay.length) + branch.slice(inTheWay.length).replaceAll('/', '-') : branch;
}

export async function readBranch({ repo, refs, branch: name, id }: Context): Promise<Branch> {
  if (name === undefined) throw new KairosError(`${id} has no branch to publish to.`);
  const names = [`refs/heads/${name}`, `${refs}/seen`, `${refs}/published`];
  const output = await git(repo.root, [
    'for-each-ref',
    '--format=%(refname)%00%(objectname)%00%(worktreepath)',
    ...names,
  ]);
  const rows = output.split('\n').map((row) => row.split('\0'));
  const [head, seen, published] = names.map((ref) => rows.find((row) => row[0] === ref));
  return { name, tip: head?.[1], heldBy: head?.[2] || undefined, seen: seen?.[1], published: published?.[1] };
}

/** Moves the branch unless it is held. Commits that it would lose are saved. */
export async function moveBranch(context: Context, branch: Branch, commit: string): Promise<void> {
  const { name, tip, heldBy, seen, published } = branch;
  if ([tip, seen, published].every((id) => id === commit)) return;
  const target = heldBy && tip ? tip : commit;
  const updates = [
    [`refs/heads/${name}`, target, tip ?? '0'.repeat(commit.length)],
    [`${context.refs}/seen`, target],
    [`${context.refs}/published`, commit],
  ];
  for (const old of new Set([tip, published])) {
    if (old && !(await isAncestor(context.repo, old, commit))) updates.push(savedRef(context, old));
  }
  await updateRefs(context.repo, heldBy ? updates.slice(1) : updates);
}

export async function mergeByHand(context: Context, onto: string, theirs: string, place: string): Promise<string> {
  const joined = await mergeCommits(context, onto, [theirs], BY_HAND.merge);
  if ('snapshot' in joined) return joined.snapshot.commit;
  throw new KairosError(
    `Your changes ${place} conflict with the run's commit ${onto.slice(0, 12)} in ${joined.conflicts.join(', ')}.`,
    'Undo them or merge that commit there, then run: kairos resume',
  );
}

/** The run's commit, with what a person has since done to the branch. */
export async function withBranchChanges(context: Context, branch: Branch, published: string): Promise<string> {
  const { tip, seen } = branch;
  // A crash can come between publishing a person's changes and recording that.
  const latest =
    branch.published && (await isAncestor(context.repo, published, branch.published)) ? branch.published : published;
  if (tip === undefined || tip === seen) return latest;
  return seen === undefined || seen === latest ? tip : mergeByHand(context, latest, tip, `on ${branch.name}`);
}

/** Moves a branch that was held when the run last published, if it is free now and nobody has committed to it. */
export async function catchUp(context: Context): Promise<void> {
  const branch = await readBranch(context);
  if (branch.published && branch.tip === branch.seen) await moveBranch(context, branch, branch.published);
}
