import { refuseAgents } from '../../engine/answer.ts';
import { attach, readMaterial } from '../../engine/attachments.ts';
import { checkRequest } from '../../app/start.ts';
import { HAS_RESULT, openSyncedStore } from '../../app/store.ts';
import { KairosError } from '../../lib/errors.ts';
import type { Revision } from '../../flows/shared/revision.ts';
import type { Work } from '../../flows/shared/work.ts';
import { mayBePushed } from '../../trackers/pulls/link.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { reopenable } from '../../app/revise.ts';

interface ReviseOptions {
  run?: string;
  attach?: string[];
  unattended?: boolean;
  local?: boolean;
}

/** In `revise flag "use tabs"` the first word names a run; in `revise add tests` it does not. */
function namesRun([first = '', ...rest]: string[], ids: string[]): boolean {
  if (ids.includes(first)) return true;
  const standsApart = rest.length === 0 || (rest.length === 1 && /\s/.test(rest[0] ?? ''));
  return /^\S+$/.test(first) && standsApart && ids.some((id) => id.toLowerCase().includes(first.toLowerCase()));
}

async function fromPullRequest(repo: Repo, id: string, work: Work): Promise<Revision> {
  if (!mayBePushed(repo, id)) return {};
  try {
    return await (await import('../../trackers/pulls/remarks.ts')).readPullRequest(repo, id, work);
  } catch (error) {
    if (!(error instanceof KairosError)) throw error;
    const hint = [error.hint, 'To revise without it, add --local.'].filter(Boolean).join('\n');
    throw new KairosError(`Could not read the pull request of ${id}. ${error.message}`, hint);
  }
}

export async function revise(options: ReviseOptions, words: string[]): Promise<Output> {
  refuseAgents();
  const repo = await findRepo();
  const store = openSyncedStore(repo);
  const named = !options.run && namesRun(words, store.ids());
  const run = await store.find(named ? words[0] : options.run, HAS_RESULT);
  const text = words.slice(named ? 1 : 0).join(' ');
  const { work, reopening } = await reopenable(repo, run);
  const revision = {
    request: text.trim() ? checkRequest(text) : undefined,
    ...(!options.local && (await fromPullRequest(repo, run.id, work))),
  };
  attach(repo, run.id, options.attach?.map(readMaterial) ?? []);
  return attendRun(repo, run.id, options, reopening(revision));
}
