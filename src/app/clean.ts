import { refuseAgents } from '../engine/answer.ts';
import { conversationsDirectory } from '../engine/layout.ts';
import { withSession } from '../flows/drive.ts';
import { removeConversations } from '../hosts/conversations.ts';
import { KairosError } from '../lib/errors.ts';
import { plural } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import type { Rescued } from '../workspace/types.ts';
import { openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';

function rescuedLine({ kind, name, ref }: Rescued): string {
  if (kind === 'file') return `The ignored file ${name} is kept as ${ref}`;
  if (ref.startsWith('refs/heads/')) return `Your branch ${name} is now in this repo.`;
  return `Your ${kind} "${name}" is kept: git ${kind === 'stash' ? 'stash apply' : 'log'} ${ref}`;
}

export async function clean(repo: Repo, name?: string): Promise<Output> {
  refuseAgents();
  const store = openSyncedStore(repo);
  const runs = name
    ? [await store.find(name)]
    : (await store.list()).filter(({ state, worktree }) => worktree && (state === 'done' || state === 'stopped'));
  const removed: string[] = [];
  const rescued: Rescued[] = [];
  const notes: string[] = [];
  for (const { id, head } of runs) {
    const done = await withSession(repo, id, [], async ({ workspace, settings }) => {
      // A person's edits in the worktree are committed to the branch first.
      if (head) await workspace.snapshot(head);
      rescued.push(...(await workspace.remove()));
      notes.push(...(await removeConversations(conversationsDirectory(repo, id), settings)));
      return removed.push(id);
    });
    if (!done && name) throw new KairosError(`${id} is running.`, `Stop it first: kairos stop --run ${id}`);
  }
  const summary = `Removed the worktrees and agents' conversations of ${plural(removed.length, 'run')}. Branches, artifacts and journals are kept.`;
  return { json: { removed, rescued }, text: plain([summary, ...rescued.map(rescuedLine), ...notes].join('\n')) };
}
