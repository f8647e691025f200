import { basename, dirname } from 'node:path';
import { groupBy } from '../../lib/group-by.ts';
import { filesHolding, readFiles } from '../change/trees.ts';
import { isSuiteFile, unneededTests } from '../checks/narrow.ts';
import { type CheckRun, failures, passed } from '../checks/run.ts';
import { testId } from '../runners/types.ts';
import { languageOf } from '../syntax/languages.ts';
import { ownTests, readTestFile, switchesFor, type TestFile, withCopies } from './copies.ts';
import { probedFiles } from './probes.ts';
import type { RunTrial } from './trials.ts';
import type { Mutant, Search } from './types.ts';
import { mayPreload, unrelatedTests } from './unrelated.ts';

const MOST_COPIED_FILES = 150;
/** Until it is known what each test reaches, it needs a copy for every mutant. An unused copy takes about 1 ms. */
const MOST_EARLY_COPIES = 1500;

export interface Probed {
  run: Awaited<ReturnType<RunTrial>>;
  testFiles: TestFile[];
  /** The tests that this run has already tried with every mutant that can be switched on. */
  copied: Set<number>;
  /** The test files that these mutants don't need. */
  unneededBy(mutants: Mutant[]): Promise<string[]>;
  timeoutMs: number;
}

export function newFailures({ suite }: Search, run: CheckRun) {
  const known = new Set([...failures(suite).map(testId), ...(suite.flaky ?? [])]);
  return failures(run).filter((test) => !known.has(testId(test)));
}

const timeoutAfter = ({ durationMs }: CheckRun) => Math.round(durationMs * 3 + 3000);

export const anyPassed = (run: CheckRun) => run.tests?.some(({ status }) => status === 'passed') ?? false;

/** The test files that the search does without. */
async function farTests({ context: { repo }, change: { head }, plans, near, suite }: Search): Promise<string[]> {
  if (near) return unneededTests(repo, head, near);
  const changed = plans.map(({ path }) => path);
  if (!suite.tests || changed.some((path) => languageOf(path) !== 'js')) return [];
  if (await mayPreload(repo, head, suite.command)) return [];
  const tests = [...head.entries.keys()].filter(isSuiteFile);
  const unrelated = new Set(
    await unrelatedTests(
      repo,
      head,
      tests.filter((path) => languageOf(path) === 'js'),
      changed,
    ),
  );
  const needed = tests.filter((path) => !unrelated.has(path));
  return unrelated.size > 0 && needed.length > 0 ? unneededTests(repo, head, needed) : [];
}

/** The change's own tests, where a copy for every mutant costs little. Hooks would run for unused copies too. */
function earlyTests(search: Search, testFiles: TestFile[], mutants: Mutant[]): number[] {
  const withoutHooks = testFiles.filter(({ text }) => !/\b(before|after)Each\b/.test(text));
  const tests = ownTests(search.change, withoutHooks);
  const copies = tests.length * mutants.length;
  return passed(search.suite) && copies > 0 && copies <= MOST_EARLY_COPIES ? tests : [];
}

