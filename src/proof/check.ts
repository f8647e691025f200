import { UsageError } from '../lib/errors.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import type { Repo } from '../lib/repo.ts';
import { type Change, lineOf } from './change/change.ts';
import { readFiles } from './change/trees.ts';
import { failures, passed, type CheckRun } from './checks/run.ts';
import { runOnBase } from './checks/suite.ts';
import { type Draft, excerpt, finish } from './findings.ts';
import { examine } from './prove.ts';
import { testId } from './runners/types.ts';
import { declaredTitle } from './test-names.ts';
import type { GapReport, Proof, ProofContext, ProofRequest } from './types.ts';

const MAIN_BRANCHES = [
  'refs/remotes/origin/HEAD',
  'refs/remotes/origin/main',
  'refs/remotes/origin/master',
  'refs/heads/main',
  'refs/heads/master',
];
const OTHER_MAIN_BRANCHES = ['trunk', 'develop'].flatMap((name) => [
  `refs/remotes/origin/${name}`,
  `refs/heads/${name}`,
]);
const MOST_FAILURES = 20;
/** More failures than this, all of them on the base too, are likely to have one cause outside the change. */
const MOST_OLD_FAILURES = 3;

async function forkPoint(repo: Repo, head: string, others: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(repo.root, ['merge-base', head, ...others]);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}

const FETCH_HISTORY =
  'Fetch the history first: git fetch --unshallow. In GitHub Actions, check out with fetch-depth: 0';

const isShallow = async (repo: Repo) => (await git(repo.root, ['rev-parse', '--is-shallow-repository'])) === 'true';

async function leftMainAt(repo: Repo, head: string, prefix = 'refs/'): Promise<string | undefined> {
  const tips = (refs: string[]) =>
    git(repo.root, ['for-each-ref', '--format=%(objectname)', ...refs.filter((ref) => ref.startsWith(prefix))]);
  const mains = (await tips(MAIN_BRANCHES)) || (await tips(OTHER_MAIN_BRANCHES));
  return mains ? forkPoint(repo, head, mains.split('\n')) : undefined;
}

/** The remote's main branch, where this clone has it. */
export async function publishedMain(repo: Repo): Promise<string | undefined> {
  for (const ref of [...MAIN_BRANCHES, ...OTHER_MAIN_BRANCHES])
    if (ref.startsWith('refs/remotes/') && (await resolveCommit(repo.root, ref))) return ref;
  return undefined;
}

/** A base as people know it: with the name of the main branch, if that is there and HEAD has left it. */
export async function describeBase(repo: Repo, base: string, head: string): Promise<string> {
  const refs = [...MAIN_BRANCHES.slice(1), ...OTHER_MAIN_BRANCHES];
  const list = ['for-each-ref', '--count=1', '--sort=-refname', '--format=%(refname:short)', `--points-at=${base}`];
  const name = base !== head && (await git(repo.root, [...list, ...refs]));
  return name ? `${name} (${base.slice(0, 12)})` : base.slice(0, 12);
}

const shallowError = () =>
  new UsageError(
    'This clone is shallow, and does not show where these commits began.',
    `${FETCH_HISTORY}\nOr name a commit that is here: --base HEAD~1, or --base HEAD for uncommitted work alone`,
  );

/** Where HEAD left `revision`, or by default the main branch. On the main branch itself, that is HEAD. */
export async function chooseBase(repo: Repo, head: string, revision: string | undefined): Promise<string> {
  if (revision === undefined) {
    const base = await leftMainAt(repo, head);
    if (!base && (await isShallow(repo))) throw shallowError();
    return base ?? head;
  }
  const commit = await resolveCommit(repo.root, revision);
  if (!commit)
    throw new UsageError(
      `--base: "${revision}" is no commit here.`,
      (await isShallow(repo))
        ? `This clone is shallow. ${FETCH_HISTORY}`
        : 'Name a branch, a tag or a commit: git branch --all',
    );
  return (await forkPoint(repo, head, [commit])) ?? commit;
}

