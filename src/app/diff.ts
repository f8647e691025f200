import type { RunSummary } from '../engine/summary.ts';
import type { Repo } from '../lib/repo.ts';
import { readReceipt } from '../proof/receipt.ts';
import { ANY_RUN, type Fit, openSyncedStore } from './store.ts';

const HAS_CODE: Fit = { description: 'has written code', test: ({ base, head = base }) => head !== base };

/** The two commits between which a run's change lies. */
export async function changeOf(
  repo: Repo,
  { id, base, head = base }: RunSummary,
): Promise<{ id: string; base: string; head: string }> {
  // A revision may have merged a newer base in.
  const receipt = head === base ? undefined : await readReceipt(repo, head);
  return { id, base: receipt?.run === id ? receipt.base : base, head };
}

export const findChange = async (repo: Repo, name?: string) =>
  changeOf(repo, await openSyncedStore(repo).find(name, HAS_CODE, ANY_RUN));
