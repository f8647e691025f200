import { refuseAgents } from '../engine/answer.ts';
import { runPaths } from '../engine/layout.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { withSession } from '../flows/drive.ts';
import { hooksOf } from '../flows/index.ts';
import { EXIT, KairosError, UsageError } from '../lib/errors.ts';
import { listSome, plural } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { green, plain, red } from '../lib/style.ts';
import { writeFile } from '../lib/write-file.ts';
import { describeCheck, describeFinding, failedChecks } from '../proof/describe.ts';
import { prove } from '../proof/prove.ts';
import { readReceipt, receiptProblems } from '../proof/receipt.ts';
import type { ProofContext, Proven, Receipt } from '../proof/types.ts';
import { snapshotOf, updateRefs } from '../workspace/commits.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import { foreignCommits } from '../workspace/transplant.ts';
import type { Joined } from '../workspace/types.ts';
import { isMerged, transplantedCommits, transplantRefs } from './merged.ts';
import { withProofContext } from './proof-context.ts';
import { HAS_RESULT, openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';

/** Before a merge or a push: throws unless the run's branch and worktree still hold exactly what was proven. */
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

/** Proves a run's work together with a branch that differs from its base, and gives their joint commit. */
async function proveTogether(context: ProofContext, onto: string, joined: Joined, receipt: Receipt): Promise<string> {
  if ('conflicts' in joined) throw new KairosError(`It conflicts in ${listSome(joined.conflicts)}.`);
  if (joined.snapshot.commit === onto) return onto;
  const { mayChangeTests, waivedFailures } = receipt.terms;
  const proof = await prove(context, {
    base: onto,
    commit: joined.snapshot.commit,
    mayChangeTests,
    waivedFailures,
    criteria: [],
    scope: 'full',
  });
  const record = await openStore(context.repo).record(receipt.run);
  const hooks = await hooksOf(record.flow.flow);
  const problems = [
    ...((await hooks.problemsAt?.(context, record, joined.snapshot.commit, proof.checks)) ?? []),
    ...failedChecks(proof).map(describeCheck),
    ...proof.findings
      .filter(({ id, kind }) => kind !== 'no-change' && !receipt.waivers.some(({ finding }) => finding.id === id))
      .map(describeFinding),
  ];
  if (problems.length > 0)
    throw new KairosError(`Together with the newer commits, it does not hold:\n${problems.join('\n')}`);
  return joined.snapshot.commit;
}

/** A branch with no commit can take only a run that started from nothing. */
async function requireEmptyBase(repo: Repo, { base }: RunSummary): Promise<void> {
  if (await git(repo.root, ['ls-tree', (await snapshotOf(repo, base)).tree]))
    throw new KairosError(
      'Your branch has no commit yet, and would get the whole history that the run started from.',
      'Switch to the branch that the run is for: git switch <branch>',
    );
}

async function fastForward(repo: Repo, from: string | undefined, commit: string): Promise<void> {
  if ((await resolveCommit(repo.root, 'HEAD')) !== from)
    throw new KairosError('Your branch moved while the result was being proven.', 'Merge again: kairos merge');
  // Spelled out, since a person's settings could make git stash their edits, or stage the files and not commit.
  const options = ['--ff-only', '--no-autostash', '--no-squash', '--no-overwrite-ignore', '--quiet'];
  const { exitCode, stderr } = await tryGit(repo.root, ['merge', ...options, commit]);
  if (exitCode === 0) return;
  const changed = async (...revisions: string[]) =>
    (await tryGit(repo.root, ['diff', '--name-only', ...revisions, '--'])).stdout.toString().split('\n');
  const incoming = new Set(await changed('HEAD', commit));
  const inTheWay = (await changed('HEAD')).filter((path) => path && incoming.has(path));
  if (inTheWay.length === 0) throw new KairosError(stderr.trim(), 'Your checkout is as it was.');
  throw new KairosError(
    `It changes ${listSome(inTheWay)}, where you have uncommitted changes.`,
    'Your checkout is as it was. Commit your changes, or run git stash, the same merge again, and git stash pop.',
  );
}

interface Merged {
  commit: string;
  already: boolean;
  /** Commits that the run started from and the branch lacks, as short id and subject. They were not merged. */
  leftOut: string[];
}

/** Brings a run's work, and nothing else, into the person's current branch, which only ever moves to a proven tree. */
async function mergeRun(context: ProofContext, run: RunSummary): Promise<Merged> {
  const { repo, workspace } = context;
  const { commit: proven, receipt } = await requireProven(repo, run);
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head) {
    await requireEmptyBase(repo, run);
    await fastForward(repo, head, proven);
    return { commit: proven, already: false, leftOut: [] };
  }
  if (await isMerged(repo, run)) return { commit: head, already: true, leftOut: [] };

  const work = { commit: proven, bases: [run.base, receipt.base, ...(await transplantedCommits(repo, run.id))] };
  const leftOut = await foreignCommits(repo, work, [head]);
  const joined = await (leftOut.length > 0
    ? workspace.transplant(head, work)
    : workspace.join(head, [proven], `Merge branch '${run.branch}'`));
  const isAsProven = 'snapshot' in joined && joined.snapshot.commit === proven;
  const commit = isAsProven ? proven : await proveTogether(context, head, joined, receipt);
  if (leftOut.length > 0) await updateRefs(repo, [[transplantRefs(run.id) + proven, commit]]);
  await fastForward(repo, head, commit);
  return { commit, already: commit === head, leftOut };
}

