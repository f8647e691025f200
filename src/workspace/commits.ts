import { rmSync } from 'node:fs';
import { KairosError, UsageError } from '../lib/errors.ts';
import { splitNul } from './changes.ts';
import type { Context } from './context.ts';
import { git, tryGit } from './git.ts';
import type { Repo } from '../lib/repo.ts';
import type { Joined, Snapshot } from './types.ts';

const NO_GUESSED_IDENTITY = ['-c', 'user.useConfigOnly=true'];
const KAIROS_IDENTITY = ['-c', 'user.name=Kairos', '-c', 'user.email=kairos@localhost'];

const noIdentity = () =>
  new UsageError(
    'Git does not know who you are, and Kairos commits in your name.',
    'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com',
  );

/** Throws the error that the first commit would, so that a run can fail before it has spent anything. */
export async function requireIdentity(repo: Repo): Promise<void> {
  const { exitCode } = await tryGit(repo.root, [...NO_GUESSED_IDENTITY, 'var', 'GIT_AUTHOR_IDENT']);
  if (exitCode !== 0) throw noIdentity();
}

/** A cache of each commit's tree, since steps ask about the same few commits. */
const knownTrees = new WeakMap<Repo, Map<string, string>>();

function noteTree(repo: Repo, commit: string, tree: string): Snapshot {
  knownTrees.set(repo, (knownTrees.get(repo) ?? new Map<string, string>()).set(commit, tree));
  return { commit, tree };
}

export async function snapshotOf(repo: Repo, revision: string): Promise<Snapshot> {
  const known = knownTrees.get(repo)?.get(revision);
  if (known) return { commit: revision, tree: known };
  const input = `${revision}^{commit}\n${revision}^{tree}\n`;
  const [commit = '', tree = ''] = (await git(repo.root, ['cat-file', '--batch-check=%(objectname)'], { input })).split(
    '\n',
  );
  if (!/^[0-9a-f]+$/.test(commit)) throw new KairosError(`The commit ${revision} is not in ${repo.root}.`);
  return noteTree(repo, commit, tree);
}

export async function isAncestor(repo: Repo, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  return (await tryGit(repo.root, ['merge-base', '--is-ancestor', ancestor, commit])).exitCode === 0;
}

const commitTree = (tree: string, parents: string[]) => ['commit-tree', tree, ...parents.flatMap((id) => ['-p', id])];

/** A commit in the user's name, signed if theirs are. */
export async function createCommit(
  context: Context,
  tree: string,
  parents: string[],
  message: string,
): Promise<Snapshot> {
  const signed = /^(true|yes|on|1)$/i.test((await context.gitConfig()).get('commit.gpgsign') ?? '');
  const args = [...NO_GUESSED_IDENTITY, ...commitTree(tree, parents), ...(signed ? ['-S'] : [])];
  const input = `${message.replaceAll('\0', '').trim()}\n`;
  const { exitCode, stdout, stderr } = await tryGit(context.repo.root, args, { input });
  if (exitCode === 0) return noteTree(context.repo, stdout.toString().trim(), tree);
  if (stderr.includes('identity unknown')) throw noIdentity();
  const hint = signed ? 'Your commits are signed: unlock the key, then run: kairos resume' : undefined;
  throw new KairosError(`Could not commit: ${stderr.trim()}`, hint);
}

/** A commit that is not part of the result, and so must not fail for want of an identity or a key. */
export async function createScratchCommit(
  repo: Repo,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const commit = await git(repo.root, [...KAIROS_IDENTITY, ...commitTree(tree, parents)], { input: message });
  return noteTree(repo, commit, tree).commit;
}

/** Sets refs in one transaction. Each is `[name, commit]`, with the value that it must have now as an optional third. */
export async function updateRefs(repo: Repo, updates: string[][]): Promise<void> {
  const input = updates.map((update) => `update ${update.join(' ')}\n`).join('');
  const args = ['-c', 'core.filesRefLockTimeout=2000', 'update-ref', '-m', 'kairos', '--stdin'];
  const { exitCode, stderr } = await tryGit(repo.root, args, { input });
  if (exitCode === 0) return;
  // Git holds a ref's lock for an instant. One that outlasts the wait was left by a crash.
  const staleLock = /Unable to create '(.*\/refs\/.*\.lock)': File exists/.exec(stderr)?.[1];
  if (!staleLock) throw new KairosError(`Could not update ${updates[0]?.[0]}: ${stderr.trim()}`);
  rmSync(staleLock, { force: true });
  return updateRefs(repo, updates);
}

export const savedRef = ({ refs }: Context, commit: string): string[] => [
  `${refs}/saved/${commit.slice(0, 12)}`,
  commit,
];

export async function mergeTrees(
  repo: Repo,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { exitCode, stdout, stderr } = await tryGit(repo.root, args);
  const [tree, ...conflicts] = splitNul(stdout.toString());
  if (tree && (exitCode === 0 || conflicts.length > 0)) return { tree, conflicts };
  throw new KairosError(`Could not merge ${theirs}: ${stderr.trim()}`, 'Joining work needs git 2.38 or newer.');
}

/** Merges commits without a checkout. If one of them contains all the others, no new commit is made. */
export async function mergeCommits(
  context: Context,
  onto: string,
  commits: string[],
  message: string,
): Promise<Joined> {
  const { repo } = context;
  const tips = (await git(repo.root, ['merge-base', '--independent', onto, ...commits])).split('\n');
  const [first = onto, ...others] = [...new Set([onto, ...commits].filter((id) => tips.includes(id)).concat(tips))];
  let merged = await snapshotOf(repo, first);
  if (others.length === 0) return { snapshot: merged };
  for (const other of others) {
    const { tree, conflicts } = await mergeTrees(repo, merged.commit, other);
    if (conflicts.length > 0) return { conflicts };
    merged = { tree, commit: await createScratchCommit(repo, tree, [merged.commit, other], message) };
  }
  return { snapshot: await createCommit(context, merged.tree, [first, ...others], message) };
}
