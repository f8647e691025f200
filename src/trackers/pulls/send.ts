import type { JournalEvent } from '../../engine/events.ts';
import type { Proven } from '../../engine/merge.ts';
import { foldEvents, type RunRecord } from '../../engine/record.ts';
import { openStore } from '../../engine/store.ts';
import { KairosError, UsageError } from '../../errors.ts';
import { oneLine, plural } from '../../rules/format.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';
import type { OwedReplies } from '../../steps/trackers.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { tryGit } from '../../workspace/git.ts';
import type { Repo } from '../../workspace/repo.ts';
import { hasStatus, unless } from '../http.ts';
import { issueOf } from '../link.ts';
import { type Delivered, deliver, describeDelivery } from '../posting/deliver.ts';
import { openOutbox } from '../posting/outbox.ts';
import { mayPostSecurity, quotedIn, securityFindingsIn, withoutFindings } from '../posting/security.ts';
import { type ForgeRemote, homeRemote, remotesOf, requireForge } from '../remotes.ts';
import { openForge } from '../services/index.ts';
import { fitBody } from '../text/fit.ts';
import { inertLine } from '../text/inert.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Forge, Pull } from '../types.ts';
import { aroundOurPart, describeRunForPull, ourPart } from './description.ts';
import { countCommits, fetchBranch, push } from './git.ts';
import { readPullLink, writePullLink } from './link.ts';

export interface RunAtHand {
  repo: Repo;
  settings: Settings;
  record: RunRecord;
  events: readonly JournalEvent[];
  signal?: AbortSignal;
}

