import { followRun } from '../artifacts/follow.ts';
import { followIssue } from '../trackers/follow.ts';
import { notify } from '../engine/notify.ts';
import type { Listener } from '../engine/session.ts';

/** What follows every run, whichever way in drives it. */
export const FOLLOWERS: Listener[] = [followRun, notify, followIssue];