/** Runs the tests once with probes, to learn which of them reach what. */
async function probe(search: Search, runTrial: RunTrial, far: string[], mayCopy = false): Promise<Probed | undefined> {
  const { context, change, plans, suite } = search;
  search.obstacle = undefined;
  const suiteFiles = [...change.head.entries.keys()].filter((path) => isSuiteFile(path) && !far.includes(path));
  const scripts = plans.some(({ path }) => languageOf(path) === 'js')
    ? suiteFiles.filter((path) => languageOf(path) === 'js')
    : [];
  let count = 0;
  const texts = await readFiles(context.repo, change.head, scripts.length <= MOST_COPIED_FILES ? scripts : []);
  const testFiles = [...texts]
    .map(([path, text]) => readTestFile(path, text, () => ++count))
    .filter(({ tests }) => tests.length > 0);

  const mutants = untriedMutants(search).filter(({ unit }) => unit);
  const copied = new Set(mayCopy ? earlyTests(search, testFiles, mutants) : []);

  const run = await runTrial({
    files: (marks) => [
      ...plans.flatMap((plan) => probedFiles(plan, marks, copied.size > 0 ? switchesFor(plan, mutants) : [])),
      ...testFiles.map((file) => withCopies(file, marks, (test) => (copied.has(test) ? mutants : []))),
    ],
    without: far,
    timeoutMs: copied.size > 0 ? Math.min(timeoutAfter(suite), search.limitMs / 4) : search.limitMs,
    rebuilds: search.rebuilds,
  });
  // A mutant may have ended the run early, or spoilt what later tests share.
  if (copied.size > 0 && !passed(run)) return probe(search, runTrial, far);
  const broken = newFailures(search, run);
  const ranThrough = suite.tests ? anyPassed(run) && !broken.some(({ unloadable }) => unloadable) : passed(run);
  if (run.timedOut) return undefined;
  if (!ranThrough || broken.length > (run.tests?.length ?? 0) / 4) {
    search.obstacle = broken[0]?.message ?? run.output.slice(-300);
    return undefined;
  }
  const marks = run.marks.flatMap((mark) => (/^\d/.test(mark) ? [mark.split(/ (.*)/)] : []));
  const hits = new Map(
    [...groupBy(marks, ([id]) => Number(id))].map(([id, own]) => [id, own.map(([, test = '']) => test)]),
  );
  search.hits = hits;

  /** The files of the test that a probe named. Undefined where it could be any. */
  function filesOf(test: string): string[] | undefined {
    // A Rust test program. The one for the tests inside the source always runs.
    const [, program] = /^(\w+)-[0-9a-f]{16}$/.exec(test) ?? [];
    if (program) return suiteFiles.filter((path) => basename(path, '.rs').replaceAll('-', '_') === program);
    const files = /^\d+$/.test(test)
      ? testFiles.filter(({ tests }) => tests.some(({ number }) => number === Number(test))).map(({ path }) => path)
      : suiteFiles.filter((path) => basename(path.endsWith('.go') ? dirname(path) : path) === test);
    return files.length > 0 ? files : undefined;
  }
  // A Java test that a class inherits is named after the parent's file.
  const javaTests = suiteFiles.filter((path) => path.endsWith('.java'));
  const parents = javaTests.map((path) => `extends ${basename(path, '.java')}`);
  const heirs = (await filesHolding(context.repo, change.head, parents)).filter((path) => javaTests.includes(path));
  const named = suiteFiles.filter((path) => suite.command.includes(basename(path)));
  const known = new Map<string, Promise<string[]>>();
  function unneededBy(mutants: Mutant[]): Promise<string[]> {
    const covering = [...new Set(mutants.flatMap(({ needs: [own = 0] }) => hits.get(own) ?? ''))].map(filesOf);
    if (covering.includes(undefined)) return Promise.resolve(far);
    const files = [...new Set([...heirs, ...named, ...covering.flatMap((own) => own ?? [])])].toSorted();
    const unneeded = known.get(files.join()) ?? unneededTests(context.repo, change.head, files);
    known.set(files.join(), unneeded);
    return unneeded;
  }
  return { run, testFiles, copied, unneededBy, timeoutMs: timeoutAfter(run) };
}

/** Lines that seem not to run may run as built files, which held no probes. If so, every later trial builds first. */
async function probeBuilt(search: Search, runTrial: RunTrial, probed: Probed): Promise<Probed> {
  const { hits = new Map(), plans } = search;
  const isAllReached = plans.every(({ statements }) => statements.every(({ probe: id }) => hits.has(id)));
  if (isAllReached || !probed.run.isPrepared) return probed;
  // If the time runs out now, it is not known which lines run.
  Object.assign(search, { rebuilds: true, hits: undefined });
  const built = await probe(search, runTrial, await farTests(search));
  if (built && (search.hits?.size ?? 0) > hits.size) return built;
  Object.assign(search, { rebuilds: false, hits, obstacle: undefined });
  return probed;
}

export const untriedMutants = ({ plans, verdicts }: Search) =>
  plans.flatMap(({ mutants }) => mutants).filter((mutant) => !verdicts.has(mutant));

/**
 * Where the first run fails, the next has no probes inside expressions, which some types don't allow, and has the
 * unrelated test files too, which the command may name.
 */
async function probeOrRetry(search: Search, runTrial: RunTrial): Promise<Probed | undefined> {
  const far = await farTests(search);
  const probed = await probe(search, runTrial, far, true);
  const inner = new Set(untriedMutants(search).flatMap(({ differs, onlyIf }) => differs ?? onlyIf ?? []));
  const leftOutUnrelated = !search.near && far.length > 0;
  if (search.obstacle === undefined || (inner.size === 0 && !leftOutUnrelated)) return probed;
  for (const plan of search.plans) plan.probes = plan.probes.filter(({ id }) => !inner.has(id));
  for (const mutant of untriedMutants(search)) mutant.differs = undefined;
  if (!leftOutUnrelated) return probe(search, runTrial, far);
  const whole = await probe(search, runTrial, []);
  return whole && { ...whole, unneededBy: async () => [] };
}

/** Learns which tests reach which changed lines. Undefined where they can't run with probes. */
export async function findReach(search: Search, runTrial: RunTrial): Promise<Probed | undefined> {
  const probed = await probeOrRetry(search, runTrial);
  return probed && probeBuilt(search, runTrial, probed);
}
