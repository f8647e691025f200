import { isAbsolute, relative, resolve } from 'node:path';
import { EXIT, UsageError } from '../lib/errors.ts';
import { plural } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { commitWorkingTree } from '../proof/change/working-tree.ts';
import { baseForCheck, checkChange, describeBase } from '../proof/check.ts';
import { describeExpectation } from '../proof/gaps/describe.ts';
import { isOff } from '../workspace/commands/detect.ts';
import { snapshotOf } from '../workspace/commits.ts';
import { resolveCommit } from '../workspace/git.ts';
import { acceptanceInCi, baseInCi, currentJob } from './ci/job.ts';
import { reportToCi } from './ci/report.ts';
import { withProofContext } from './proof-context.ts';
import type { Output } from './text/output.ts';
import { describeCheck, describeProof, withAdvice } from './text/proof.ts';

interface CheckOptions {
  base?: string;
  allow?: string[];
  mayChangeTests?: string[];
  strict?: boolean;
  acceptLabel: string;
}

/** A list may also come as one value with commas, except inside a glob's braces or a test's title. */
const globs = (values: string[]) =>
  values.flatMap((value) => (value.includes('::') ? value : value.split(/,(?![^{]*\})/))).filter((glob) => glob.trim());

/** A glob counts from the repo's root. So that paths work as the shell completes them, it counts from here too. */
function fromRoot(root: string, glob: string): string[] {
  const [path = '', ...title] = glob.trim().split('::');
  const here = [relative(root, resolve(path)) || '.', ...title].join('::');
  return isAbsolute(path) || /^\.\.?(\/|$)/.test(path) ? [here] : [...new Set([glob, here])];
}

export async function check(repo: Repo, options: CheckOptions): Promise<Output> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head) throw new UsageError('This repository has no commit to compare with.', 'Make one first: git commit');
  const job = currentJob();
  const target = options.base ?? (job && (await baseInCi(repo, job)));
  const [base, commit] = await Promise.all([baseForCheck(repo, head, target), commitWorkingTree(repo, head)]);
  const [from, to] = await Promise.all([snapshotOf(repo, base), snapshotOf(repo, commit)]);
  if (from.tree === to.tree) {
    if (job) reportToCi(repo, job, { verdict: 'nothing to check', findings: [], gaps: [], lines: [] });
    return {
      json: {
        findings: [],
        gaps: [],
        expectations: [],
        base,
        tree: to.tree,
        state: 'unchanged',
        checks: [],
        flaky: [],
        notes: [],
      },
      text: `Nothing to check: no file differs from ${base.slice(0, 12)}. To audit commits, name their base: --base HEAD~1`,
    };
  }

  const paths = (values: string[]) => globs(values).flatMap((glob) => fromRoot(repo.root, glob));
  const acceptance = job && (await acceptanceInCi(repo, job, options.acceptLabel));
  const terms = {
    base,
    commit,
    allow: options.allow && paths(options.allow),
    mayChangeTests: acceptance?.isAccepted ? ['**'] : paths(options.mayChangeTests ?? []),
  };
  const [proof, needsTests] = await withProofContext(
    repo,
    async (context) => [await checkChange(context, terms), !isOff(context.settings.get('test'))] as const,
  );
  if (acceptance) proof.notes.push(acceptance.note);
  const isUntested = needsTests && proof.state === 'unverified';
  const { findings, tree, state, checks, flaky, notes, gaps = [], mutants, expectations = [] } = proof;
  if (job) {
    const advice =
      expectations.length === 0 && findings.some(({ kind }) => kind === 'base-test-fails' || kind === 'test-deleted');
    const lines = [
      ...checks.map(describeCheck),
      ...expectations.map((changed) => `Changed, as allowed: ${describeExpectation(changed)}`),
      ...notes,
      ...(advice
        ? [`If the tests change on purpose, a maintainer can accept that with the label "${options.acceptLabel}".`]
        : []),
    ];
    const verdict = isUntested ? 'no test ran' : `${plural(findings.length, 'finding')}, ${plural(gaps.length, 'gap')}`;
    reportToCi(repo, job, { verdict, findings, gaps, lines });
  }
  return {
    json: { findings, gaps, mutants, expectations, base, tree, state, checks, flaky, notes },
    text: withAdvice(describeProof(proof, await describeBase(repo, base, head), isUntested), proof),
    exitCode: findings.length > 0 || isUntested || (options.strict && gaps.length > 0) ? EXIT.failed : EXIT.ok,
  };
}
