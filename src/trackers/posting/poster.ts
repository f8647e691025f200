import type { JournalEvent } from '../../engine/events.ts';
import type { Listener, LiveEvent, Session } from '../../engine/session.ts';
import { messageOf } from '../../lib/errors.ts';
import { plain } from '../../lib/style.ts';
import { issueOf, type TrackedIssue } from '../link.ts';
import { postsFor } from './artifacts.ts';
import type { Delivered } from './deliver.ts';
import { openOutbox } from './outbox.ts';

/** Once the run has ended or paused, the command waits this long for the tracker. */
const GRACE_MS = 5_000;
const PAUSE_AFTER_FAILURE_MS = 30_000;

/** By then the gate's dispositions are in the artifact, and the next step is under way. */
const isTimeToSend = (event: LiveEvent) =>
  ['agent-started', 'gate-opened', 'limited'].includes(event.type) ||
  (event.type === 'step-started' && event.kind === 'prove');

/** Listens to one session of a run that has an issue. It queues posts, and sends them while the steps go on. */
function openPoster(session: Session, issue: TrackedIssue): (event: LiveEvent) => void {
  const { repo, record, events } = session;
  const outbox = openOutbox(repo, record.id);
  const ending = new AbortController();
  let total: Delivered = { run: record.id, posted: [], withheld: [], waiting: [] };
  let queue = Promise.resolve();
  let failedAt = 0;

  const collect = (event: JournalEvent | undefined) => event && postsFor(event, session, issue).forEach(outbox.add);
  const say = (line: string) => console.error(plain(line));
  const load = () => import('./deliver.ts');

  async function send(isLast: boolean): Promise<void> {
    const { settings } = session;
    if (!outbox.consent() && settings.get('post') === true && issue.link.isOwn) outbox.setConsent('settings');
    const pause = total.retryAfterMs ?? (isLast ? 0 : PAUSE_AFTER_FAILURE_MS);
    if (ending.signal.aborted || Date.now() < failedAt + pause || outbox.waiting(settings).length === 0) return;
    const sent = await (await load()).deliver(repo, record.id, settings, ending.signal);
    total = { ...sent, posted: [...total.posted, ...sent.posted], withheld: [...total.withheld, ...sent.withheld] };
    failedAt = sent.error ? Date.now() : 0;
  }

  async function finish(): Promise<void> {
    await send(true);
    if (total.posted.length + total.withheld.length + total.waiting.length === 0) return;
    const { deliver, describeDelivery, runsWithWaitingPosts } = await load();
    for (const line of describeDelivery(total)) say(`${issue.reference}: ${line}`);
    if (total.error) return;
    // The tracker is reachable, so retry what earlier runs could not send.
    for (const id of runsWithWaitingPosts(repo, session.settings))
      if (!ending.signal.aborted) await deliver(repo, id, session.settings, ending.signal);
  }

  function enqueue(work: () => Promise<void>): void {
    queue = queue
      .then(work)
      .catch((error) => say(`${issue.reference}: posting failed, and will be tried again. ${messageOf(error)}`));
    session.defer(queue);
  }

  return (event) => {
    // A crash may have come between the last event and its posts.
    if (event.type === 'resumed') collect(events.findLast(({ type }) => type !== 'resumed'));
    else if (event.type === 'gate-answered' || event.type === 'step-done') collect(event);
    else if (isTimeToSend(event)) enqueue(() => send(false));
    else if (event.type === 'paused' || event.type === 'done') {
      setTimeout(() => ending.abort(), GRACE_MS).unref();
      enqueue(finish);
    }
  };
}

const posters = new WeakMap<Session, (event: LiveEvent) => void>();

/** Posts a run's approved artifacts on its issue. */
export const followIssue: Listener = (event, session) => {
  const issue = issueOf(session.events);
  if (!issue) return;
  if (!posters.has(session)) posters.set(session, openPoster(session, issue));
  posters.get(session)?.(event);
};
