import type { Listener, LiveEvent, Session } from '../engine/session.ts';
import { issueOf } from './link.ts';
import { openCourier } from './posting/courier.ts';

const couriers = new WeakMap<Session, (event: LiveEvent) => void>();

/** Leaves the trail of approved artifacts on the run's issue. */
export const followIssue: Listener = (event, session) => {
  const issue = issueOf(session.events);
  if (!issue) return;
  if (!couriers.has(session)) couriers.set(session, openCourier(session, issue));
  couriers.get(session)?.(event);
};
