import { checkRequest, startRun } from '../../app/start.ts';
import { openStore } from '../../engine/store.ts';
import { UsageError } from '../../lib/errors.ts';
import { parseAreas } from '../../flows/feature/rules/areas.ts';
import type { Area } from '../../flows/feature/rules/pipeline.ts';
import { loadSettings } from '../../settings/settings.ts';
import { issueOf } from '../../trackers/link.ts';
import { openOutbox } from '../../trackers/posting/outbox.ts';
import type { Repo } from '../../lib/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { findOrOfferRepo, offerToIgnoreArtifacts } from '../offers.ts';
import { type RequestOptions, readRequest } from '../../app/options.ts';
import { plain } from '../../lib/style.ts';
import { askYes, hasTerminal } from '../terminal/ask.ts';

export function areasOf(typed: string | undefined): Area[] | undefined {
  if (typed === undefined) return undefined;
  const { areas, warnings } = parseAreas(typed);
  if (!areas || warnings[0]) throw new UsageError(`--areas: ${warnings[0] ?? 'name at least one area.'}`);
  return areas;
}

interface RunOptions extends RequestOptions {
  areas?: string;
  issue?: boolean;
  post?: boolean;
}

/** Says which issue was read, and settles whether the run posts on it. */
async function introduceIssue(repo: Repo, id: string, { post, unattended }: RunOptions): Promise<void> {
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

export async function run(options: RunOptions, words: string[]): Promise<Output> {
  const { issue, post } = options;
  const start = { ...(await readRequest(options, words)), areas: areasOf(options.areas), issue, post };
  checkRequest(start.request);
  const repo = await findOrOfferRepo();
  if (!options.unattended) await offerToIgnoreArtifacts(repo);
  const id = await startRun(repo, start);
  await introduceIssue(repo, id, options);
  return attendRun(repo, id, options);
}
