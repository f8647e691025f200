import { refuseAgents } from '../engine/answer.ts';
import { carriedBy } from '../engine/record.ts';
import { correctedSection, correctionsOf, hasCorrections, withCorrections } from '../flows/feature/rules/write-back.ts';
import { definitionOf } from '../flows/index.ts';
import { EXIT, UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { loadSettings } from '../settings/settings.ts';
import { issueOf, type TrackedIssue } from '../trackers/link.ts';
import { deliver, describeDelivery, runsWithWaitingPosts } from '../trackers/posting/deliver.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import { type PullReviewInput, queueFindings } from '../trackers/pulls/review.ts';
import { openTracker } from '../trackers/services/index.ts';
import { tellWorker } from './drive.ts';
import { ANY_RUN, type Fit, openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';

const REVIEW: Fit = {
  description: 'is a review',
  test: ({ flow }) => flow !== '' && definitionOf(flow).isReview === true,
};

async function send(repo: Repo, ids: string[]): Promise<Output> {
  const settings = loadSettings(repo);
  const runs = [];
  for (const id of ids) runs.push(await deliver(repo, id, settings));
  const lines = runs.flatMap((run) =>
    describeDelivery(run).map((line) => (ids.length > 1 ? `${run.run}: ${line}` : line)),
  );
  const nothing =
    ids.length > 0
      ? 'All that is approved has been posted.'
      : "Nothing is waiting. To post a run's artifacts, name it: kairos post <run>";
  return {
    json: { runs },
    text: plain(lines.join('\n')) || nothing,
    exitCode: runs.some(({ error }) => error) ? EXIT.failed : EXIT.ok,
  };
}

async function requireIssue(repo: Repo, id: string): Promise<TrackedIssue> {
  const store = openSyncedStore(repo);
  const issue = issueOf(await store.events(id));
  if (issue) return issue;
  const isReview = REVIEW.test(await store.summary(id));
  throw new UsageError(
    `${id} did not start from an issue.`,
    isReview ? `To post its findings: kairos post ${id} --findings all` : `To open a pull request: kairos pr ${id}`,
  );
}

async function writeBack(repo: Repo, id: string): Promise<Output> {
  const { reference, link } = await requireIssue(repo, id);
  const corrections = correctionsOf(await openSyncedStore(repo).record(id));
  if (!hasCorrections(corrections)) throw new UsageError(`You have not corrected the pipeline of ${id}.`);
  const tracker = await openTracker(link.address, loadSettings(repo));
  const present = (await tracker.readIssue(link.address.key))?.description ?? '';
  const description = withCorrections(present, corrections);
  const section = correctedSection(present, corrections);
  if (!tracker.describe)
    return {
      json: { written: false, section },
      text: `Jira's formatting would not survive a rewrite, so paste this into ${link.url}:\n\n${plain(section)}`,
    };
  if (description !== present) await tracker.describe(link.address.key, description);
  return { json: { written: true, section }, text: `${reference} now has:\n\n${plain(section)}` };
}

async function cancel(repo: Repo, id: string): Promise<Output> {
  const outbox = openOutbox(repo, id);
  outbox.setConsent('no');
  // Posts to a pull request need no consent to go out, so they are removed.
  for (const { remove } of outbox.waiting(loadSettings(repo))) remove();
  await tellWorker(repo, id);
  return {
    json: { id, cancelled: true },
    text: `Nothing more of ${id} is posted. What is on the tracker stays there.`,
  };
}

/** Posts the picked findings of a finished review on its pull request. */
export async function postFindings(repo: Repo, id: string, picks: string): Promise<Output> {
  const record = await openSyncedStore(repo).record(id);
  const rows = carriedBy(record, 'review');
  const input = record.flow.input as Partial<PullReviewInput>;
  if (!input.pull || !definitionOf(record.flow.flow).isReview)
    throw new UsageError(`${id} is not a review of a pull request.`, "Start one: kairos review '#12'");
  if (!rows) throw new UsageError(`${id} has not finished.`, `Go on with: kairos resume --run ${id}`);
  await queueFindings(repo, id, input as PullReviewInput, rows, picks);
  return send(repo, [id]);
}

export interface PostOptions {
  pipeline?: boolean;
  findings?: string;
  cancel?: boolean;
}

export async function postRun(repo: Repo, name: string | undefined, options: PostOptions): Promise<Output> {
  refuseAgents();
  const store = openSyncedStore(repo);
  if (options.findings !== undefined) {
    const { id } = await store.find(name, REVIEW);
    return postFindings(repo, id, options.findings);
  }
  if (options.cancel) return cancel(repo, (await store.find(name, ANY_RUN)).id);
  if (options.pipeline) return writeBack(repo, (await store.find(name, ANY_RUN)).id);
  if (name === undefined) return send(repo, runsWithWaitingPosts(repo, loadSettings(repo)));
  const { id, state } = await store.find(name);
  const outbox = openOutbox(repo, id);
  // If approved posts are waiting, this only retries them, and gives no new consent.
  if (outbox.waiting(loadSettings(repo)).length === 0) {
    await requireIssue(repo, id);
    outbox.setConsent('yes');
    if (state !== 'done') await tellWorker(repo, id);
  }
  return send(repo, [id]);
}
