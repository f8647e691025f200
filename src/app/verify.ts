import type { CheckResult } from '../engine/evidence.ts';
import { EXIT, UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { green, plain, red, yellow } from '../lib/style.ts';
import { summariseGap } from '../proof/gaps/describe.ts';
import { readReceipt, receiptProblems } from '../proof/receipt.ts';
import type { Rerun } from '../proof/rerun.ts';
import type { Receipt } from '../proof/types.ts';
import { resolveCommit } from '../workspace/git.ts';
import { baseInCi, currentJob } from './ci/job.ts';
import { reportToCi } from './ci/report.ts';
import { withProofContext } from './proof-context.ts';
import type { Output } from './text/output.ts';
import { describeCheck, describeFinding } from './text/proof.ts';

interface Options {
  rerun?: boolean;
  base?: string;
  done?: string;
}

/** Only the run itself and its merge use a person's leave to run the command outside the sandbox. */
async function sandboxedDone(repo: Repo, { run }: Receipt): Promise<string | undefined> {
  const store = (await import('../engine/store.ts')).openStore(repo);
  if (!store.ids().includes(run)) return undefined;
  const record = await store.record(run);
  const hooks = await (await import('../flows/index.ts')).hooksOf(record.flow.flow);
  const done = hooks.doneCommand?.(record);
  return done?.outside ? undefined : done?.command;
}

/** Where the commit left the target branch. A receipt could name a later base, to hide what came before it. */
async function baseOf(repo: Repo, commit: string, receipt: Receipt, target: string | undefined): Promise<string> {
  const store = (await import('../engine/store.ts')).openStore(repo);
  const isSealedHere = store.ids().includes(receipt.run) && (await store.summary(receipt.run)).head === commit;
  const { chooseBase, publishedMain } = await import('../proof/check.ts');
  // Commits on the local main branch that were never pushed are part of what would be merged.
  const base = await chooseBase(repo, commit, target ?? (isSealedHere ? undefined : await publishedMain(repo)));
  if (base !== commit) return base;
  if (isSealedHere) return receipt.base;
  throw new UsageError(
    `${commit.slice(0, 12)} is already in the target branch, or there is none here, so its base is not known.`,
    'Name the branch that it is for, or the last commit before the change: --base REV',
  );
}

async function rerun(repo: Repo, commit: string, receipt: Receipt, options: Options): Promise<Rerun> {
  const base = await baseOf(repo, commit, receipt, options.base);
  const command = options.done ?? (await sandboxedDone(repo, receipt));
  const { rerunProof } = await import('../proof/rerun.ts');
  const done = command === undefined ? undefined : { command };
  const seen = await withProofContext(repo, (context) => rerunProof(context, receipt, { base, commit, done }));
  const wasRun = ({ command }: CheckResult) => seen.checks.some((check) => check.command === command);
  const left = done ? undefined : receipt.checks.find((check) => check.name === 'test' && !wasRun(check));
  const notes = [
    base !== receipt.base &&
      `The receipt names another base, ${receipt.base.slice(0, 12)}. If the change is for another branch: --base BRANCH`,
    left !== undefined &&
      `The receipt's \`${left.command}\` was not run again. If you trust it, name it: --done COMMAND`,
  ].filter((note) => note !== false);
  return { ...seen, notes: [...notes, ...seen.notes] };
}

function problemsIn({ failed, findings, state }: Rerun, { result }: Receipt): string[] {
  return [
    ...failed.map((check) => `${describeCheck(check)}\n${check.output ?? ''}`.trim()),
    ...findings.map(describeFinding),
    ...(state === 'unverified' && result === 'verified' ? ['The receipt says verified, and no test runs here.'] : []),
  ];
}

function describeRerun({ base, checks, failed, criteria, flaky, waived, changedTests }: Rerun): string[] {
  const old = checks.filter((check) => !check.passed && !failed.includes(check));
  return [
    `Run again, against ${base.slice(0, 12)}`,
    ...checks.map(describeCheck),
    ...criteria.map(({ id, state, text }) => `${id} ${state}: ${text}`),
    ...flaky.map((id) => `Flaky: ${id}`),
    ...old.map(({ command, failing }) => `Waived, and fails on the base too: ${failing.join(', ') || command}`),
    ...(changedTests.length > 0
      ? [`The receipt lets these tests change, so read them: ${changedTests.join(', ')}`]
      : []),
    ...waived.map(
      ({ finding, by, reason }) => `${describeFinding(finding)}\n  The receipt says that ${by} waived this: ${reason}`,
    ),
  ];
}

function describeReceipt(receipt: Receipt): string[] {
  const { run, base, checks, criteria, gaps = [], terms, waivers, gates, models, costUsd } = receipt;
  return [
    `Run ${run}, from ${base.slice(0, 12)}`,
    ...checks.map(describeCheck),
    ...criteria.map(({ id, state, text }) => `${id} ${state}: ${text}`),
    ...gaps.map(summariseGap),
    ...(terms.mayChangeTests.length > 0
      ? [`Tests that were allowed to change: ${terms.mayChangeTests.join(', ')}`]
      : []),
    ...(terms.waivedFailures.length > 0 ? [`Waived failures: ${terms.waivedFailures.join(', ')}`] : []),
    ...waivers.map(({ finding, by, reason }) => `${by} waived ${finding.kind} ${finding.file}: ${reason}`),
    ...gates.map(({ gate, choice, by, via }) => `Gate ${gate}: ${choice}, by ${by} (${via})`),
    `Cost $${costUsd.toFixed(2)}: ${[...new Set(models.map(({ model }) => model))].join(', ') || 'no model'}`,
  ];
}

export async function verify(repo: Repo, branch: string, options: Options): Promise<Output> {
  if (options.done !== undefined && !(options.rerun && options.done.trim()))
    throw new UsageError('--done takes a command, and goes with --rerun.');
  if (options.base !== undefined && !options.rerun) throw new UsageError('--base goes with --rerun.');
  const job = options.rerun ? currentJob() : undefined;
  const base = options.base ?? (job && (await baseInCi(repo, job)));
  const commit = await resolveCommit(repo.root, branch);
  if (!commit) throw new UsageError(`"${branch}" is no branch or commit here.`, 'List the branches: git branch --all');
  const problems = await receiptProblems(repo, branch);
  const receipt = problems.length === 0 ? await readReceipt(repo, commit) : undefined;
  const seen = receipt && options.rerun ? await rerun(repo, commit, receipt, { ...options, base }) : undefined;
  if (receipt && seen) problems.push(...problemsIn(seen, receipt));
  const notes = seen?.notes ?? [];
  const facts = seen ? describeRerun(seen) : receipt ? describeReceipt(receipt) : [];

  const valid = problems.length === 0;
  if (job) {
    const findings = seen?.findings ?? [];
    const others = seen && receipt ? problemsIn({ ...seen, findings: [] }, receipt) : problems;
    reportToCi(repo, job, {
      verdict: valid ? 'the receipt holds' : 'the receipt does not hold',
      findings: [...findings, ...others.map((evidence) => ({ kind: 'receipt', file: '', line: 0, evidence }))],
      gaps: [],
      lines: [...facts, ...notes],
    });
  }
  const holds = options.rerun
    ? 'The receipt matches the tree, and the proof holds when run again.'
    : 'The receipt is complete and matches the tree.';
  const isVerified = seen ? seen.state === 'passed' : receipt?.result === 'verified';
  const verdict = isVerified ? green(holds) : yellow(`${holds} The change is unverified: no test ran.`);
  const ending = valid
    ? [verdict]
    : [red('The receipt does not hold:'), ...problems.map((problem) => `- ${plain(problem)}`)];
  return {
    json: { valid, commit, rerun: Boolean(seen), problems, notes, seen, receipt },
    text: [...facts.map(plain), ...ending, ...notes.map((note) => yellow(plain(note)))].join('\n'),
    exitCode: valid ? EXIT.ok : EXIT.failed,
  };
}
