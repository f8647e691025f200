import { openOutbox } from '../posting/outbox.ts';
import { quotedIn, traceSecurity } from '../posting/security.ts';
import type { ForgeRemote } from '../remotes.ts';
import type { Pull } from '../types.ts';
import type { LoadedRun } from './run.ts';

export interface OwedReplies {
  number: number;
  threads: string[];
  /** What the fix pass said of its change. */
  changes: string[];
  /** Which revision of the run this is. */
  round: number;
}

/** Puts the replies that the run's revisions owe into its outbox, once their commit is pushed. */
export function queueReplies(
  { repo, record, events }: LoadedRun,
  { project }: ForgeRemote,
  { number }: Pull,
  commit: string,
): void {
  const outbox = openOutbox(repo, record.id);
  const owed = [...record.earlierResults, ...record.results].flatMap(({ kind, result }) =>
    kind === 'owe-replies' ? (result as OwedReplies) : [],
  );
  for (const { threads, changes, round } of owed.filter((each) => each.number === number)) {
    const text = `Revised in ${commit.slice(0, 12)}. ${changes.join(' ')}`;
    const security = quotedIn(text, traceSecurity(events).findings);
    for (const [index, thread] of threads.entries()) {
      const name = `reply ${round}.${index + 1}`;
      if (!outbox.delivery(name))
        outbox.add({
          name,
          type: 'comment',
          to: { ...project, number, thread },
          text,
          security,
          whole: `.kairos/${record.id}/`,
        });
    }
  }
}
