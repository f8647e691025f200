import { refuseAgents } from '../engine/answer.ts';
import { EXIT, KairosError } from '../lib/errors.ts';
import { listSome, plural } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { findDestination, refuseColleaguesCommits } from '../trackers/pulls/destination.ts';
import { countCommits } from '../trackers/pulls/git.ts';
import { openRun } from '../trackers/pulls/link.ts';
import { sendPull } from '../trackers/pulls/send.ts';
import { isAncestor } from '../workspace/commits.ts';
import { foreignCommits } from '../workspace/transplant.ts';
import { type Move, moveRun } from './drive.ts';
import { requireProven } from './merge.ts';
import { reopenable } from './revise.ts';
import { HAS_RESULT, openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';

export interface PullOptions {
  base?: string;
  /** Whether to bring in a base that has moved. Left out, `confirm` is asked. */
  update?: boolean;
  anyway?: boolean;
  confirm: (question: string) => Promise<boolean>;
  /** Drives the run while it is proven on the newer base. */
  follow: (move: Move) => Promise<Output>;
}

/** Pushes a finished run's branch, and opens or updates its pull request. */
export async function sendPullRequest(repo: Repo, name: string | undefined, options: PullOptions): Promise<Output> {
  refuseAgents();
  const { confirm, follow } = options;
  const store = openSyncedStore(repo);
  const summary = await store.find(name, HAS_RESULT);
  const { id } = summary;
  let proven = await requireProven(repo, summary);
  let run = await openRun(repo, id);
  const to = await findDestination(run, options.base);
  await refuseColleaguesCommits(run, to, proven.commit);

  const isMerged = await isAncestor(repo, proven.commit, to.base.commit);
  const behind = isMerged ? 0 : await countCommits(repo, proven.commit, to.base.commit);
  const moved = `${to.base.name} has moved on by ${plural(behind, 'commit')}.`;
  const bases = [summary.base, proven.receipt.base];
  const published = [to.base.commit, to.tip ?? []].flat();
  const foreign = await foreignCommits(repo, { commit: proven.commit, bases }, published);
  const lacks = `${id} started from ${plural(foreign.length, 'commit')} that ${to.base.name} on ${to.home.name} lacks: ${listSome(foreign)}.`;
  const question =
    foreign.length > 0
      ? `${lacks} Move the run's own change onto ${to.base.name}, and prove the result?`
      : `${moved} Merge it in, and prove the result?`;
  const isNeeded = behind > 0 || foreign.length > 0;
  const updates = isNeeded && (options.update ?? (await confirm(question)));
  if (foreign.length > 0 && !updates)
    throw new KairosError(
      `${lacks} Nothing was pushed.`,
      `Push those first, name their branch with --base, or leave them out: kairos pr ${id} --update`,
    );
  if (updates) {
    const revision = { onto: to.base.commit, without: foreign.length > 0 ? bases : undefined };
    const { reopening } = await reopenable(repo, summary);
    const updating = await follow(moveRun(repo, id, reopening(revision)));
    const updated = await store.summary(id);
    if (updated.state !== 'done')
      return { ...updating, text: `${updating.text}\nNothing is pushed yet. When it is done: kairos pr ${id}` };
    proven = await requireProven(repo, updated);
    run = await openRun(repo, id);
  }

  const { lines, ...sent } = await sendPull(run, to, proven, options);
  if (sent.behind > 0) lines.push(`${moved} To merge it in and prove the result: kairos pr ${id} --update`);
  return {
    json: { id, branch: summary.branch, ...sent },
    text: plain(lines.join('\n')),
    exitCode: sent.posts.error ? EXIT.failed : EXIT.ok,
  };
}
