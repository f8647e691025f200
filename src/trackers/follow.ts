import type { Listener, LiveEvent, Session } from '../engine/session.ts';
import { issueOf } from './link.ts';
import { openPoster } from './posting/poster.ts';

const posters = new WeakMap<Session, (event: LiveEvent) => void>();

/** Posts a run's approved artifacts on its issue. */
export const followIssue: Listener = (event, session) => {
  const issue = issueOf(session.events);
  if (!issue) return;
  if (!posters.has(session)) posters.set(session, openPoster(session, issue));
  posters.get(session)?.(event);
};
