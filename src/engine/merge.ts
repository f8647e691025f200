import { KairosError, UsageError } from '../errors.ts';
import { prove } from '../proof/prove.ts';
import { readReceipt, receiptProblems } from '../proof/receipt.ts';
import type { ProofContext, Receipt } from '../proof/types.ts';
import { describeCheck, describeFinding, failedChecks } from '../rules/evidence.ts';
import { listSome } from '../rules/format.ts';
import { describeSignal } from '../rules/track/chain.ts';
import { chainOfRun } from '../track/runs.ts';
import { isAncestor } from '../workspace/commits.ts';
import { resolveCommit, tryGit } from '../workspace/git.ts';
import type { Repo } from '../workspace/repo.ts';
import { doneOnRecord, failingDone } from './done-command.ts';
import { withSession } from './drive.ts';
import type { RunSummary } from './summary.ts';

export interface Proven {
  commit: string;
  receipt: Receipt;
}

/** Looks at a finished run's tree again, with whatever a person has changed since, before it goes anywhere. */
export async function requireProven(repo: Repo, { id, state, head, outcome }: RunSummary): Promise<Proven> {
  if (state !== 'done')
    throw new UsageError(
      `${id} is ${state}, and only a finished run has a result to take.`,
      `See: kairos status ${id}`,
    );
  if (!head || outcome?.result === 'reported') throw new UsageError(`${id} wrote no code.`);
  const now = await withSession(repo, id, [], ({ workspace }) => workspace.snapshot(head));
  if (!now) throw new KairosError(`${id} is held by another process.`, 'Try again when that has ended.');
  const [problem] = await receiptProblems(repo, now.commit);
  const receipt = await readReceipt(repo, now.commit);
  if (now.commit === head && receipt && !problem) return { commit: head, receipt };
  throw new KairosError(
    now.commit === head ? `${id}: ${problem}` : `The code of ${id} has changed since it was proven.`,
    `Prove it again: kairos revise ${id}`,
  );
}

/** Joins a run's commit to one that has moved on, and proves the two together. */
async function proveTogether(
  context: ProofContext,
  onto: string,
  { commit, receipt }: Proven,
  message: string,
): Promise<string> {
  const joined = await context.workspace.join(onto, [commit], message);
  if ('conflicts' in joined) throw new KairosError(`It conflicts in ${listSome(joined.conflicts)}.`);
  const { mayChangeTests, waivedFailures } = receipt.terms;
  const proof = await prove(context, {
    base: onto,
    commit: joined.snapshot.commit,
    mayChangeTests,
    waivedFailures,
    criteria: [],
    scope: 'full',
  });
  const done = await doneOnRecord(context.repo, receipt.run);
  const chain = await chainOfRun(context.repo, receipt.run, joined.snapshot.commit);
  const problems = [
    ...(chain?.signals.filter(({ color }) => color === 'red').map(describeSignal) ?? []),
    ...(await failingDone(context, joined.snapshot.commit, done, proof.checks)).map(describeCheck),
    ...failedChecks(proof).map(describeCheck),
    ...proof.findings
      .filter(({ id, kind }) => kind !== 'no-change' && !receipt.waivers.some(({ finding }) => finding.id === id))
      .map(describeFinding),
  ];
  if (problems.length > 0)
    throw new KairosError(`Together with the newer commits, it does not hold:\n${problems.join('\n')}`);
  return joined.snapshot.commit;
}

/** Brings a run into the person's current branch, which only ever moves to a proven tree. */
export async function mergeRun(context: ProofContext, run: RunSummary): Promise<{ commit: string; already: boolean }> {
  const { repo } = context;
  const proven = await requireProven(repo, run);
  const head = await resolveCommit(repo.root, 'HEAD');
  if (head && (await isAncestor(repo, proven.commit, head))) return { commit: head, already: true };
  const isAhead = !head || (await isAncestor(repo, head, proven.commit));
  const commit = isAhead ? proven.commit : await proveTogether(context, head, proven, `Merge branch '${run.branch}'`);
  const { exitCode, stderr } = await tryGit(repo.root, [
    'merge',
    '--ff-only',
    '--no-overwrite-ignore',
    '--quiet',
    commit,
  ]);
  if (exitCode !== 0) throw new KairosError(stderr.trim(), 'Your checkout is as it was.');
  return { commit, already: false };
}
