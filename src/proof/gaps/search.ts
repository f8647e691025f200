import { availableParallelism } from 'node:os';
import { plural } from '../../lib/format.ts';
import { groupBy } from '../../lib/group-by.ts';
import { type CheckRun, passed } from '../checks/run.ts';
import { foundNoTests } from '../runners/no-tests.ts';
import { languageOf } from '../syntax/languages.ts';
import { ownTests, switchesFor, verdictsFrom, withCopies } from './copies.ts';
import { mutatedFiles, probedFiles } from './probes.ts';
import { anyPassed, findReach, newFailures, type Probed, untriedMutants } from './reach.ts';
import { type RunTrial, withTrials } from './trials.ts';
import type { Mutant, Search, Verdict } from './types.ts';

const MOST_WORKERS = 4;
/** Another checkout pays only for this many mutants. */
const MUTANTS_PER_WORKER = 4;
const MOST_COPIES = 60;
const RUNS_FOR_ORDER = 4;

/** Settles the mutants for which the probes are enough. */
function settleByProbes(search: Search): void {
  const { hits, verdicts } = search;
  for (const mutant of untriedMutants(search)) {
    if (![...mutant.needs, ...(mutant.onlyIf ? [mutant.onlyIf] : [])].every((id) => hits?.has(id)))
      verdicts.set(mutant, 'moot');
    else if (mutant.differs === undefined) continue;
    else if (!hits?.has(mutant.differs)) verdicts.set(mutant, 'survived');
    else if (mutant.mayBeEquivalent) verdicts.set(mutant, 'moot');
  }
}

/** Settles the mutants that copies of the tests noticed, and gives those that seem to survive. */
function settleByCopies(search: Search, marks: string[]): Mutant[] {
  const verdicts = verdictsFrom(marks);
  for (const mutant of untriedMutants(search))
    if (verdicts.killed.has(mutant.id)) search.verdicts.set(mutant, 'killed');
  return untriedMutants(search).filter(({ id }) => verdicts.passed.has(id));
}

/** Tries JavaScript's mutants in one run, with the tests that have had no copies yet. It gives the run's marks. */
async function tryCopies(search: Search, probed: Probed, runTrial: RunTrial): Promise<string[]> {
  const testsOf = ({ needs: [own = 0] }: Mutant) =>
    (search.hits?.get(own) ?? []).map(Number).filter((test) => test && !probed.copied.has(test));
  const mutants = untriedMutants(search).filter((mutant) => mutant.unit && testsOf(mutant).length > 0);
  if (mutants.length < 2) return [];
  const own = new Set(ownTests(search.change, probed.testFiles));
  const chosen = (mutant: Mutant) =>
    testsOf(mutant)
      .toSorted((a, b) => Number(own.has(b)) - Number(own.has(a)) || b - a)
      .slice(0, MOST_COPIES);
  const byTest = groupBy(
    mutants.flatMap((mutant) => chosen(mutant).map((test) => ({ test, mutant }))),
    ({ test }) => test,
  );
  const mutantsOf = (test: number) => byTest.get(test)?.map(({ mutant }) => mutant) ?? [];
  const { marks } = await runTrial({
    files: (folder) => [
      ...search.plans
        .filter(({ path }) => languageOf(path) === 'js')
        .flatMap((plan) => probedFiles({ ...plan, probes: [] }, folder, switchesFor(plan, mutants))),
      ...probed.testFiles.map((file) => withCopies(file, folder, mutantsOf)),
    ],
    without: await probed.unneededBy(mutants),
    timeoutMs: Math.min(probed.timeoutMs * 2, search.limitMs / 2),
    rebuilds: search.rebuilds,
  });
  return marks;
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
    const verdict = verdictOf(
      search,
      probed,
      await runTrial({ files, without, timeoutMs: probed.timeoutMs, rebuilds: search.rebuilds }),
    );
    if (verdict !== 'survived' || left === 1) return verdict;
  }
}

const lineOf = ({ file, line }: Mutant) => `${file}:${line}`;

/** The next mutants to try: one for each line, and none where a line already has its gap. */
function nextRound(search: Search): Mutant[] {
  const reported = new Set(
    [...search.verdicts].flatMap(([mutant, verdict]) => (verdict === 'survived' ? lineOf(mutant) : [])),
  );
  for (const mutant of untriedMutants(search)) if (reported.has(lineOf(mutant))) search.verdicts.set(mutant, 'moot');
  return [...groupBy(untriedMutants(search), lineOf).values()].flatMap((mutants) => mutants.slice(0, 1));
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
    const probed = await findReach(search, runTrial);
    if (!probed) return;
    settleByProbes(search);
    settleByCopies(search, probed.run.marks);
    if (nextRound(search).length > 0)
      context.onProgress?.(`Trying ${plural(untriedMutants(search).length, 'wrong version')} of those lines`);
    const marks = [...probed.run.marks, ...(await tryCopies(search, probed, runTrial))];
    await confirmTogether(search, probed, runTrial, settleByCopies(search, marks));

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
    const helpers = Math.min(most - 1, Math.floor(untriedMutants(search).length / MUTANTS_PER_WORKER) - 1);
    const ends = await Promise.allSettled([
      work(runTrial),
      ...Array.from({ length: Math.max(0, helpers) }, () => withTrials(context, where, work)),
    ]);
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  });
}
