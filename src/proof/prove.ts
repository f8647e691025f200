import { listSome } from '../lib/format.ts';
import type { CheckName } from '../workspace/types.ts';
import { type Change, readChange } from './change/change.ts';
import { LARGEST_FILE } from './change/trees.ts';
import { CHECK_NAMES, commandsFor, whyNoTests } from './checks/commands.ts';
import { runCommitCheck } from './checks/commit.ts';
import { runTouched } from './checks/projects.ts';
import { failures, finished, measure, passed, type CheckRun, runCheck } from './checks/run.ts';
import { foundNoTests, hiddenFailure, summarise } from './checks/summary.ts';
import { runOnBase, runSuite } from './checks/suite.ts';
import { type Comparison, compareWithBase } from './checks/waivers.ts';
import { requiredCoverage } from './coverage.ts';
import { changedSource } from './gaps/source.ts';
import { type EarlyRun, proveCriteria, startEarlyRun } from './criteria.ts';
import { type Draft, finish } from './findings.ts';
import { testId } from './runners/types.ts';
import type { CheckResult } from '../engine/evidence.ts';
import type { Proof, ProofContext, ProofRequest } from './types.ts';

const MOST_SHOWN = 50;

const NO_CHANGE: Draft = {
  kind: 'no-change',
  file: '',
  line: 0,
  subject: '',
  evidence: 'No file differs from the base.',
};

/** Lists only the new complaints, so that a writer is not asked to fix the waived ones. */
function resultOf(run: CheckRun, { added }: Comparison): CheckResult {
  const output = added && `New since the base; the others are waived:\n${added.slice(0, MOST_SHOWN).join('\n')}`;
  return summarise(output ? { ...run, output } : run);
}

function limitsOf(change: Change, suite: CheckRun | undefined): string[] {
  const unread = change.files.filter(({ tooLarge }) => tooLarge).map(({ path }) => path);
  const more = unread.length > 5 ? ` and ${unread.length - 5} more` : '';
  return [
    suite &&
      !suite.tests &&
      passed(suite) &&
      `"${suite.command}" gives no results per test, so only its exit code counts.`,
    unread.length > 0 &&
      `Searched for secrets only, at over ${LARGEST_FILE / 2 ** 20} MB: ${unread.slice(0, 5).join(', ')}${more}.`,
  ].filter((note) => typeof note === 'string');
}

/** The proof, together with the change and the test run behind it. */
interface Examination {
  proof: Proof;
  change: Change;
  suite?: CheckRun;
}

export async function examine(
  context: ProofContext,
  request: ProofRequest,
  names: readonly CheckName[],
): Promise<Examination> {
  const change = await readChange(context.repo, request.base, request.commit);
  const commands = await commandsFor(context, change.base, change.head);
  const early = startEarlyRun(context, change, commands.test, request.criteria);
  try {
    return await runChecks({ ...context, stopOtherTests: early?.stop }, request, names, { change, commands, early });
  } finally {
    await early?.stop();
  }
}

async function runChecks(
  context: ProofContext,
  request: ProofRequest,
  names: readonly CheckName[],
  { change, commands, early }: { change: Change; commands: Awaited<ReturnType<typeof commandsFor>>; early?: EarlyRun },
): Promise<Examination> {
  // The parsers load and the change is read while the suite runs.
  const audits = import('./audits/index.ts');
  const [{ check, run, drafts: unrun }, { reading, drafts: read }] = await Promise.all([
    runTouched(context, change, commands.test, (tests) => runSuite(context, tests, change, request)),
    audits.then(({ auditText }) => auditText(context, change, request)),
  ]);
  const suite = run && !foundNoTests(run) ? run : undefined;
  const compared = new Map<CheckRun, Comparison>();
  if (suite) compared.set(suite, await compareWithBase(context, change, suite, request.waivedFailures, check));
  const green = [...compared.values()].every(({ accepted }) => accepted);

  for (const name of names) {
    const command = commands[name];
    if (name === 'test' || !command) continue;
    context.onProgress?.(`Running ${command}`);
    const reuse = (earlier: CheckRun) =>
      passed(earlier) || (finished(earlier) && request.waivedFailures.includes(name));
    const other =
      name === 'commit'
        ? await runCommitCheck(context, command, change)
        : measure(context, await runCheck(context, { name, command }, change.head, { reuse }));
    compared.set(other, await compareWithBase(context, change, other, request.waivedFailures));
  }

  const ran =
    check && run && (await (await audits).auditRuns({ context, change, request, reading, check, run, green }, read));
  const { criteria, drafts } = await proveCriteria(context, change, request.criteria, suite, green, early);
  const accepted = [...compared.values()].every((comparison) => comparison.accepted);
  const doubts = [...compared.values()].flatMap(({ doubt }) => doubt ?? []);
  // What only a person can settle waits for the final tree, so that they are asked once.
  const due = doubts.filter(({ kind }) => request.scope === 'full' || kind !== 'old-failure');
  const hidden = suite && hiddenFailure(suite);
  const tested = suite && !hidden && (passed(suite) || suite.tests?.some(({ status }) => status === 'passed'));
  const proof: Proof = {
    tree: change.head.tree,
    state: !accepted ? 'failed' : tested ? 'passed' : 'unverified',
    scope: suite?.partial || due.length < doubts.length ? 'related' : 'full',
    checks: [...compared].map(([each, comparison]) => resultOf(each, comparison)),
    findings: finish([
      ...(change.files.length === 0 ? [NO_CHANGE] : []),
      ...(ran ? ran.drafts : read),
      ...unrun,
      ...due,
      ...drafts,
    ]),
    criteria,
    expectations: (await audits).changedExpectations(change, reading, request.mayChangeTests),
    canHaveGaps: Boolean(tested && green) && context.settings.get('gap-time') !== 0 && changedSource(change).length > 0,
    flaky: [...new Set([...(suite?.flaky ?? []), ...(ran?.flaky ?? [])])],
    notes: [
      ...(tested || !accepted
        ? []
        : [
            `The change is unverified. ${hidden ?? (suite ? 'No test was seen to pass.' : whyNoTests(context, change.head, run))}`,
          ]),
      ...limitsOf(change, suite),
      ...(ran?.notes ?? []),
    ],
  };
  return { proof, change, suite };
}

/** Says which failures the base has too, so that nobody looks for their cause in the change. */
async function oldFailures(context: ProofContext, change: Change, { state, checks }: Proof): Promise<string[]> {
  const commands = state === 'failed' ? await commandsFor(context, change.base, change.head) : {};
  const notes: string[] = [];
  for (const { name, command, failing, partial, passed: hasPassed } of checks) {
    if (hasPassed || name === 'commit' || !commands[name]) continue;
    const before = await runOnBase(context, { name, command: partial ? commands[name] : command }, change);
    const old = failures(before)
      .map(testId)
      .filter((id) => failing.includes(id));
    if (old.length > 0) notes.push(`These fail on the base too: ${listSome(old, 20)}.`);
    else if (!passed(before) && failing.length === 0) notes.push(`"${command}" fails on the base too.`);
  }
  return notes;
}

/** Runs the project's checks on a commit, and audits how it differs from its base. */
export async function prove(context: ProofContext, request: ProofRequest): Promise<Proof> {
  const { proof, change } = await examine(context, request, CHECK_NAMES);
  proof.notes.push(...(await oldFailures(context, change, proof)));
  if (proof.checks.every(({ coverage }) => coverage === undefined)) return proof;
  return { ...proof, requiredCoverage: await requiredCoverage(context.repo, request.commit) };
}
