import { UsageError } from '../errors.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import type { Repo } from '../workspace/repo.ts';
import { type Change, lineOf } from './change/change.ts';
import { readFiles } from './change/trees.ts';
import { earlierRun, failures, passed, type Run } from './checks/run.ts';
import { type Draft, excerpt, finish } from './findings.ts';
import { examine } from './prove.ts';
import { testId } from './runners/types.ts';
import { declaredTitle } from './test-names.ts';
import type { Proof, ProofContext, ProofRequest } from './types.ts';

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

async function forkPoint(repo: Repo, head: string, others: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(repo.root, ['merge-base', head, ...others]);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}

/** Where HEAD left `revision`, or by default the main branch. On the main branch itself, that is HEAD. */
export async function chooseBase(repo: Repo, head: string, revision: string | undefined): Promise<string> {
  if (revision === undefined) {
    const tips = (refs: string[]) => git(repo.root, ['for-each-ref', '--format=%(objectname)', ...refs]);
    const mains = (await tips(MAIN_BRANCHES)) || (await tips(OTHER_MAIN_BRANCHES));
    return (mains && (await forkPoint(repo, head, mains.split('\n')))) || head;
  }
  const commit = await resolveCommit(repo.root, revision);
  if (!commit)
    throw new UsageError(
      `--base: "${revision}" is no commit here.`,
      'Name a branch, a tag or a commit: git branch --all',
    );
  return (await forkPoint(repo, head, [commit])) ?? commit;
}

async function failingTests(context: ProofContext, change: Change, run: Run): Promise<Draft[]> {
  const failed = failures(run).slice(0, MOST_FAILURES);
  if (failed.length === 0 || run.timedOut) {
    const how = run.timedOut
      ? `did not end, and was stopped after ${Math.round(run.durationMs / 1000)} s`
      : `exits with ${run.exitCode}`;
    return [
      {
        kind: 'tests-fail',
        file: '',
        line: 0,
        subject: run.command,
        evidence: `"${run.command}" ${how}.\n${run.output.trim().slice(-500)}`,
      },
    ];
  }
  const before = await earlierRun(context, run, change.base);
  const failedBefore = new Set(before ? failures(before).map(testId) : []);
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
): Promise<Proof> {
  const { proof, change, suite } = await examine(
    context,
    { ...terms, waivedFailures: [], criteria: [], scope: 'full' },
    ['test'],
  );
  const failing = suite && !passed(suite) ? await failingTests(context, change, suite) : [];
  return { ...proof, findings: [...finish(failing), ...proof.findings] };
}