/** Merges finished runs into the current branch, in order. With no name, the only run that is not merged yet. */
export async function mergeRuns(
  repo: Repo,
  names: string[],
  { confirm }: { confirm?: (question: string) => Promise<void> } = {},
): Promise<Output> {
  refuseAgents();
  const store = openSyncedStore(repo);
  const into = await git(repo.root, ['branch', '--show-current']);
  if (!into)
    throw new UsageError(
      'You are on no branch, so there is nothing to merge into.',
      'Switch to one first: git switch <branch>',
    );
  const results = names.length > 0 ? [] : (await store.list()).filter(HAS_RESULT.test);
  const open = new Set<string>();
  for (const run of results) if (!(await isMerged(repo, run))) open.add(run.id);
  const unmerged = { ...HAS_RESULT, test: ({ id }: RunSummary) => open.has(id) };
  const runs = await Promise.all(
    names.length > 0 ? names.map((name) => store.find(name)) : [store.find(undefined, unmerged, HAS_RESULT)],
  );

  await confirm?.(`Merge ${listSome(runs.map(({ id }) => id))} into ${into}, in your checkout?`);

  const merged: { id: string; commit: string; leftOut: string[] }[] = [];
  const left: { id: string; branch: string | null; reason: string }[] = [];
  const lines: string[] = [];
  await withProofContext(repo, async (context) => {
    for (const run of runs) {
      try {
        const { commit, already, leftOut } = await mergeRun(context, run);
        merged.push({ id: run.id, commit, leftOut });
        writeFile(runPaths(repo, run.id).merged, run.head ?? '', { durable: false });
        const caveat = run.outcome?.result === 'unverified' ? ', unverified' : '';
        lines.push(`${green('✓')} ${run.id} ${already ? 'was already in' : 'is merged into'} ${into}${caveat}.`);
        const lacking = `${plural(leftOut.length, 'commit')} from before it that ${into} lacks (${listSome(leftOut)})`;
        if (leftOut.length > 0 && !already) lines.push(plain(`  Only its own change was taken. Left out: ${lacking}.`));
      } catch (error) {
        if (!(error instanceof KairosError) || (runs.length === 1 && error instanceof UsageError)) throw error;
        left.push({ id: run.id, branch: run.branch, reason: error.message });
        lines.push(
          `${red('✗')} ${run.id} was not merged, and stays on its branch.\n${plain([error.message, error.hint].filter(Boolean).join('\n'))}`,
        );
      }
    }
  });
  for (const { id } of merged) await withSession(repo, id, [], ({ workspace }) => workspace.freeDependencies());
  return { json: { into, merged, left }, text: lines.join('\n'), exitCode: left.length > 0 ? EXIT.failed : EXIT.ok };
}
