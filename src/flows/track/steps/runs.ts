import { openStore } from '../../../engine/store.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { UsageError } from '../../../lib/errors.ts';
import type { TrackInput } from '../track.ts';
import { listSome } from '../../../lib/format.ts';
import type { Chain } from '../rules/chain.ts';
import { trackPath } from '../rules/layout.ts';
import { git, resolveCommit, tryGit } from '../../../workspace/git.ts';
import type { Repo } from '../../../lib/repo.ts';
import { filesAt } from './files.ts';

async function trackOf(repo: Repo, runId: string): Promise<string | undefined> {
  const { flow, input } = (await openStore(repo).record(runId)).flow;
  return flow === 'track' ? (input as TrackInput).id : undefined;
}

/** The tip of each branch that the checkout has not merged. */
async function unmergedBranches(repo: Repo): Promise<Map<string, string>> {
  const filter = (await resolveCommit(repo.root, 'HEAD')) ? ['--no-merged=HEAD'] : [];
  const lines = await git(repo.root, [
    'for-each-ref',
    ...filter,
    '--format=%(refname:lstrip=2) %(objectname)',
    'refs/heads',
  ]);
  return new Map(lines.split('\n').map((line) => line.split(' ') as [string, string]));
}

/** Git does not see a squashed branch as merged, so look for a change in the track's folder. */
async function isSquashed(repo: Repo, track: string, base: string): Promise<boolean> {
  return (await tryGit(repo.root, ['diff-tree', '--quiet', '-r', base, 'HEAD', '--', trackPath(track)])).exitCode === 1;
}

/** By track, its newest run that is under way or has a branch with work that the checkout lacks. */
export async function openRuns(repo: Repo): Promise<Map<string, RunSummary>> {
  const open = new Map<string, RunSummary>();
  const runs = (await openStore(repo).list()).filter(({ flow }) => flow === 'track');
  if (runs.length === 0) return open;
  const tips = await unmergedBranches(repo);
  for (const run of runs) {
    const isOver = run.state === 'done' || run.state === 'stopped';
    const tip = tips.get(run.branch ?? '');
    const track = isOver && !tip ? undefined : await trackOf(repo, run.id);
    if (!track || open.has(track) || (isOver && (await isSquashed(repo, track, run.base)))) continue;
    open.set(track, { ...run, head: tip ?? run.head });
  }
  return open;
}

/** The track with this name, part of one, or run. With none given, the only track, or the only one that is unmerged. */
export async function findTrack(
  name: string | undefined,
  committed: string[],
  runs: Map<string, RunSummary>,
): Promise<string> {
  const ids = [...new Set([...runs.keys(), ...committed])];
  const typed = name?.replace(/^track_/, '').toLowerCase();
  const exact = ids.filter((id) => id.toLowerCase() === typed || (name && runs.get(id)?.id === name));
  const likely = typed === undefined ? [...runs.keys()] : exact;
  const [only, ...others] = likely.length > 0 ? likely : ids.filter((id) => id.toLowerCase().includes(typed ?? ''));
  if (only && others.length === 0) return only;
  if (only) throw new UsageError('Several tracks fit.', `Name one: ${listSome([only, ...others], 10)}`);
  if (ids.length === 0) throw new UsageError('This repo has no tracks yet.', 'Start one: kairos track "<request>"');
  throw new UsageError(
    `There is no track "${name}".`,
    (await import('../../../lib/nearest.ts')).suggest(typed ?? '', ids),
  );
}

/** The chain as it stands on a run's branch, or at another commit. Undefined for a run that is no track. */
export async function chainOfRun(repo: Repo, runId: string, commit?: string): Promise<Chain | undefined> {
  const [track, { head, base }] = await Promise.all([trackOf(repo, runId), openStore(repo).summary(runId)]);
  if (track === undefined) return undefined;
  const { chainOf, readTrack } = await import('./read.ts');
  return chainOf(await readTrack(await filesAt(repo, commit ?? head ?? base), track));
}
