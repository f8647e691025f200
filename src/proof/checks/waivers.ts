import { digest } from '../../workspace/names.ts';
import type { Change } from '../change/change.ts';
import { type Edits, readFiles, type Tree, variantOf } from '../change/trees.ts';
import { type Draft, excerpt } from '../findings.ts';
import { groupBy } from '../../lib/group-by.ts';
import { type TestResult, testId } from '../runners/types.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import type { ProofContext } from '../types.ts';
import { runCommitCheck } from './commit.ts';
import { type Complaint, complaintsIn, keyOf, SOUNDS_BAD, statedTotal, without } from './complaints.ts';
import { earlierRun, failures, finished, passed, type CheckRun, runCheck } from './run.ts';

/** Whether a check passed, or all that failed in it has a waiver by name. Only `compareWithBase` says that one holds. */
export function isAccepted(
  check: Pick<CheckResult, 'name' | 'passed' | 'failing' | 'timedOut'>,
  waived: string[],
): boolean {
  if (check.passed) return true;
  if (check.timedOut) return false;
  return waived.includes(check.name) || (check.failing.length > 0 && check.failing.every((id) => waived.includes(id)));
}

export interface Comparison {
  /** False where the check fails in a way that it surely did not on the base, or that nobody waived. */
  accepted: boolean;
  /** Where old and new failures can't be told apart: the finding that a person must decide on. */
  doubt?: Draft;
  /** The check's complaints that the base did not have. */
  added?: string[];
}

const linesOf = ({ lines, output }: Pick<CheckRun, 'lines' | 'output'>) => lines ?? output.split('\n');

const STOPPED =
  /^g?make(\[\d+\])?: \*\*\*|stopping after \d+ fail|^\[INFO\].* SKIPPED$|could not compile|not shown|too many errors|^\[\d+ lines left out\]|--bail|-failfast|--fail-fast/im;
