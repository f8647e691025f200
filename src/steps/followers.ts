import { followRun } from '../artifacts/follow.ts';
import { followIssue } from '../trackers/follow.ts';
import { notify } from '../engine/notify.ts';
import type { Listener } from '../engine/session.ts';

/** The listeners that every run has, however it was started. */
export const FOLLOWERS: Listener[] = [followRun, notify, followIssue];
