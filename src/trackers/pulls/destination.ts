import { KairosError, UsageError } from '../../lib/errors.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { tryGit } from '../../workspace/git.ts';
import { unless } from '../http.ts';
import { type ForgeRemote, homeRemote, remotesOf, requireForge } from '../remotes.ts';
import { openForge } from '../services/index.ts';
import type { Forge, Pull } from '../types.ts';
import { fetchBranch } from './git.ts';
import { type LoadedRun, mayBePushed, readPullLink } from './link.ts';

/** Where a run's branch goes, and how things stand there. */
export interface Destination {
  forge: Forge;
  /** The project that the pull request is in, and the one that gets the branch. They differ for a fork. */
  home: ForgeRemote;
  origin: ForgeRemote;
  /** The branch's open pull request, or else the one that the run had. */
  pull?: Pull;
  base: { name: string; commit: string };
  /** The branch's last commit on the remote. */
  tip?: string;
}

/** The default branch, unless the run began on another one of the remote's, such as `develop`. */
async function chooseBase({ repo, record, signal }: LoadedRun, forge: Forge, remote: string): Promise<string> {
  const [name, upstream] = await Promise.all([
    forge.defaultBranch(),
    tryGit(repo.root, ['rev-parse', '--abbrev-ref', '@{upstream}']),
  ]);
  const tracked = upstream.stdout.toString().trim();
  const other = tracked.startsWith(`${remote}/`) ? tracked.slice(remote.length + 1) : name;
  if (other === name || other === record.created.branch) return name;
  const holdsBase = async (branch: string) => {
    const commit = await fetchBranch(repo, remote, branch, signal);
    return commit !== undefined && isAncestor(repo, record.created.base, commit);
  };
  return !(await holdsBase(name)) && (await holdsBase(other)) ? other : name;
}

export async function findDestination(run: LoadedRun, wantedBase?: string): Promise<Destination> {
  const { repo, settings, record, signal } = run;
  const { branch } = record.created;
  const remotes = await remotesOf(repo);
  const home = requireForge(homeRemote(remotes, settings));
  const origin = remotes[0]?.project?.site === home.project.site ? requireForge(remotes[0]) : home;
  const forge = await openForge(home.project, settings, signal);
  const number = readPullLink(repo, record.id)?.number;
  const known = number === undefined ? undefined : await forge.readPull(number).catch(unless(404));
  const pull = known?.isOpen ? known : ((await forge.findOpenPull(origin.project.path, branch)) ?? known);
  if (pull?.isOpen && wantedBase && wantedBase !== pull.base)
    throw new UsageError(`${pull.url} is against ${pull.base}.`, 'Change its base there, and leave --base out.');
  const name = wantedBase ?? pull?.base ?? (await chooseBase(run, forge, home.name));
  const commit = await fetchBranch(repo, home.name, name, signal);
  if (!commit)
    throw new UsageError(
      `${home.name} has no branch "${name}" to open a pull request against.`,
      'Push it, or name another: kairos pr --base <branch>',
    );
  return {
    forge,
    home,
    origin,
    pull,
    base: { name, commit },
    tip: await fetchBranch(repo, origin.name, branch, signal),
  };
}

/** Whether the remote's branch holds commits that a push of `commit` would drop, other than the run's own. */
export async function hasColleaguesCommits(
  { repo, record }: LoadedRun,
  { tip }: Destination,
  commit: string,
): Promise<boolean> {
  if (!tip || (await isAncestor(repo, tip, commit))) return false;
  const link = readPullLink(repo, record.id);
  return link?.pushed !== tip || link.shared;
}

export async function refuseColleaguesCommits(run: LoadedRun, to: Destination, commit: string): Promise<void> {
  if (!(await hasColleaguesCommits(run, to, commit))) return;
  const { id, created } = run.record;
  throw new KairosError(
    `${created.branch} on ${to.origin.name} has commits that this run lacks, and nothing was pushed.`,
    mayBePushed(run.repo, id)
      ? `Take them in and prove the whole again: kairos revise ${id}`
      : `This run has never pushed there. Rename or delete that branch, or pull it into yours and run: kairos revise ${id}`,
  );
}
