import { stripVTControlCharacters } from 'node:util';
import type { Risk } from '../../engine/rows.ts';
import type { Repo } from '../../lib/repo.ts';
import { isAncestor } from '../../workspace/commits.ts';
import { isOurs } from '../posting/deliver.ts';
import { homeRemote, remotesOf } from '../remotes.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { FailedJob, Thread } from '../types.ts';
import { findDestination, hasColleaguesCommits } from './destination.ts';
import { mergeBase } from './git.ts';
import { type LoadedRun, openRun, readPullLink } from './link.ts';

export interface Remark extends Risk {
  /** The review thread that gets a reply once it is dealt with. */
  thread?: string;
  /** The CI job that failed. */
  job?: string;
  /** Someone outside the project wrote in it, so it is left alone unless the person picks it. */
  outsider?: boolean;
}

/** What a pull request brings to a revision. */
export interface PullNews {
  /** Its threads and failed jobs, for the person to pick from. */
  remarks?: Remark[];
  /** The remote branch's last commit, where colleagues have pushed to it. */
  theirs?: string;
  /** A newer commit of the base branch, which the change is to be proven against. */
  onto?: string;
  /** The open pull request, which gets the result after a yes. */
  pull?: { number: number; url: string };
}

const MOST_CHARACTERS = 4000;

/** A thread whose last comment is Kairos's reply waits for the reviewer. */
const awaitsUs = ({ comments }: Thread) => comments.length === 1 || !isOurs(comments.at(-1)?.body ?? '');

function remarkOn({ id, file, line, comments: all }: Thread): Remark {
  // Kairos's own replies say nothing new, and their account may be one that can't push.
  const comments = all.filter(({ body }, index) => index === 0 || !isOurs(body));
  const said = comments
    .map(({ author, body, canPush }) => `${author}${canPush ? '' : ' (outside the project)'}: ${body.trim()}`)
    .join('\n');
  return {
    description:
      said.length > MOST_CHARACTERS
        ? `${said.slice(0, MOST_CHARACTERS / 2)} … ${said.slice(-MOST_CHARACTERS / 2)}`
        : said,
    impact: 'medium',
    ...(file && { file, line: line ?? 1 }),
    thread: id,
    outsider: !comments.every(({ canPush }) => canPush),
  };
}

export const threadRemarks = (threads: Thread[]): Remark[] => threads.filter(awaitsUs).map(remarkOn);

async function remarkOnJob({ repo, settings }: LoadedRun, { name, log }: FailedJob): Promise<Remark> {
  const text = await withoutSecrets(stripVTControlCharacters(log).replace(/\r\n?/g, '\n').trim(), repo, settings);
  return {
    description: `The CI job "${name}" failed. Its log ends:\n${text.slice(-MOST_CHARACTERS)}`,
    impact: 'high',
    job: name,
  };
}

/** What a run's open pull request adds to its revision: threads, failed jobs and colleagues' commits. */
export async function readPullRequest(
  repo: Repo,
  id: string,
  { base, head }: { base: string; head: string },
): Promise<PullNews> {
  const run = await openRun(repo, id);
  const isLinked = readPullLink(repo, id) !== undefined;
  if (!isLinked && !homeRemote(await remotesOf(repo), run.settings)?.project) return {};
  const to = await findDestination(run);
  const { forge, pull, tip } = to;
  if (!isLinked && !pull) return {};
  const theirs = (await hasColleaguesCommits(run, to, head)) ? tip : undefined;
  // A colleague may have merged the base into the branch. Those commits are no part of the change.
  const forkPoint = theirs && (await mergeBase(repo, to.base.commit, theirs));
  const onto = forkPoint && !(await isAncestor(repo, forkPoint, base)) ? forkPoint : undefined;
  if (!pull?.isOpen) return { theirs, onto };
  const [threads, jobs] = await Promise.all([forge.unresolvedThreads(pull), forge.failedJobs(pull)]);
  const remarks = [...(await Promise.all(jobs.map((job) => remarkOnJob(run, job)))), ...threadRemarks(threads)];
  return { theirs, onto, remarks, pull: { number: pull.number, url: pull.url } };
}
