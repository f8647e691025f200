import { openStore } from '../../engine/store.ts';
import { KairosError } from '../../lib/errors.ts';
import { plural } from '../../lib/format.ts';
import type { Settings } from '../../settings/settings.ts';
import { isRemoteRun } from '../../engine/remote-run.ts';
import { withLock } from '../../workspace/lock.ts';
import { digest } from '../../workspace/names.ts';
import type { Repo } from '../../lib/repo.ts';
import { hasStatus, TrackerError } from '../http.ts';
import { sizeIn } from '../link.ts';
import { openTracker } from '../services/index.ts';
import { memoized } from '../services/shared.ts';
import { fitBody } from '../text/fit.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Comments, Forge, Tracker } from '../types.ts';
import { type CommentPost, type Outbox, openOutbox, type Post, type SizePost } from './outbox.ts';
import { mayPostSecurity, withoutFindings } from './security.ts';

export interface Delivered {
  run: string;
  posted: string[];
  /** Security reports that the project's readers may not see. */
  withheld: string[];
  waiting: string[];
  error?: string;
  /** How long the tracker asked to be left alone. */
  retryAfterMs?: number;
}

/** Whether Kairos wrote a comment, going by its footer. */
export const isOurs = (body: string): boolean => /Posted by Kairos .*\(ref [0-9a-f]{16}\)\W*$/.test(body);

/** Creates or updates the comment with this name. If an earlier attempt got no answer, it looks for that comment first. */
async function upsert(outbox: Outbox, comments: Comments, name: string, body: string, mark: string): Promise<void> {
  const earlier = outbox.delivery(name);
  const sent = { digest: digest(body) };
  // A reply that quotes the comment has the mark too, but comes later.
  const id = earlier && (earlier.id ?? (await comments.list()).find((comment) => comment.body.includes(mark))?.id);
  if (id) {
    try {
      if (earlier.digest !== sent.digest) {
        // If this request gets no answer, the comment may have either text.
        outbox.record(name, { id, digest: '' });
        await comments.update?.(id, body);
      }
      return outbox.record(name, { ...sent, id });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }
  // A 404 may only have hidden the comment, which then still has its earlier text.
  outbox.record(name, earlier && earlier.digest !== sent.digest ? { digest: '' } : sent);
  outbox.record(name, { ...sent, id: await comments.create(body) });
}

async function setSize(
  outbox: Outbox,
  tracker: Tracker,
  { name, to, label, replaces }: SizePost & Post,
): Promise<void> {
  const earlier = outbox.delivery(name);
  if (earlier?.id === label) return;
  // A size label's digest lists every one that was ever sent.
  const tried = earlier?.digest.split(',') ?? [];
  const differs = (other: string) => sizeIn(other) !== sizeIn(label);
  const add = !earlier && !replaces.every(differs) ? [] : [label];
  const remove = [...replaces, ...tried].filter(differs);
  const all = [...new Set([...tried, label])].join();
  outbox.record(name, { digest: all });
  if (add.length + remove.length > 0) await tracker.relabel?.(to.key, add, remove);
  outbox.record(name, { digest: all, id: label });
}

async function deliverWaiting(repo: Repo, run: string, settings: Settings, signal?: AbortSignal): Promise<Delivered> {
  const outbox = openOutbox(repo, run);
  const trackerOf = memoized((project: string) => openTracker(JSON.parse(project), settings, signal));
  const commentsOn = memoized((tracker: Tracker) => memoized((key: string) => tracker.comments(key)));

  async function postComment(tracker: Tracker, { name, to, text, whole, security = [] }: CommentPost & Post) {
    const key = 'key' in to ? to.key : undefined;
    const isOpen =
      security === true || security.length > 0 ? await mayPostSecurity(settings, () => tracker.isPrivate(key)) : true;
    if (security === true && !isOpen) return 'withheld';
    const mark = digest([outbox.secret(), name]);
    const body = fitBody(tracker, {
      text: await withoutSecrets(isOpen || security === true ? text : withoutFindings(text, security), repo, settings),
      footer: `Posted by Kairos from \`${run}\` (ref ${mark})`,
      whole,
    });
    const comments = 'key' in to ? await commentsOn(tracker)(to.key) : (tracker as Forge).pullComments(to);
    // A worker may have died after it sent the comment, and before it pushed its note of that.
    if (isRemoteRun(repo, run) && !outbox.delivery(name)) outbox.record(name, { digest: '' });
    await upsert(outbox, comments, name, body, mark);
    return 'posted';
  }

  const delivered: Delivered = { run, posted: [], withheld: [], waiting: [] };
  const down = new Set<string>();
  for (const { post, remove } of outbox.waiting(settings)) {
    const { site, path } = post.to;
    if (down.has(site)) {
      delivered.waiting.push(post.name);
      continue;
    }
    try {
      const tracker = await trackerOf(JSON.stringify({ site, path }));
      const isNew = post.type === 'comment' || (tracker.relabel && outbox.delivery(post.name)?.id !== post.label);
      if (post.type === 'comment') delivered[await postComment(tracker, post)].push(post.name);
      else if (isNew) await setSize(outbox, tracker, post).then(() => delivered.posted.push(post.name));
      remove();
    } catch (error) {
      if (!(error instanceof KairosError)) throw error;
      delivered.waiting.push(post.name);
      delivered.error ??= [error.message, error.hint].filter(Boolean).join(' ');
      if (!(error instanceof TrackerError) || !error.isOutage) continue;
      down.add(site);
      delivered.retryAfterMs = error.retryAfterMs;
    }
  }
  return delivered;
}

/** Sends the posts in a run's outbox that have consent. A post that fails stays in the outbox. */
export function deliver(repo: Repo, run: string, settings: Settings, signal?: AbortSignal): Promise<Delivered> {
  return withLock(openOutbox(repo, run).lock, () => deliverWaiting(repo, run, settings, signal), signal);
}

/** Remote runs are left to their workers, since the copy here may be out of date. */
export function runsWithWaitingPosts(repo: Repo, settings: Settings): string[] {
  return openStore(repo)
    .ids()
    .filter((id) => !isRemoteRun(repo, id) && openOutbox(repo, id).waiting(settings).length > 0);
}

export function describeDelivery({ run, posted, withheld, waiting, error }: Delivered): string[] {
  return [
    ...(posted.length > 0 ? [`Posted: ${[...new Set(posted)].join(', ')}.`] : []),
    ...(withheld.length > 0
      ? [`Not posted, since people outside the team could read it: ${withheld.join(', ')}.`]
      : []),
    ...(waiting.length > 0
      ? [
          `${plural(waiting.length, 'post')} could not go out. ${error}`,
          `Nothing is lost. To send again: kairos post ${run}`,
        ]
      : []),
  ];
}
