import { parse as parsePath } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { recall, remember } from '../checks/cache.ts';
import { commandsFor } from '../checks/commands.ts';
import { runTouched } from '../checks/projects.ts';
import { isSuiteFile, runFiles } from '../checks/narrow.ts';
import { testsNear } from '../checks/related.ts';
import { type Check, type CheckRun, earlierRun, finished } from '../checks/run.ts';
import { addedLines, type Change, type ChangedFile, readChange, removedLines } from '../change/change.ts';
import { filesHolding, readFiles } from '../change/trees.ts';
import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { squeeze } from '../syntax/expressions.ts';
import { languageOf } from '../syntax/languages.ts';
import type { GapReport, ProofContext } from '../types.ts';
import { typesUsedIn } from './mutants/errors.ts';
import { planFor } from './plan.ts';
import { reportOf } from './report.ts';
import { rewriteOf } from './rewrite.ts';
import { runSearch } from './search.ts';
import { changedSource, MOST_FILES, touchedSource } from './source.ts';
import type { Plan, Search } from './types.ts';
import { unfinishedWork } from './unfinished/index.ts';

const [SHORTEST_LIMIT_MS, LONGEST_LIMIT_MS] = [60_000, 300_000];

/** The source that declares the error types and enums that these files' new lines use. */
async function typesOf(repo: Repo, { head }: Change, files: ChangedFile[]): Promise<string> {
  const names = new Set(files.flatMap((file) => [...addedLines(file).values()].flatMap(typesUsedIn)));
  const holders = await filesHolding(
    repo,
    head,
    [...names].flatMap((name) => [`class ${name}`, `enum ${name}`]),
  );
  return [...(await readFiles(repo, head, holders.filter(languageOf).slice(0, MOST_FILES))).values()].join('\n');
}

/** The tests that name a changed module. Where there are none, those that name a module which uses one. */
async function nearestTests(repo: Repo, change: Change): Promise<string[] | undefined> {
  const near = await testsNear(repo, change);
  // Go's tests lie beside their source, and Rust's inside it.
  if (near.some((path) => isSuiteFile(path) || /\.(go|rs)$/.test(path))) return near;
  const users = await filesHolding(
    repo,
    change.head,
    near.filter(languageOf).map((path) => parsePath(path).name),
  );
  const further = await testsNear(repo, {
    ...change,
    files: users.filter(languageOf).map((path) => ({ path, tooLarge: false })),
  });
  return further.some(isSuiteFile) ? further : undefined;
}

/** What the tests leave open about the changed lines. `suite` is their run on the change. */
export async function findGaps(context: ProofContext, change: Change, suite: CheckRun): Promise<GapReport> {
  const { repo, settings, workspace } = context;
  // Documents don't bear on the tests, and a run often adds them last.
  const code = change.files.flatMap(({ path }) =>
    /\.(md|adoc)$/.test(path) ? [] : [path, change.head.entries.get(path)?.id],
  );
  const key = ['gaps', change.base.tree, code, suite.command, settings.get('gap-time'), await workspace.fingerprint()];
  const known = context.fresh ? undefined : recall<GapReport>(repo, key);
  if (known) return known;

  const all = changedSource(change);
  const types = await typesOf(repo, change, all.slice(0, MOST_FILES));
  const removed = change.files.flatMap((file) =>
    languageOf(file.path) && !isTestPath(file.path) ? [...removedLines(file).values()] : [],
  );
  const moved = squeeze(removed.join('\n'));
  const rewrite = rewriteOf(touchedSource(change), change.files);
  const limitMs =
    settings.get('gap-time') ?? Math.min(Math.max(suite.durationMs * 5, SHORTEST_LIMIT_MS), LONGEST_LIMIT_MS);
  const limit = AbortSignal.timeout(Math.round(limitMs));
  // Reading a very large change must leave time to run its tests.
  const readingLimit = AbortSignal.timeout(Math.round(limitMs / 3));
  const files: ChangedFile[] = [];
  const plans: Plan[] = [];
  let count = 0;
  for (const file of all.slice(0, MOST_FILES)) {
    if (readingLimit.aborted) break;
    files.push(file);
    const plan = planFor(file, () => ++count, { types, moved, rewrite });
    if (plan.probes.length + plan.mutants.length > 0) plans.push(plan);
    // The parser frees its trees only between turns of the event loop.
    await setImmediate();
  }
  const near = suite.partial || suite.durationMs * 5 > limitMs ? await nearestTests(repo, change) : undefined;
  const signal = AbortSignal.any([limit, ...(context.signal ? [context.signal] : [])]);
  const search: Search = {
    context,
    change,
    suite,
    plans,
    isRewrite: rewrite.isWhole,
    near,
    signal,
    limitMs,
    verdicts: new Map(),
  };
  const [searched, unfinished] = await Promise.allSettled([
    plans.length > 0 && runSearch(search),
    unfinishedWork(repo, change, files),
  ]);
  if (searched.status === 'rejected' && (!limit.aborted || context.signal?.aborted)) throw searched.reason;
  if (unfinished.status === 'rejected') throw unfinished.reason;
  const report = reportOf(search, unfinished.value, all.length - files.length);
  if (!limit.aborted && search.hits) remember(repo, key, report);
  return report;
}

/** The gaps of a commit that has just been proven, so that its tests' run is in the cache. */
export async function gapsOfCommit(context: ProofContext, base: string, commit: string): Promise<GapReport> {
  const change = await readChange(context.repo, base, commit);
  const { test: command } = await commandsFor(context, change.base, change.head);
  const near = await testsNear(context.repo, change);
  const runTests = async (check: Check) =>
    (await earlierRun(context, check, change.head)) ?? runFiles(context, check, change.head, near, { reuse: finished });
  const { run } = await runTouched(context, change, command, runTests);
  const mutants = { killed: 0, survived: 0, unbuilt: 0, untried: 0 };
  return run ? findGaps(context, change, run) : { gaps: [], mutants, notes: [] };
}