/** The base for `kairos check`. It is HEAD itself only where HEAD's own commits are known to need no check. */
export async function baseForCheck(repo: Repo, head: string, revision: string | undefined): Promise<string> {
  const base = await chooseBase(repo, head, revision);
  if (revision !== undefined || base !== head) return base;
  const pushed = await leftMainAt(repo, head, 'refs/remotes/');
  if (pushed && pushed !== head) return pushed;
  if (await isShallow(repo)) throw shallowError();
  if ((await leftMainAt(repo, head)) || !(await resolveCommit(repo.root, `${head}^`))) return head;
  throw new UsageError(
    'No main branch here shares a commit with HEAD, so there is nothing to compare it with.',
    'Name the branch or commit that the work started from: --base REV, or --base HEAD for uncommitted work alone',
  );
}

const NOT_THE_CHANGE =
  'If these tests pass by hand, run `kairos doctor`, or name the right command as `test` in .kairos-cfg/config.';

async function failingTests(context: ProofContext, change: Change, run: CheckRun): Promise<Draft[]> {
  const before = await runOnBase(context, run, change);
  const failedBefore = new Set(failures(before).map(testId));
  const isAllOld = !passed(before) && failures(run).every((test) => failedBefore.has(testId(test)));
  const ofCommand = (evidence: string): Draft[] => [
    {
      kind: 'tests-fail',
      file: '',
      line: 0,
      subject: run.command,
      evidence: `"${run.command}" ${evidence}${isAllOld && !run.need ? `\n${NOT_THE_CHANGE}` : ''}`,
    },
  ];
  const failed = failures(run).slice(0, MOST_FAILURES);
  if (failed.length === 0 || run.timedOut) {
    const how = run.timedOut
      ? `did not end, and was stopped after ${Math.round(run.durationMs / 1000)} s`
      : `exits with ${run.exitCode}${run.unsteady ? ' on some runs, which it did not do on the base' : ''}`;
    return ofCommand(`${how}${passed(before) ? '' : ', and fails on the base too'}.\n${run.output.trim().slice(-500)}`);
  }
  if (isAllOld && failed.length > MOST_OLD_FAILURES) {
    const first = failed
      .slice(0, MOST_OLD_FAILURES)
      .map((test) => `${testId(test)}: ${excerpt(test.message ?? '', 240)}`);
    return ofCommand(`fails ${failures(run).length} tests, all as on the base. The first are:\n${first.join('\n')}`);
  }
  const texts = await readFiles(
    context.repo,
    change.head,
    failed.map(({ file }) => file),
  );
  return failed.map((test) => {
    const what = test.unloadable ? 'This does not load' : `"${test.titles.join(' > ')}" fails`;
    return {
      kind: 'tests-fail',
      file: test.file,
      line: lineOf(texts.get(test.file), declaredTitle(test.titles.at(-1) ?? '')),
      subject: testId(test),
      evidence: `${what}${failedBefore.has(testId(test)) ? ', as on the base' : ''}: ${excerpt(test.message ?? '', 240)}`,
    };
  });
}

/** The proof as `kairos check` gives it: only the tests run, and a failing one is a finding like any other. */
export async function checkChange(
  context: ProofContext,
  terms: Pick<ProofRequest, 'base' | 'commit' | 'allow' | 'mayChangeTests'>,
): Promise<Proof & Partial<GapReport>> {
  const { proof, change, suite } = await examine(
    context,
    { ...terms, waivedFailures: [], criteria: [], scope: 'full' },
    ['test'],
  );
  const failing = suite && !passed(suite) ? await failingTests(context, change, suite) : [];
  const report =
    suite && proof.canHaveGaps && (await (await import('./gaps/index.ts')).findGaps(context, change, suite));
  return {
    ...proof,
    ...report,
    findings: [...finish(failing), ...proof.findings],
    notes: [...proof.notes, ...(report ? report.notes : [])],
  };
}
