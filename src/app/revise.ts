import { refuseAgents } from '../engine/answer.ts';
import { attach, readMaterial } from '../engine/attachments.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { hooksOf } from '../flows/index.ts';
import type { Reopenable } from '../flows/shared/definition.ts';
import type { Revision } from '../flows/shared/revision.ts';
import type { Work } from '../flows/shared/work.ts';
import { KairosError, UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { mayBePushed } from '../trackers/pulls/link.ts';
import { type Move, moveRun } from './drive.ts';
import { checkText } from './start.ts';
import { HAS_RESULT, openSyncedStore } from './store.ts';

/** What a finished run has built, and how its flow takes it up again. */
export async function reopenable(repo: Repo, run: RunSummary): Promise<Reopenable> {
  const { id, flow, state } = run;
  const hooks = await hooksOf(flow);
  if (!hooks.reopen) throw new UsageError(`${id} is a ${flow} run, which writes no code to revise.`);
  if (state !== 'done')
    throw new UsageError(
      `${id} is ${state}, and only a finished run can be revised.`,
      `Steer it instead: kairos changes --run ${id} "<text>"`,
    );
  return hooks.reopen(repo, await openStore(repo).record(id));
}

export interface ReviseOptions {
  run?: string;
  attach?: string[];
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
    return await (await import('../trackers/pulls/remarks.ts')).readPullRequest(repo, id, work);
  } catch (error) {
    if (!(error instanceof KairosError)) throw error;
    const hint = [error.hint, 'To revise without it, add --local.'].filter(Boolean).join('\n');
    throw new KairosError(`Could not read the pull request of ${id}. ${error.message}`, hint);
  }
}

/** Reopens a finished run. `words` say what should change, and may begin with the run's name. */
export async function reviseRun(repo: Repo, words: string[], options: ReviseOptions): Promise<Move> {
  refuseAgents();
  const store = openSyncedStore(repo);
  const named = !options.run && namesRun(words, store.ids());
  const run = await store.find(named ? words[0] : options.run, HAS_RESULT);
  const text = words.slice(named ? 1 : 0).join(' ');
  const { work, reopening } = await reopenable(repo, run);
  const revision = {
    request: checkText(text),
    ...(!options.local && (await fromPullRequest(repo, run.id, work))),
  };
  attach(repo, run.id, options.attach?.map(readMaterial) ?? []);
  return moveRun(repo, run.id, reopening(revision));
}
