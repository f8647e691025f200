import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { UsageError } from '../errors.ts';
import type { TrackInput } from '../flows/track/track.ts';
import { listSome } from '../rules/format.ts';
import type { Chain } from '../rules/track/chain.ts';
import { trackPath } from '../rules/track/layout.ts';
import { tryGit } from '../workspace/git.ts';
import type { Repo } from '../workspace/repo.ts';
import { filesAt } from './files.ts';
import { chainOf, readTrack } from './read.ts';

async function trackOf(repo: Repo, runId: string): Promise<string | undefined> {
  const { flow, input } = (await openStore(repo).record(runId)).flow;
  return flow === 'track' ? (input as TrackInput).id : undefined;
}

/** A squashed merge leaves no trace of the branch, but it does change the track's folder. */
async function isMerged(repo: Repo, track: string, { base, head }: RunSummary): Promise<boolean> {
  const exitOf = async (...args: string[]) => (await tryGit(repo.root, args)).exitCode;
  if (!head || head === base) return true;
  if ((await exitOf('merge-base', '--is-ancestor', head, 'HEAD')) === 0) return true;
  return (await exitOf('diff-tree', '--quiet', '-r', base, 'HEAD', '--', trackPath(track))) === 1;
}

/** By track, its newest run, where that is under way or holds work that the checkout lacks. */
export async function openRuns(repo: Repo): Promise<Map<string, RunSummary>> {
  const seen = new Set<string>();
  const open = new Map<string, RunSummary>();
  for (const run of await openStore(repo).list()) {
    const track = run.flow === 'track' ? await trackOf(repo, run.id) : undefined;
    if (!track || seen.has(track)) continue;
    seen.add(track);
    const isOver = run.state === 'done' || run.state === 'stopped';
    if (!isOver || !(await isMerged(repo, track, run))) open.set(track, run);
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
  throw new UsageError(`There is no track "${name}".`, (await import('../rules/nearest.ts')).suggest(typed ?? '', ids));
}

/** The chain as it stands on a run's branch. Undefined for a run that is no track. */
export async function chainOfRun(repo: Repo, runId: string): Promise<Chain | undefined> {
  const [track, { head, base }] = await Promise.all([trackOf(repo, runId), openStore(repo).summary(runId)]);
  return track === undefined ? undefined : chainOf(await readTrack(await filesAt(repo, head ?? base), track));
}
