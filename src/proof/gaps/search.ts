import { availableParallelism } from 'node:os';
import { basename, dirname } from 'node:path';
import type { Change } from '../change/change.ts';
import { filesHolding, readFiles } from '../change/trees.ts';
import { isSuiteFile, unneededTests } from '../checks/narrow.ts';
import { failures, passed, type CheckRun } from '../checks/run.ts';
import { plural } from '../../lib/format.ts';
import { groupBy } from '../../lib/group-by.ts';
import { foundNoTests } from '../runners/no-tests.ts';
import { testId } from '../runners/types.ts';
import { languageOf } from '../syntax/languages.ts';
import type { ProofContext } from '../types.ts';
import { readTestFile, type TestFile, verdictsFrom, withCopies, withSwitches } from './copies.ts';
import { mutatedFiles, probedFiles } from './probes.ts';
import { type RunTrial, withTrials } from './trials.ts';
import type { Mutant, Plan } from './types.ts';
import { unrelatedTests } from './unrelated.ts';

const MOST_WORKERS = 4;
/** Another checkout pays only for this many mutants. */
const MUTANTS_PER_WORKER = 4;
const MOST_COPIED_FILES = 150;
const MOST_COPIES = 60;
const RUNS_FOR_ORDER = 4;

/** `unbuilt`: it did not compile or load, which says nothing about the tests. `moot`: not worth a run. */
export type Verdict = 'killed' | 'survived' | 'unbuilt' | 'moot';

/** One search for gaps. It is filled in as it goes, so that it can be stopped at any time. */
export interface Search {
  context: ProofContext;
  change: Change;
  /** The suite's run on the change. */
  suite: CheckRun;
  plans: Plan[];
  /** The test files to use, where the whole suite would take too long. */
  near?: string[];
  signal: AbortSignal;
  limitMs: number;
  /** For each probe that was hit, the tests that hit it, as the probe named them. */
  hits?: Map<number, string[]>;
  verdicts: Map<Mutant, Verdict>;
  /** Why the tests could not run with probes. */
  obstacle?: string;
}

interface Probed {
  run: CheckRun;
  testFiles: TestFile[];
  /** The test files that these mutants don't need. */
  unneededBy(mutants: Mutant[]): Promise<string[]>;
  timeoutMs: number;
}

function newFailures({ suite }: Search, run: CheckRun) {
  const known = new Set([...failures(suite).map(testId), ...(suite.flaky ?? [])]);
  return failures(run).filter((test) => !known.has(testId(test)));
}

const anyPassed = (run: CheckRun) => run.tests?.some(({ status }) => status === 'passed') ?? false;

