import type { Usage } from '../engine/host.ts';
import { openInbox } from '../engine/inbox.ts';
import { isRemoteRun } from '../engine/remote-run.ts';
import { withSession } from '../flows/drive.ts';
import type { Repo } from '../lib/repo.ts';

/** Adds spend from outside a run's flow to its journal. Another process that holds the run takes it from the inbox. */
export async function charge(
  repo: Repo,
  id: string,
  spender: { step: string; role: string },
  replies: Usage[],
): Promise<void> {
  const events = replies.map((usage) => ({ type: 'usage' as const, ...spender, ...usage }));
  const isWritten =
    !isRemoteRun(repo, id) &&
    (await withSession(repo, id, [], async (session) => {
      for (const event of events) session.append(event);
      return true;
    }));
  if (!isWritten) for (const event of events) openInbox(repo, id).send(event);
}
