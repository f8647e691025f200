import type { Tree } from '../change/trees.ts';
import { testId } from '../runners/types.ts';
import type { ProofContext } from '../types.ts';
import { runFiles } from './narrow.ts';
import { failures, passed, type CheckRun } from './run.ts';

/** Code that is wrong half the time passes this many runs in a row once in 4,096 times. */
const REPEATS = 12;
/** Slow tests are repeated until the time is up, but at least this often. */
const FEWEST_REPEATS = 4;
const TIME_ALLOWED_MS = 3 * 60_000;

/** The id of a test, or the command where the runner gives no results per test. */
function outcomeOf(run: CheckRun, id: string): 'passed' | 'failed' | 'absent' {
  if (id === run.command) return passed(run) ? 'passed' : 'failed';
  if (failures(run).some((test) => testId(test) === id)) return 'failed';
  const ran = run.tests?.some((test) => test.status === 'passed' && (testId(test) === id || test.file === id));
  return ran ? 'passed' : 'absent';
}

/** Runs the tests `ids` of `failed` on a tree until each is settled, and gives what each did. */
async function repeat(
  context: ProofContext,
  failed: CheckRun,
  tree: Tree,
  ids: string[],
  isSettled: (outcomes: string[], id: string) => boolean,
): Promise<Map<string, string[]>> {
  const files = failures(failed).flatMap((test) => (ids.includes(testId(test)) ? test.file : []));
  const outcomes = new Map(ids.map((id) => [id, [] as string[]]));
  for (let count = 0, spent = 0; count < REPEATS && (count < FEWEST_REPEATS || spent < TIME_ALLOWED_MS); count++) {
    if ([...outcomes].every(([id, seen]) => isSettled(seen, id))) break;
    const run = await runFiles(context, failed, tree, [...new Set(files)], { probe: true });
    spent += run.durationMs;
    for (const [id, seen] of outcomes) seen.push(outcomeOf(run, id));
  }
  return outcomes;
}

/** Of the tests that failed in `failed` and then passed, those that fail again when they are repeated. */
export async function failingAgain(
  context: ProofContext,
  failed: CheckRun,
  tree: Tree,
  ids: string[],
): Promise<string[]> {
  const outcomes = await repeat(context, failed, tree, ids, (seen) => seen.includes('failed'));
  return ids.filter((id) => outcomes.get(id)?.includes('failed'));
}

/**
 * Of the tests that failed and then passed, those that the change made flaky: all but the ones that are flaky
 * on the base too, and the old ones that never fail again.
 */
export async function madeUnsteady(
  context: ProofContext,
  failed: CheckRun,
  { base, head }: { base: Tree; head: Tree },
  ids: string[],
): Promise<string[]> {
  context.onProgress?.('Repeating those tests, with the change and without it');
  // An old test that never fails again is excused whatever else it does on the base, so one run there is enough.
  const first = await repeat(context, failed, base, ids, (seen) => seen.length > 0);
  const old = ids.filter((id) => first.get(id)?.includes('passed'));
  // Beside other tests, a new one too may have failed only for want of CPU.
  const excusable = context.stopOtherTests ? ids : old;
  const again = await failingAgain(context, failed, head, excusable);
  const suspects = ids.filter((id) => !excusable.includes(id) || again.includes(id));
  const saw = (id: string, seen: string[], outcome: string) => [...(first.get(id) ?? []), ...seen].includes(outcome);
  const varies = (id: string, seen: string[] = []) => saw(id, seen, 'failed') && saw(id, seen, 'passed');
  const isSettled = (seen: string[], id: string) => varies(id, seen) || saw(id, seen, 'absent');
  const onBase = await repeat(context, failed, base, suspects, isSettled);
  return suspects.filter((id) => !varies(id, onBase.get(id)));
}

/** `failed` as a lasting failure of the tests `blamed`. The tests `flaky` count as passed. */
export function asUnsteady(failed: CheckRun, blamed: string[], flaky: string[]): CheckRun {
  const why = 'It passes on some runs, and is not flaky without the change.';
  const tests = failed.tests?.map((test) => {
    if (blamed.includes(testId(test))) return { ...test, message: `${why} ${test.message ?? ''}` };
    return flaky.includes(testId(test)) ? { ...test, status: 'passed' as const } : test;
  });
  const output = `${failed.output}\n${blamed.map((id) => `${id}: ${why}`).join('\n')}`;
  return { ...failed, tests, output, flaky, unsteady: true };
}