/** The test files that the search does without. */
async function farTests({ context: { repo }, change: { head }, plans, near, suite }: Search): Promise<string[]> {
  if (near) return unneededTests(repo, head, near);
  const changed = plans.map(({ path }) => path);
  if (!suite.tests || changed.some((path) => languageOf(path) !== 'js')) return [];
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

/** Runs the tests once with probes, to learn which of them reach what. */
async function probe(search: Search, runTrial: RunTrial, far: string[]): Promise<Probed | undefined> {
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

  const run = await runTrial({
    files: (marks) => [
      ...plans.flatMap((plan) => probedFiles(plan, marks)),
      ...testFiles.map((file): [string, string] => [file.path, withCopies(file, marks, () => [0])]),
    ],
    without: far,
    timeoutMs: search.limitMs,
  });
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
  return { run, testFiles, unneededBy, timeoutMs: Math.round(run.durationMs * 3 + 3000) };
}

const open = ({ plans, verdicts }: Search) =>
  plans.flatMap(({ mutants }) => mutants).filter((mutant) => !verdicts.has(mutant));

/**
 * Where the first run fails, the next has no probes inside expressions, which some types don't allow, and has the
 * unrelated test files too, which the command may name.
 */
async function probeOrRetry(search: Search, runTrial: RunTrial): Promise<Probed | undefined> {
  const far = await farTests(search);
  const probed = await probe(search, runTrial, far);
  const inner = new Set(open(search).flatMap(({ differs }) => differs ?? []));
  if (search.obstacle === undefined || (inner.size === 0 && (search.near || far.length === 0))) return probed;
  for (const plan of search.plans) plan.probes = plan.probes.filter(({ id }) => !inner.has(id));
  for (const mutant of open(search)) mutant.differs = undefined;
  if (search.near || far.length === 0) return probe(search, runTrial, far);
  const whole = await probe(search, runTrial, []);
  return whole && { ...whole, unneededBy: async () => [] };
}

/** Settles the mutants for which the probes are enough. */
function settleByProbes(search: Search): void {
  const { hits, verdicts } = search;
  for (const mutant of open(search)) {
    if (!mutant.needs.every((id) => hits?.has(id))) verdicts.set(mutant, 'moot');
    else if (mutant.differs === undefined) continue;
    else if (!hits?.has(mutant.differs)) verdicts.set(mutant, 'survived');
    else if (mutant.mayBeEquivalent) verdicts.set(mutant, 'moot');
  }
}

/** Tries JavaScript's mutants in one run, and gives those that seem to survive. */
async function tryCopies(search: Search, probed: Probed, runTrial: RunTrial): Promise<Mutant[]> {
  const testsOf = ({ needs: [own = 0] }: Mutant) => (search.hits?.get(own) ?? []).map(Number).filter(Boolean);
  const mutants = open(search).filter((mutant) => mutant.unit && testsOf(mutant).length > 0);
  if (mutants.length < 2) return [];
  // The change's own tests are the likeliest to notice.
  const changed = new Set(search.change.files.map(({ path }) => path));
  const own = new Set(
    probed.testFiles.flatMap(({ path, tests }) => (changed.has(path) ? tests.map(({ number }) => number) : [])),
  );
  const chosen = (mutant: Mutant) =>
    testsOf(mutant)
      .toSorted((a, b) => Number(own.has(b)) - Number(own.has(a)) || b - a)
      .slice(0, MOST_COPIES);
  const byTest = groupBy(
    mutants.flatMap((mutant) => chosen(mutant).map((test) => ({ test, id: mutant.id }))),
    ({ test }) => test,
  );
  // A test runs twice before the mutants and once after them, to show that it can be repeated.
  const turnsOf = (test: number) =>
    byTest.has(test) ? [0, 0, ...(byTest.get(test) ?? []).map(({ id }) => id), 0] : [0];
  const { marks } = await runTrial({
    files: (folder) => [
      ...search.plans
        .filter(({ path }) => languageOf(path) === 'js')
        .map((plan): [string, string] => [
          plan.path,
          withSwitches(
            plan,
            mutants.filter(({ file }) => file === plan.path),
            folder,
          ),
        ]),
      ...probed.testFiles.map((file): [string, string] => [file.path, withCopies(file, folder, turnsOf)]),
    ],
    without: await probed.unneededBy(mutants),
    timeoutMs: Math.min(probed.timeoutMs * 2, search.limitMs / 2),
  });
  const verdicts = verdictsFrom(marks);
  for (const mutant of mutants) if (verdicts.killed.has(mutant.id)) search.verdicts.set(mutant, 'killed');
  return mutants.filter(({ id }) => verdicts.passed.has(id) && !verdicts.killed.has(id));
}

function verdictOf(search: Search, probed: Probed, run: CheckRun): Verdict {
  const failed = newFailures(search, run);
  if (run.timedOut || failed.some(({ unloadable }) => !unloadable)) return 'killed';
  if (failed.length > 0 || foundNoTests(run)) return 'unbuilt';
  // An old failure, or a coverage threshold with files left out, fails a run in which no test noticed anything.
  const failsAnyway = !passed(probed.run) || /coverage/i.test(run.output);
  if (passed(run) || (anyPassed(run) && failsAnyway)) return 'survived';
  return search.suite.tests && !run.tests ? 'unbuilt' : 'killed';
}

/** Runs the covering tests with these mutants written into the source. */
async function tryFor(search: Search, probed: Probed, runTrial: RunTrial, mutants: Mutant[]): Promise<Verdict> {
  const files = () => search.plans.flatMap((plan) => mutatedFiles(plan, mutants));
  const without = await probed.unneededBy(mutants);
  // Maps and sets of these languages have another order on each run, which may be the right one by luck.
  const isByLuck = mutants.some(({ kind, file }) => kind === 'order' && /\.(go|rs|py)$/.test(file));
  for (let left = isByLuck ? RUNS_FOR_ORDER : 1; ; left--) {
    const verdict = verdictOf(search, probed, await runTrial({ files, without, timeoutMs: probed.timeoutMs }));
    if (verdict !== 'survived' || left === 1) return verdict;
  }
}

const lineOf = ({ file, line }: Mutant) => `${file}:${line}`;

/** The next mutants to try: one for each line, and none where a line already has its gap. */
function nextRound(search: Search): Mutant[] {
  const reported = new Set(
    [...search.verdicts].flatMap(([mutant, verdict]) => (verdict === 'survived' ? lineOf(mutant) : [])),
  );
  for (const mutant of open(search)) if (reported.has(lineOf(mutant))) search.verdicts.set(mutant, 'moot');
  return [...groupBy(open(search), lineOf).values()].flatMap((mutants) => mutants.slice(0, 1));
}

/** Those that seem to survive most likely do so together as well, which one run confirms. */
async function confirmTogether(search: Search, probed: Probed, runTrial: RunTrial, likely: Mutant[]): Promise<void> {
  nextRound(search);
  const together: Mutant[] = [];
  const clashes = (a: Mutant, b: Mutant) =>
    a.file === b.file && (a.line === b.line || (a.splice.start <= b.splice.end && b.splice.start <= a.splice.end));
  for (const mutant of likely)
    if (!search.verdicts.has(mutant) && !together.some((other) => clashes(mutant, other))) together.push(mutant);
  if (together.length < 2 || (await tryFor(search, probed, runTrial, together)) !== 'survived') return;
  for (const mutant of together) search.verdicts.set(mutant, 'survived');
}

/** Finds what the tests reach, then tries the mutants there. It throws when the search's signal aborts. */
export async function runSearch(search: Search): Promise<void> {
  const { context, change, suite, signal } = search;
  const where = { check: { name: suite.name, command: suite.command }, head: change.head, signal };
  context.onProgress?.('Seeing which changed lines the tests reach');
  await withTrials(context, where, async (runTrial) => {
    const probed = await probeOrRetry(search, runTrial);
    if (!probed) return;
    settleByProbes(search);
    if (nextRound(search).length > 0)
      context.onProgress?.(`Trying ${plural(open(search).length, 'wrong version')} of those lines`);
    await confirmTogether(search, probed, runTrial, await tryCopies(search, probed, runTrial));

    const busy = new Set<string>();
    const work = async (run: RunTrial) => {
      for (;;) {
        const waiting = nextRound(search).filter((mutant) => !busy.has(lineOf(mutant)));
        const [mutant] = waiting.toSorted((a, b) => a.rank - b.rank);
        if (!mutant) return;
        busy.add(lineOf(mutant));
        search.verdicts.set(mutant, await tryFor(search, probed, run, [mutant]));
        busy.delete(lineOf(mutant));
      }
    };
    // Tests that share a service would fail each other, which would count as noticing.
    const most = context.settings.get('services').length > 0 ? 1 : Math.min(MOST_WORKERS, availableParallelism());
    const helpers = Math.min(most - 1, Math.floor(open(search).length / MUTANTS_PER_WORKER) - 1);
    const ends = await Promise.allSettled([
      work(runTrial),
      ...Array.from({ length: Math.max(0, helpers) }, () => withTrials(context, where, work)),
    ]);
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  });
}
