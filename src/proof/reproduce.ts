import type { Repo } from '../lib/repo.ts';
import { isTestPath } from '../lib/test-paths.ts';

import { readFiles, readTree, type Tree, variantOf } from './change/trees.ts';
import { commandsAt } from './checks/commands.ts';
import { runFiles } from './checks/narrow.ts';
import { runTouched } from './checks/projects.ts';
import { failures, finished, passed, runCheck } from './checks/run.ts';
import { excerpt } from './findings.ts';
import { squeeze } from './syntax/expressions.ts';
import type { ProofContext } from './types.ts';

/** A test file that a reviewer wrote to show a finding. */
export interface ReviewersTest {
  path: string;
  content: string;
}

/** `unusable`: it did not load or run, or its result changes from run to run. `why` is the failure, or that cause. */
export interface Reproduction {
  outcome: 'fails' | 'passes' | 'unusable';
  why: string;
  /** Where the test ran, and whether the commit has it there already. */
  placed?: { path: string; isCommitted: boolean };
}

const DID_NOT_BUILD = /syntax ?error|error(\[E\d+\])?: |cannot find|not found|no module named|undefined reference/i;
const unusable = (why: string): Reproduction => ({ outcome: 'unusable', why: excerpt(why, 300) });

/** The test's own path, unless another file has taken it since: then the first free one, such as `cart2.test.js`. */
async function placeFor(repo: Repo, head: Tree, { path, content }: ReviewersTest) {
  for (let number = 1; ; number++) {
    const tried = number === 1 ? path : path.replace(/([._](test|spec))?\.\w+$|$/, `${number}$&`);
    if (!head.entries.has(tried)) return { path: tried, isCommitted: false };
    const present = (await readFiles(repo, head, [tried])).get(tried) ?? '';
    if (squeeze(present).includes(squeeze(content))) return { path: tried, isCommitted: true };
  }
}

/** Runs a reviewer's test on a clean copy of a commit. With `isNew`, no file may have its path yet. */
export async function reproduce(
  context: ProofContext,
  commit: string,
  test: ReviewersTest,
  isNew: boolean,
): Promise<Reproduction> {
  const head = await readTree(context.repo, commit);
  if (!isTestPath(test.path) || /(^|\/)\.git\//i.test(test.path) || (isNew && head.entries.has(test.path)))
    return unusable(`${test.path} is not a new test file`);
  const placed = await placeFor(context.repo, head, test);
  const { path } = placed;
  const tree = placed.isCommitted ? head : await variantOf(context.repo, head, new Map([[path, test.content]]));
  // The test counts as the change even once it is committed, so that its own project's tests run.
  const change = { base: head, head: tree, files: [{ path, after: test.content, tooLarge: false }] };
  const { test: command } = await commandsAt(context, head);

  async function attempt(): Promise<Reproduction> {
    const { check, run } = await runTouched(context, change, command, (tests) =>
      runFiles(context, tests, tree, [path], { probe: true }),
    );
    if (!check || !run || !finished(run)) return unusable('the tests did not run to their end');
    if (!run.tests) {
      // With only an exit code, the failure must be new, and must not be the compiler's.
      if (passed(run)) return { outcome: 'passes', why: '' };
      const isOwn =
        !DID_NOT_BUILD.test(run.output) && passed(await runCheck(context, check, head, { reuse: finished }));
      return isOwn ? { outcome: 'fails', why: excerpt(run.output.slice(-300), 300) } : unusable(run.output.slice(-300));
    }
    const own = run.tests.filter(({ file, status }) => file === path && status !== 'skipped');
    const failed = own.find(({ status }) => status === 'failed');
    if (failed && !failed.unloadable)
      return { outcome: 'fails', why: excerpt(failed.message?.replace(/\n\s+at [^]*/, '') ?? '', 300) };
    if (!failed && own.some(({ titles }) => titles.length > 0)) return { outcome: 'passes', why: '' };
    return unusable((failed ?? failures(run)[0])?.message ?? `"${check.command}" does not run ${path}`);
  }

  context.onProgress?.(`Running the reviewer's test ${path}`);
  const first = await attempt();
  if (first.outcome === 'unusable') return first;
  return (await attempt()).outcome === first.outcome
    ? { ...first, placed }
    : unusable('it passes on some runs and fails on others');
}
