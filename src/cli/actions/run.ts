import { type BrainOptions, startBrain } from '../../app/brain.ts';
import { readRequest, type RequestOptions, type StartingOptions } from '../../app/options.ts';
import { checkRequest, type ProjectJob, startProjectJob, startRun } from '../../app/start.ts';
import type { Output } from '../../app/text/output.ts';
import { openStore } from '../../engine/store.ts';
import type { Repo } from '../../lib/repo.ts';
import { plain } from '../../lib/style.ts';
import { loadSettings } from '../../settings/settings.ts';
import { issueOf } from '../../trackers/link.ts';
import { openOutbox } from '../../trackers/posting/outbox.ts';
import { findRepo } from '../../workspace/repo.ts';
import { showRun } from '../show.ts';
import { repoToStartIn } from '../offers.ts';
import { askYes, hasTerminal } from '../terminal/ask.ts';

/** Says which issue was read, and settles whether the run posts on it. */
async function introduceIssue(repo: Repo, id: string, { post, unattended }: RequestOptions): Promise<void> {
  const issue = issueOf(await openStore(repo).events(id));
  if (!issue) return;
  const { url, unread, isOwn } = issue.link;
  const say = (line: string) => console.error(plain(line));
  say(`Read ${issue.reference}: ${url}`);
  for (const why of unread) say(`Attachment not read: ${why}`);
  const settled = loadSettings(repo).get('post');
  if (post !== undefined || settled === false || (settled && isOwn)) return;
  if (!hasTerminal() || unattended) return say(`Nothing is posted there without your yes: kairos post ${id}`);
  const isYes = await askYes(`Post each approved artifact on ${plain(issue.reference)}?`);
  openOutbox(repo, id).setConsent(isYes ? 'yes' : 'no');
}

export async function run(options: RequestOptions, words: string[]): Promise<Output> {
  const start = await readRequest(options, words);
  checkRequest(start.request);
  const repo = await repoToStartIn(options);
  const id = await startRun(repo, start);
  await introduceIssue(repo, id, options);
  return showRun(repo, id, options);
}

export async function brain(options: RequestOptions & BrainOptions, words: string[]): Promise<Output> {
  const start = await readRequest(options, words);
  const repo = await repoToStartIn(options);
  return showRun(repo, await startBrain(repo, start, options), options);
}

export const onRequest = (flow: 'impact' | 'triage') => async (options: RequestOptions, words: string[]) => {
  const start = await readRequest(options, words);
  const repo = await findRepo();
  return showRun(repo, await startRun(repo, { ...start, flow }), options);
};

export const onProject = (job: ProjectJob) => async (options: StartingOptions, name: string | undefined) => {
  const repo = await findRepo();
  return showRun(repo, await startProjectJob(repo, job, await readRequest(options, []), name), options);
};