/** A runner's message is cut at a fixed length, so its end shifts with the parts that are left out. */
const COMPARED_CHARACTERS = 300;
const ONLY_PREPARES = /^[\s(]*(cd|export|source|\.|mkdir|echo|printf)\s/;
const RUNS_TESTS = /test|spec|jest|mocha|\b(ava|tap|tox)\b/;

/** Whether the first failure may have kept the rest of the check from running, or from being printed. */
function mayHaveStoppedEarly(run: CheckRun): boolean {
  // A package manager prints the script that it runs.
  const scripts = [run.command, ...linesOf(run).flatMap((line) => /^[>$] (.*&&.*)/.exec(line)?.[1] ?? [])];
  const earlier = scripts.flatMap((script) => script.split('&&').slice(0, -1));
  return (
    run.name === 'commit' ||
    STOPPED.test([run.command, ...linesOf(run)].join('\n')) ||
    earlier.some((step) => !ONLY_PREPARES.test(step) && (!run.tests || RUNS_TESTS.test(step)))
  );
}

const LINTER =
  /^(?:cd \S+ && )?(?:npx |\S*python\S* -m |\S*\/)?(eslint|oxlint|biome|tsc|vue-tsc|prettier|stylelint|ruff|flake8|pylint|mypy|pyright|black|rubocop|go vet|staticcheck|shellcheck)\b[^;|&]*$/;

/** Whether the command, or the package script that it runs, is one tool that is known to report all that it finds. */
const isKnownLinter = (run: CheckRun): boolean =>
  LINTER.test(linesOf(run).flatMap((line) => /^[>$] (?!\S+@)(\S.*)/.exec(line)?.[1] ?? [])[0] ?? run.command);

/** Whether the check passes once the lines of its old complaints are emptied, which shows that they hide no others. */
async function passesWithout(context: ProofContext, { name, command }: CheckRun, head: Tree, complaints: Complaint[]) {
  const byFile = groupBy(
    complaints.filter(({ line }) => line),
    ({ file }) => file,
  );
  if (name === 'commit' || byFile.size === 0) return false;
  const edits: Edits = new Map();
  for (const [file, text] of await readFiles(context.repo, head, [...byFile.keys()])) {
    const emptied = new Set(byFile.get(file)?.map(({ line }) => line));
    edits.set(
      file,
      text
        .split('\n')
        .map((line, index) => (emptied.has(index + 1) ? '' : line))
        .join('\n'),
    );
  }
  return passed(
    await runCheck(context, { name, command }, await variantOf(context.repo, head, edits), { reuse: finished }),
  );
}

/** What a failed test says, without its stack, its places, its times and its temporary paths. */
const messageOf = ({ message = '' }: TestResult) =>
  message
    .replace(/\n\s*(at |File "|❯ )[^]*/, '')
    .replace(/\/(tmp|var\/folders)\/\S+|\b(0x)?[\da-f]{7,}\b|:\d+|\b[\d.]+ ?m?s\b/gi, '')
    .slice(0, COMPARED_CHARACTERS);

function runOnBase(context: ProofContext, { name, command }: CheckRun, base: Tree): Promise<CheckRun> {
  if (name === 'commit') return runCommitCheck(context, command, { base, head: base });
  return runCheck(context, { name, command }, base, { reuse: finished });
}

/** Whether a check fails only as it does on the base, in what a person waived. */
export async function compareWithBase(
  context: ProofContext,
  { base, head }: Pick<Change, 'base' | 'head'>,
  run: CheckRun,
  waived: string[],
  /** The check as the base runs it, where `run` was narrowed to some files. */
  whole: Pick<CheckRun, 'command'> = run,
): Promise<Comparison> {
  if (passed(run)) return { accepted: true };
  const failing = failures(run).map(testId);
  if (!isAccepted({ ...run, passed: false, failing }, waived)) return { accepted: false };
  const before = await runOnBase(context, { ...run, command: whole.command }, base);
  if (passed(before)) return { accepted: false };

  // The tree is part of the subject, so that a waiver on one tree does not carry over to the next.
  const doubt = (kind: Draft['kind'], why: string): Comparison => ({
    accepted: true,
    doubt: { kind, file: '', line: 0, subject: `${run.name} ${head.tree}`, evidence: `"${run.command}" ${why}` },
  });
  const unclear = (why: string) =>
    doubt(
      'old-failure',
      `fails on the base too, and ${why}, so a new failure may hide behind the old one. Read its output.`,
    );

  if (failing.length > 0 && failures(before).length > 0) {
    if (without(failing, failures(before).map(testId), String).length > 0) return { accepted: false };
    const unloaded = failures(run).find(({ unloadable }) => unloadable);
    if (unloaded) return unclear(`${testId(unloaded)} gives no results per test`);
    const [otherwise] = without(failures(run), failures(before), (test) => testId(test) + messageOf(test));
    if (otherwise)
      return unclear(`${testId(otherwise)} now says something else: ${excerpt(otherwise.message ?? '', 240)}`);
    return mayHaveStoppedEarly(run) ? unclear('it may stop at its first failure') : { accepted: true };
  }

  const now = await complaintsIn(context.repo, head, linesOf(run));
  const old = await complaintsIn(context.repo, base, linesOf(before));
  const changed = without(now, old, keyOf);
  const gone = without(old, now, keyOf);
  // An old complaint looks new when its line is edited or its file is moved.
  const unlike = without(changed, gone, ({ message }) => message);
  const added = unlike.filter(({ line, text }) => line || SOUNDS_BAD.test(text));
  // The lines of a test's stack trace are no list of separate faults.
  if (run.name !== 'test' && added.some(({ file }) => file))
    return { accepted: false, added: added.map(({ text }) => text) };
  const suspect = added.length > 0 ? added : changed.filter(({ line }) => line && run.name !== 'test');
  if (suspect.length > 0)
    return doubt(
      'new-failure',
      `says what it did not on the base:\n${suspect.map(({ text }) => excerpt(text, 200)).join('\n')}`,
    );
  if (statedTotal(linesOf(run)) > statedTotal(linesOf(before)) || run.exitCode !== before.exitCode)
    return doubt('new-failure', 'counts more failures than on the base, or ends with another exit code.');
  if (run.name === 'test') return unclear('it gives no results per test');
  const isListed = now.some(({ file, line, text }) => file && (line || !/^\s*[>$] /.test(text)));
  if (!isListed || changed.length > 0) return unclear('it does not say which lines are at fault');
  if (isKnownLinter(run) && !mayHaveStoppedEarly(run)) return { accepted: true };
  return (await passesWithout(context, run, head, now))
    ? { accepted: true }
    : unclear('it may stop at its first failure');
}

/** What a waiver of a whole check is remembered by: one entry for each of its complaints on this tree. */
export async function complaintIds(context: ProofContext, tree: Tree, check: CheckResult): Promise<string[]> {
  const run = (await earlierRun(context, check, tree)) ?? { output: check.output ?? '' };
  const keys = [`exit ${check.exitCode}`, ...(await complaintsIn(context.repo, tree, linesOf(run))).map(keyOf)];
  const counts = new Map<string, number>();
  return keys.map((key) => {
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${check.name} ${digest([key, counts.get(key)])}`;
  });
}
