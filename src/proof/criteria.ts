import { availableParallelism } from 'node:os';
import { distance } from 'fastest-levenshtein';
import { isTestPath } from '../lib/test-paths.ts';
import type { Change } from './change/change.ts';
import { testSide } from './change/test-side.ts';
import { runFiles } from './checks/narrow.ts';
import { type Check, failures, finished, passed, type CheckRun, runCheck } from './checks/run.ts';
import type { Draft } from './findings.ts';
import type { TestResult } from './runners/types.ts';
import { testMatcher } from './test-names.ts';
import type { Criterion, CriterionEvidence } from '../engine/evidence.ts';
import type { ProofContext } from './types.ts';

type Result = CriterionEvidence['results'][number];

export const testsNamed = (run: CheckRun, name: string): TestResult[] =>
  run.tests?.filter(testMatcher(name)).filter(({ status }) => status !== 'skipped') ?? [];

/** The change's tests on the base's source. */
export async function runWithoutChange(
  context: ProofContext,
  change: Change,
  check: Check,
  bound: TestResult[],
): Promise<CheckRun> {
  context.onProgress?.('Running the new tests without the change');
  const { edits } = await testSide(context.repo, change, 'after');
  if (edits.size === 0) return runCheck(context, check, change.base, { reuse: finished });
  const files = [...new Set([...edits.keys(), ...bound.map(({ file }) => file)])];
  return runFiles(context, check, change.base, files, { reuse: finished, edits });
}

/** A run of the changed tests without the change, begun before the suite has shown which tests are bound. */
export interface EarlyRun {
  /** Undefined where it is not the run that these tests need. */
  resultFor(check: Check, bound: TestResult[]): Promise<CheckRun | undefined>;
  stop: () => Promise<unknown>;
}

/** Starts that run beside the suite, where the two share nothing but the CPU. */
export function startEarlyRun(
  context: ProofContext,
  change: Change,
  command: string | undefined,
  criteria: Criterion[],
): EarlyRun | undefined {
  const isNeeded = criteria.some(({ kind, tests }) => kind === 'new' && tests.length > 0);
  const changed = change.files.map(({ path }) => path).filter(isTestPath);
  const isPossible = context.workspace.keepsCommandsApart && availableParallelism() > 1;
  if (!command || !isNeeded || !isPossible || changed.length === 0) return undefined;
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, ...(context.signal ? [context.signal] : [])]);
  // A fault comes up again in the run that then takes its place. A timeout may only be due to sharing the machine.
  const running = runWithoutChange(
    { ...context, signal, onProgress: undefined },
    change,
    { name: 'test', command },
    [],
  ).then(
    (run) => (finished(run) ? run : undefined),
    () => undefined,
  );
  return {
    resultFor: async (check, bound) =>
      check.command === command && bound.every(({ file }) => changed.includes(file)) ? running : undefined,
    stop() {
      stopping.abort();
      return running;
    },
  };
}

function resultOf(name: string, run: CheckRun, without: CheckRun | undefined): Result {
  const now = testsNamed(run, name);
  const outcome = now.length === 0 ? 'missing' : now.every(({ status }) => status === 'passed') ? 'passed' : 'failed';
  if (!without || outcome === 'missing') return { test: name, without: 'not-run', with: outcome };
  const before = testsNamed(without, name);
  // A test that is absent from a failed run did not load or compile. One inside a new source file did not exist.
  const absent = !passed(without) || !without.tests?.some(({ file }) => file === now[0]?.file);
  const failed = before.length === 0 ? absent : before.some(({ status }) => status === 'failed');
  return { test: name, without: failed ? 'failed' : before.length > 0 ? 'passed' : 'not-run', with: outcome };
}

/** Suggests real titles, since one that is built in a loop is easy to get wrong. */
function nearestTitles(name: string, run: CheckRun): string {
  const wanted = name.replace(/^\S*[./]\S*?\s*::\s*/, '');
  const nearest = (run.tests ?? [])
    .filter(({ status, titles }) => status !== 'skipped' && titles.length > 0)
    .map(({ titles }) => {
      const whole = titles.join(' > ');
      return { whole, off: Math.min(distance(wanted, whole), distance(wanted, titles.at(-1) ?? '')) };
    })
    .toSorted((a, b) => a.off - b.off)
    .slice(0, 3)
    .map(({ whole }) => `"${whole}"`);
  return nearest.length > 0 ? ` (the nearest that did: ${nearest.join(', ')})` : '';
}

function shortfall(
  { kind }: Criterion,
  { test, ...result }: Result,
  run: CheckRun,
  compared: boolean,
): string | undefined {
  if (result.with === 'missing')
    return run.tests?.some(testMatcher(test))
      ? `"${test}" is skipped`
      : `no test named "${test}" ran${nearestTitles(test, run)}`;
  if (result.with === 'failed') return `"${test}" fails`;
  if (kind !== 'new' || !compared || result.without === 'failed') return undefined;
  return result.without === 'passed'
    ? `"${test}" passes without the change too, so it does not show the new behaviour`
    : `"${test}" was not seen to fail without the change`;
}

/** Shows that each bound test exists, failed without the change, and passes with it. */
export async function proveCriteria(
  context: ProofContext,
  change: Change,
  criteria: Criterion[],
  run: CheckRun | undefined,
  green: boolean,
  early?: EarlyRun,
): Promise<{ criteria: CriterionEvidence[]; drafts: Draft[] }> {
  const bound = run
    ? criteria
        .filter(({ kind }) => kind === 'new')
        .flatMap(({ tests }) => tests.flatMap((name) => testsNamed(run, name)))
    : [];
  const without =
    run && green && bound.length > 0
      ? ((await early?.resultFor(run, bound)) ?? (await runWithoutChange(context, change, run, bound)))
      : undefined;
  const drafts: Draft[] = [];

  function evidenceFor(criterion: Criterion): CriterionEvidence {
    const { id, kind, tests } = criterion;
    if (kind === 'manual') return { ...criterion, state: 'manual', results: [] };
    if (kind === 'kept' && tests.length === 0) return { ...criterion, state: 'unproven', results: [] };
    const unloaded = run && failures(run).some(({ unloadable }) => unloadable) && !green;
    if (!run || (tests.length > 0 && (!run.tests || unloaded))) return { ...criterion, state: 'unproven', results: [] };
    const results = tests.map((name) => resultOf(name, run, kind === 'new' ? without : undefined));
    const why =
      tests.length === 0
        ? ['no test is bound to it']
        : results.flatMap((result) => shortfall(criterion, result, run, Boolean(without)) ?? []);
    if (why.length === 0) return { ...criterion, state: kind === 'new' && !without ? 'unproven' : 'proven', results };
    drafts.push({
      kind: 'criterion-unmet',
      file: '',
      line: 0,
      subject: id,
      evidence: `${id} is not shown: ${why.join('; ')}.`,
    });
    return { ...criterion, state: 'unmet', results };
  }
  return { criteria: criteria.map(evidenceFor), drafts };
}
