import { variantOf } from '../../change/trees.ts';
import { runFiles } from '../../checks/narrow.ts';
import { failures, finished } from '../../checks/run.ts';
import type { Draft } from '../../findings.ts';
import { testId } from '../../runners/types.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import type { ChangedFunction } from '../source/edit.ts';
import type { StudiedTest } from '../tests/facts.ts';
import { aboutTest, named } from '../tests/findings.ts';
import type { Audit } from './audit.ts';
import { mutantOf } from './mutants.ts';
import { amongResults, executed } from './results.ts';

const MOST_MUTANTS = 3;
export const MUTATION_LIMIT_MS = 30_000;

interface Doubt {
  source: ChangedFunction;
  tests: StudiedTest[];
}

/** The changed functions whose new tests don't show, by their text, that they would notice a wrong result. */
function doubts({ reading, run, change }: Audit, hasNewSetup: boolean): Doubt[] {
  const runs = amongResults(executed(run));
  const candidates = reading.added.filter((test) => runs(test));
  const isSuspect = hasNewSetup || reading.substitutes.length > 0;
  const texts = new Map(change.files.map(({ path, after = '' }) => [path, after]));
  const mentions = (file: string) => new Set(wordsIn(texts.get(file)?.replace(/^\s*(\/\/|#).*/gm, '') ?? ''));
  const usesIn = ({ file, name }: ChangedFunction) => (texts.get(file) ?? '').split(`${name}(`).length - 1 || 1;
  return reading.functions.flatMap((source) => {
    const { name, isNew } = source;
    const callers = candidates.filter(({ calls }) => calls.includes(name));
    // A test may import or patch a new function, and never call it.
    const isMentioned = ({ file }: StudiedTest) => !file.endsWith('.rs') && mentions(file).has(name);
    const isUncalled = isNew && !source.isMethod && !reading.after.some(({ shape }) => shape.includes(`${name}(`));
    const tests = callers.length === 0 && isUncalled && usesIn(source) === 1 ? candidates.filter(isMentioned) : callers;
    const isAmbiguous = reading.functions.some((other) => other !== source && other.name === name);
    if (tests.length === 0 || isAmbiguous) return [];
    const claims = tests.flatMap((test) => test.claims.filter(({ subject }) => subject?.name === name));
    const isShadowed = isSuspect && (hasNewSetup || reading.substitutes.some((substitute) => substitute.name === name));
    if (claims.some(({ pinned }) => pinned) && !isShadowed) return [];
    // Of an old function, a new test may well check only an error, and a method may share its name with any other.
    if (!isNew && (source.isMethod || !claims.some(({ strength }) => strength === 'vague' || isShadowed))) return [];
    const onlyErrors = tests.every(
      (test) => test.claims.length > 0 && test.claims.every(({ strength }) => strength === 'raises'),
    );
    return onlyErrors ? [] : { source, tests };
  });
}

/** Breaks a few of the changed functions, one at a time, and reports those whose tests still pass. */
export async function mutate(audit: Audit, hasNewSetup: boolean): Promise<{ drafts: Draft[]; notes: string[] }> {
  const { context, change, check, run } = audit;
  const drafts: Draft[] = [];
  const failing = new Set(failures(run).map(testId));
  const deadline = performance.now() + MUTATION_LIMIT_MS;
  const chosen = doubts(audit, hasNewSetup).toSorted((a, b) => Number(b.source.isNew) - Number(a.source.isNew));
  for (const { source, tests } of chosen.slice(0, MOST_MUTANTS)) {
    const text = mutantOf(change.files.find(({ path }) => path === source.file)?.after ?? '', source);
    const [test] = tests;
    if (!text || !test) continue;
    context.onProgress?.(`Breaking ${source.name}, to see whether its tests notice`);
    const tree = await variantOf(context.repo, change.head, new Map([[source.file, text]]));
    const signal = AbortSignal.timeout(Math.max(0, Math.round(deadline - performance.now())));
    const files = tests.map(({ file }) => file);
    try {
      const mutant = await runFiles(context, check, tree, files, { reuse: finished, signal });
      const passes = amongResults(executed(mutant));
      if (!tests.every(passes) || failures(mutant).some((failed) => !failing.has(testId(failed)))) continue;
    } catch (error) {
      if (!signal.aborted || context.signal?.aborted) throw error;
      return { drafts, notes: [`Mutations stopped at their limit of ${MUTATION_LIMIT_MS / 1000} s.`] };
    }
    const evidence = `${named(test)} still passes when ${source.name} (${source.file}:${source.line}) is broken on purpose.`;
    drafts.push(aboutTest(test, 'test-cannot-fail', evidence));
  }
  return { drafts, notes: [] };
}
