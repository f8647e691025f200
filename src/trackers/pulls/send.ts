import { UsageError } from '../../lib/errors.ts';
import { plural } from '../../lib/format.ts';
import type { Proven } from '../../proof/types.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { pushBranch } from '../../workspace/push.ts';
import { hasStatus } from '../http.ts';
import { deliver, describeDelivery } from '../posting/deliver.ts';
import { openOutbox } from '../posting/outbox.ts';
import { quotedIn, traceSecurity } from '../posting/security.ts';
import type { ForgeRemote } from '../remotes.ts';
import type { Pull } from '../types.ts';
import { descriptionFor, titleFor } from './description.ts';
import { type Destination, refuseColleaguesCommits } from './destination.ts';
import { refuseExposure } from './exposure.ts';
import { countCommits } from './git.ts';
import { type LoadedRun, readPullLink, writePullLink } from './link.ts';

export interface OwedReplies {
  number: number;
  threads: string[];
  /** What the fix pass said of its change. */
  changes: string[];
  /** Which revision of the run this is. */
  round: number;
}

/** Puts the replies that the run's revisions owe into its outbox, once their commit is pushed. */
function queueReplies(
  { repo, record, events }: LoadedRun,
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
    const security = quotedIn(text, traceSecurity(events).findings);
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

async function openPull(run: LoadedRun, to: Destination, description: string): Promise<Pull> {
  const { forge, origin, base } = to;
  const { branch } = run.record.created;
  const title = await titleFor(run, forge);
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

/** Pushes a proven commit, opens or updates its pull request, and posts the replies that are owed. It can be repeated. */
export async function sendPull(run: LoadedRun, to: Destination, proven: Proven, { anyway = false } = {}) {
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
  if (tip !== commit && !anyway) await refuseExposure(run, to, proven);
  const earlier = readPullLink(repo, record.id);
  const link = {
    ...earlier,
    pushed: commit,
    shared: Boolean(earlier?.shared || (tip && tip !== commit && tip !== earlier?.pushed)),
  };
  const present = to.pull?.isOpen ? to.pull : undefined;
  const description = await descriptionFor(run, to, proven, present?.description ?? '');
  if (tip !== commit) await pushBranch(repo, origin.name, branch, tip, commit, signal);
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
