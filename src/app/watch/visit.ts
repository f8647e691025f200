import type { Reopening } from '../../engine/attempt.ts';
import { BATCH_GATE } from '../../engine/budget.ts';
import { openInbox } from '../../engine/inbox.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { obeyCommands } from './commands.ts';
import { takeLabel } from './label.ts';
import { repairing, tendPull } from './pull.ts';
import type { Pass, WatchedIssue } from './state.ts';
import { openQuestion, showStatus, type Standing } from './status.ts';

export interface Driver {
  /** Counts a run's spend toward the day's cap. */
  include(key: string, run: RunSummary): void;
  isDriving(id: string): boolean;
  start(run: RunSummary, order: { reason: string; reopening?: Reopening; unattended?: boolean }): void;
}

/** Why a run can go on with nobody's help, if it can. */
function dueReason({ repo }: Pass, issue: WatchedIssue, run: RunSummary): string | undefined {
  const { state, gates, limit } = run;
  if (state === 'failed' || state === 'stopped') return issue.resume ? `resume ${issue.handled.length}` : undefined;
  if (state === 'interrupted') return 'interrupted';
  if (state !== 'waiting') return undefined;
  if (gates.length === 0) return limit && Date.parse(limit.until) > Date.now() ? undefined : 'limit';
  const inbox = openInbox(repo, run.id);
  return gates.find(({ id, key }) => id === BATCH_GATE || inbox.replyTo(key))?.key;
}

function standingOf({ state, limit, error, hint }: RunSummary, isAsking: boolean): Standing {
  if (state === 'failed')
    return {
      lines: ['the run has failed', 'To try again: `/kairos resume`'],
      detail: [error, hint].filter(Boolean).join('\n'),
    };
  if (state === 'stopped') return { lines: ['stopped', 'Its work is kept. To go on: `/kairos resume`'] };
  if (isAsking) return { lines: ['waiting for you'] };
  return {
    lines: [state === 'waiting' && limit ? `waiting for the model's rate limit, until ${limit.until}` : 'working'],
  };
}

/**
 * Forges stamp an issue in whole seconds, so a second change in that second leaves its version as it was. A version
 * counts as read only after another reading, a second or more after the first.
 */
function markRead(issue: WatchedIssue, version: string, at: number): void {
  if (issue.firstRead?.version !== version) issue.firstRead = { version, at };
  else if (at - issue.firstRead.at >= 1000) issue.version = version;
}

/** All that one pass does for one labelled issue. Gives the issue's state, and its status in a few words. */
export async function visit(pass: Pass, driver: Driver, known: WatchedIssue, version: string) {
  const { store, watching } = pass;
  const readAt = Date.now();
  const notes = known.version === version ? undefined : await watching.notes({ key: known.key });
  const issue = notes ? await takeLabel(pass, known, notes) : known;
  const id =
    issue.lastLabel?.counts && issue.run !== undefined && store.ids().includes(issue.run) ? issue.run : undefined;
  if (id) driver.include(issue.key, await store.summary(id));
  if (id && notes) await obeyCommands(pass, issue, id, notes);
  if (notes) markRead(issue, version, readAt);
  if (!id) {
    await pass.save(issue);
    return { issue };
  }

  const run = await store.summary(id);
  const isDriven = driver.isDriving(id);
  const pull = run.state === 'done' && !isDriven ? await tendPull(pass, issue, run) : undefined;
  const reason = isDriven ? undefined : pull?.reopening ? `repair ${issue.rounds}` : dueReason(pass, issue, run);
  const isCapped = reason !== undefined && pass.isAtCap();
  const isAsking = openQuestion(pass, issue, run) !== undefined;
  const standing: Standing = isCapped
    ? { lines: ["waiting until tomorrow, since today's spending cap is reached"] }
    : (reason || isDriven) && !isAsking
      ? { lines: ['working', ...(issue.repair ? [repairing(issue.repair)] : [])] }
      : (pull ?? standingOf(run, isAsking));
  await showStatus(pass, issue, run, standing);
  if (reason && !isCapped) {
    driver.start(run, {
      reason,
      reopening: pull?.reopening,
      unattended: pass.unattended || issue.rounds > 0 || undefined,
    });
    issue.resume = undefined;
  }
  await pass.save(issue);
  return { issue, run, status: standing.lines[0] };
}