export async function openRun(repo: Repo, id: string): Promise<RunAtHand> {
  const events = await openStore(repo).events(id);
  return { repo, settings: loadSettings(repo), record: foldEvents(id, events), events };
}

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
async function chooseBase({ repo, record, signal }: RunAtHand, forge: Forge, remote: string): Promise<string> {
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

export async function findDestination(run: RunAtHand, wantedBase?: string): Promise<Destination> {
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
  { repo, record }: RunAtHand,
  { tip }: Destination,
  commit: string,
): Promise<boolean> {
  if (!tip || (await isAncestor(repo, tip, commit))) return false;
  const link = readPullLink(repo, record.id);
  return link?.pushed !== tip || link.shared;
}

export async function refuseColleaguesCommits(run: RunAtHand, to: Destination, commit: string): Promise<void> {
  if (!(await hasColleaguesCommits(run, to, commit))) return;
  const { id, created } = run.record;
  throw new KairosError(
    `${created.branch} on ${to.origin.name} has commits that this run lacks, and nothing was pushed.`,
    readPullLink(run.repo, id)
      ? `Take them in and prove the whole again: kairos revise ${id}`
      : `This run has never pushed there. Rename or delete that branch, or pull it into yours and run: kairos revise ${id}`,
  );
}

/** Agents' words as they may stand on this forge. */
async function cleaned({ repo, settings, events }: RunAtHand, forge: Forge, text: string): Promise<string> {
  const findings = quotedIn(text, securityFindingsIn(events));
  const mayQuote = findings.length === 0 || (await mayPostSecurity(settings, () => forge.isPrivate()));
  return withoutSecrets(mayQuote ? text : withoutFindings(text, findings), repo, settings);
}

async function describe(
  run: RunAtHand,
  { forge, home }: Destination,
  { receipt }: Proven,
  present: string,
): Promise<string> {
  const issue = issueOf(run.events);
  const isHere = issue?.link.isOwn && issue.link.address.site === home.project.site;
  const verb = isHere && run.settings.get('close-issue') ? 'Closes' : 'For';
  const lead = issue ? `${verb} ${isHere ? issue.reference : `[${issue.reference}](${issue.link.url})`}.\n\n` : '';
  const [before, after] = aroundOurPart(present);
  const limit = forge.limit - (before + ourPart(lead) + after).length;
  const text = await cleaned(run, forge, describeRunForPull(run.record, receipt));
  const draft = { text, footer: '', whole: `.kairos/${run.record.id}/` };
  return before + ourPart(lead + fitBody({ render: forge.render, limit: Math.max(0, limit) }, draft)) + after;
}

async function openPull(run: RunAtHand, to: Destination, description: string): Promise<Pull> {
  const { forge, origin, base } = to;
  const { branch, title: words } = run.record.created;
  const reference = issueOf(run.events)?.reference ?? '#';
  // Jira links a pull request by the key in its title.
  const title = oneLine(
    `${reference.includes('#') ? '' : `${reference}: `}${inertLine(await cleaned(run, forge, words))}`,
    200,
  );
  try {
    return await forge.openDraft({ title, description, from: origin.project.path, branch, base: base.name });
  } catch (error) {
    // It may have been stored with no answer, or opened by another command meanwhile.
    const opened =
      hasStatus(error, 0, 409, 422, 500, 502, 504) && (await forge.findOpenPull(origin.project.path, branch));
    if (opened) return opened;
    throw error;
  }
}

function queueReplies(
  { repo, record, events }: RunAtHand,
  { project }: ForgeRemote,
  { number }: Pull,
  commit: string,
): void {
  const outbox = openOutbox(repo, record.id);
  const owed = [...record.earlierResults, ...record.results].flatMap(({ kind, result }) =>
    kind === 'owe-replies' ? (result as OwedReplies) : [],
  );
  for (const { threads, changes, round } of owed.filter((each) => each.number === number)) {
    const text = `Revised in ${commit.slice(0, 12)}. ${changes.join(' ')}`;
    const security = quotedIn(text, securityFindingsIn(events));
    for (const [index, thread] of threads.entries()) {
      const name = `reply ${round}.${index + 1}`;
      if (!outbox.delivery(name))
        outbox.add({
          name,
          type: 'comment',
          to: { ...project, number, thread },
          text,
          security,
          whole: `.kairos/${record.id}/`,
        });
    }
  }
}

export interface Sent {
  url: string;
  number: number;
  created: boolean;
  commit: string;
  base: string;
  /** How many commits the base has that the branch lacks. */
  behind: number;
  posts: Delivered;
  lines: string[];
}

/** Pushes a proven commit, opens or updates its pull request, and posts the replies that are owed. It can be repeated. */
export async function sendPull(run: RunAtHand, to: Destination, proven: Proven): Promise<Sent> {
  const { repo, record, settings, signal } = run;
  const { forge, origin, base, tip } = to;
  const { commit, receipt } = proven;
  const { branch } = record.created;
  if (await isAncestor(repo, commit, base.commit)) throw new UsageError(`${record.id} is already in ${base.name}.`);
  if (to.pull?.isOpen === false && commit.startsWith(to.pull.commit))
    throw new UsageError(
      `${to.pull.url} was merged or closed with this very commit.`,
      'Reopen it there, or revise the run first.',
    );
  await refuseColleaguesCommits(run, to, commit);
  const earlier = readPullLink(repo, record.id);
  const link = {
    ...earlier,
    pushed: commit,
    shared: Boolean(earlier?.shared || (tip && tip !== commit && tip !== earlier?.pushed)),
  };
  const present = to.pull?.isOpen ? to.pull : undefined;
  const description = await describe(run, to, proven, present?.description ?? '');
  if (tip !== commit) await push(repo, origin.name, branch, tip, commit, signal);
  writePullLink(repo, record.id, link);

  const pull = present ?? (await openPull(run, to, description));
  writePullLink(repo, record.id, { ...link, number: pull.number });
  if (present && present.description !== description) await forge.describePull(pull, description);
  queueReplies(run, to.home, pull, commit);
  const [posts, behind, unpushed] = await Promise.all([
    deliver(repo, record.id, settings, signal),
    countCommits(repo, commit, base.commit),
    countCommits(repo, base.commit, receipt.base),
  ]);
  const lines = [
    `${present ? 'Updated' : 'Opened a draft'}: ${pull.url}`,
    ...(unpushed > 0
      ? [`It also holds ${plural(unpushed, 'commit')} from before the run that ${base.name} lacks.`]
      : []),
    ...describeDelivery(posts),
  ];
  return { url: pull.url, number: pull.number, created: !present, commit, base: base.name, behind, posts, lines };
}
