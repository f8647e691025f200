import { EXIT, UsageError } from '../../errors.ts';
import { readReceipt, receiptProblems } from '../../proof/receipt.ts';
import type { Receipt } from '../../proof/types.ts';
import { failedChecks } from '../../rules/evidence.ts';
import { resolveCommit } from '../../workspace/git.ts';
import { findRepo, type Repo } from '../../workspace/repo.ts';
import type { Output } from '../command.ts';
import { describeCheck, describeFinding, withProofContext } from '../proof-report.ts';
import { green, plain, red, yellow } from '../style.ts';

const isBrainJob = ({ models }: Receipt) => models.some(({ role }) => role === 'brain');

/** Only the run itself and its merge use a person's leave to run the command outside the sandbox. */
async function sandboxedDone(repo: Repo, { run }: Receipt): Promise<string | undefined> {
  const done = await (await import('../../engine/done-command.ts')).doneOnRecord(repo, run);
  return done?.outside ? undefined : done?.command;
}

/** Repeats the proof on the receipt's terms. The commands are the project's or the person's, never those that the receipt names. */
async function rerun(repo: Repo, commit: string, receipt: Receipt, done: string | undefined): Promise<string[]> {
  const { base, terms, criteria, waivers, result } = receipt;
  const { prove } = await import('../../proof/prove.ts');
  const { failingDone } = await import('../../engine/done-command.ts');
  const request = { ...terms, base, commit, criteria, scope: 'full' } as const;
  const [proof, own] = await withProofContext(repo, async (context) => {
    const proven = await prove({ ...context, fresh: true }, request);
    return [proven, await failingDone(context, commit, done ? { command: done } : undefined, proven.checks)] as const;
  });
  const waived = new Set(waivers.map(({ finding }) => finding.id));
  const failed = [...own, ...failedChecks(proof)];
  return [
    ...failed.map((check) => `${describeCheck(check)}\n${check.output ?? ''}`.trim()),
    ...proof.findings.filter(({ id }) => !waived.has(id)).map(describeFinding),
    ...(proof.state === 'unverified' && !done && result === 'verified'
      ? ['The receipt says verified, and no test runs here.']
      : []),
  ];
}

function describeReceipt({ run, base, checks, criteria, terms, waivers, gates, models, costUsd }: Receipt): string[] {
  return [
    `Run ${run}, from ${base.slice(0, 12)}`,
    ...checks.map(describeCheck),
    ...criteria.map(({ id, state, text }) => `${id} ${state}: ${text}`),
    ...(terms.mayChangeTests.length > 0
      ? [`Tests that were allowed to change: ${terms.mayChangeTests.join(', ')}`]
      : []),
    ...(terms.waivedFailures.length > 0 ? [`Waived failures: ${terms.waivedFailures.join(', ')}`] : []),
    ...waivers.map(({ finding, by, reason }) => `${by} waived ${finding.kind} ${finding.file}: ${reason}`),
    ...gates.map(({ gate, choice, by, via }) => `Gate ${gate}: ${choice}, by ${by} (${via})`),
    `Cost $${costUsd.toFixed(2)}: ${[...new Set(models.map(({ model }) => model))].join(', ') || 'no model'}`,
  ];
}

export async function verify(options: { rerun?: boolean; done?: string }, branch: string): Promise<Output> {
  if (options.done !== undefined && !(options.rerun && options.done.trim()))
    throw new UsageError('--done takes a command, and goes with --rerun.');
  const repo = await findRepo();
  const commit = await resolveCommit(repo.root, branch);
  if (!commit) throw new UsageError(`"${branch}" is no branch or commit here.`, 'List the branches: git branch --all');
  const problems = await receiptProblems(repo, branch);
  const receipt = problems.length === 0 ? await readReceipt(repo, commit) : undefined;
  const hasDone = receipt && options.rerun && isBrainJob(receipt);
  const done = options.done ?? (hasDone ? await sandboxedDone(repo, receipt) : undefined);
  if (receipt && options.rerun) problems.push(...(await rerun(repo, commit, receipt, done)));
  const notes = hasDone && !done ? ["The job's done command was not run again. Name it: --done COMMAND"] : [];

  const valid = problems.length === 0;
  const holds = options.rerun
    ? 'The receipt matches the tree, and the proof holds when run again.'
    : 'The receipt is complete and matches the tree.';
  const verdict =
    receipt?.result === 'verified' ? green(holds) : yellow(`${holds} The change is unverified: no test ran.`);
  const ending = valid
    ? [verdict]
    : [red('The receipt does not hold:'), ...problems.map((problem) => `- ${plain(problem)}`)];
  return {
    json: { valid, commit, rerun: Boolean(receipt && options.rerun), problems, notes, receipt },
    text: [...(receipt ? describeReceipt(receipt).map(plain) : []), ...ending, ...notes.map(yellow)].join('\n'),
    exitCode: valid ? EXIT.ok : EXIT.failed,
  };
}
