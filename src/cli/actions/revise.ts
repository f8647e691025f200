import { refuseAgents } from '../../engine/answer.ts';
import { attach, readMaterial } from '../../engine/attachments.ts';
import { checkRequest } from '../../engine/start.ts';
import { finishedFeature } from '../../engine/steer.ts';
import { HAS_RESULT, openStore } from '../../engine/store.ts';
import type { ReviseInput } from '../../flows/feature/revise.ts';
import { findRepo } from '../../workspace/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../command.ts';

interface ReviseOptions {
  run?: string;
  attach?: string[];
  unattended?: boolean;
}

/** In `revise flag "use tabs"` the first word names a run; in `revise add a test` it does not. */
function namesRun([first = '', ...rest]: string[], ids: string[]): boolean {
  if (ids.includes(first)) return true;
  return /^\S+$/.test(first) && rest.length <= 1 && ids.some((id) => id.toLowerCase().includes(first.toLowerCase()));
}

export async function revise(options: ReviseOptions, words: string[]): Promise<Output> {
  refuseAgents();
  const repo = await findRepo();
  const store = openStore(repo);
  const named = !options.run && namesRun(words, store.ids());
  const run = await store.find(named ? words[0] : options.run, HAS_RESULT);
  const text = words.slice(named ? 1 : 0).join(' ');
  const input: ReviseInput = {
    feature: await finishedFeature(repo, run),
    request: text.trim() ? checkRequest(text) : undefined,
  };
  attach(repo, run.id, options.attach?.map(readMaterial) ?? []);
  return attendRun(repo, run.id, options, { flow: 'revise', input });
}
