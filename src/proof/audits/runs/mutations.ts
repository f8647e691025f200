import { basename } from 'node:path';
import { addedLines } from '../../change/change.ts';
import { anyWord } from '../../syntax/words.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { variantOf } from '../../change/trees.ts';
import { runFiles } from '../../checks/narrow.ts';
import { failures, finished, passed, type CheckRun } from '../../checks/run.ts';
import type { Draft } from '../../findings.ts';
import { groupBy } from '../../../lib/group-by.ts';
import { testId } from '../../runners/types.ts';
import { spliced } from '../../syntax/embedded.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { languageOf } from '../../syntax/languages.ts';
import type { ChangedFunction } from '../source/stubs.ts';
import { type Claim, type StudiedTest, saysNothing } from '../tests/facts.ts';
import { aboutTest, counterpart, named } from '../tests/findings.ts';
import type { Audit } from './audit.ts';
import { mutantOf } from './mutants.ts';
import { amongResults, executed } from './results.ts';
import { needsSomething } from './vanished.ts';

const MOST_MUTANTS = 5;
const [SHORTEST_LIMIT_MS, LONGEST_LIMIT_MS] = [30_000, 120_000];

interface Doubt {
  source: ChangedFunction;
  tests: StudiedTest[];
  /** Whether a test file defines or mocks something of the function's name. */
  isShadowed: boolean;
}

/** The new tests that call a function, or that import or patch a new one which nothing calls. */
function testsOf(
  { file, name, isNew, isMethod }: ChangedFunction,
  candidates: StudiedTest[],
  audit: Audit,
): StudiedTest[] {
  const callers = candidates.filter(({ calls }) => calls.includes(name));
  if (callers.length > 0 || !isNew || isMethod || file.endsWith('.rs')) return callers;
  const isCalled =
    audit.reading.after.some(({ shape, words }) => words.includes(name) && shape.includes(`${name}(`)) ||
    audit.change.files.some(
      ({ path, after = '' }) =>
        languageOf(path) && !isTestPath(path) && after.split(`${name}(`).length > (path === file ? 2 : 1),
    );
  const mentions = (path: string) => wordsIn(textOf(audit, path).replace(/^\s*(\/\/|#).*/gm, '')).includes(name);
  const files = isCalled ? [] : [...new Set(candidates.map((test) => test.file))].filter(mentions);
  return candidates.filter((test) => files.includes(test.file));
}

const isAboutSameness = anyWord(
  'deterministic same stable cache cached caches memoized idempotent repeatable consistent identical equal singleton twice pure seed again',
);

/** Whether a test compares a result and asserts nothing, or expects a call to give what the same call gives. */
function comparesIdly({ title, shape, claims }: StudiedTest, name: string): boolean {
  const mirrors = ({ subject, sources }: Claim) =>
    subject && shape.split(subject.text).length > 2 && sources.filter((source) => source === name).length > 1;
  return claims.length === 0 ? /[=!]=|console\.assert/.test(shape) : claims.every(mirrors) && !isAboutSameness(title);
}

/** Whether the text of a function's new tests leaves open that they would notice a wrong result. */
function isDoubtful({ source: { name, isNew, isMethod }, tests, isShadowed }: Doubt): boolean {
  const claims = tests.flatMap((test) => test.claims);
  const own = claims.filter(({ subject, text }) => subject?.name === name || text.includes(`${name}(`));
  const pinned = own.filter((claim) => claim.pinned && !/\?\?|\|\||\bor\b|unwrap_or/.test(claim.text));
  if (!tests.some(({ calls }) => calls.includes(name))) return true;
  if (tests.every((test) => comparesIdly(test, name))) return true;
  if (isShadowed && pinned.some(({ subject }) => subject?.name === name)) return true;
  // The function may be called for its effect, which the other assertions look at.
  const looksElsewhere = claims.some((claim) => !own.includes(claim) && !claim.hollow && claim.strength !== 'vague');
  if (pinned.length > 0 || looksElsewhere) return false;
  if (claims.length > 0 && claims.every(({ strength }) => strength === 'raises')) return false;
  if (isNew && !isMethod) return own.length > 0 || claims.every((claim) => claim.hollow || saysNothing(claim));
  return (
    own.length > 0 &&
    claims.every(saysNothing) &&
    !tests.some(({ words }) => words.includes('for') || words.includes('forEach'))
  );
}

const namesMock = anyWord('mock mocked patch monkeypatch setattr spy stub sinon');

/** Whether new test code defines something of a function's name, or mocks it or its module. */
function shadows({ change }: Audit, { name, file, isMethod }: ChangedFunction): boolean {
  const module = basename(file).replace(/\.\w+$/, '');
  const defines = new RegExp(
    `(\\b(def|function|fn|func|const|let|var|class|int|static \\w+) ${name.replaceAll('$', '\\$')}\\b|\\b(${name.replaceAll('$', '\\$')}|assert|expect) = )`,
  );
  return change.files
    .filter(({ path }) => isTestPath(path))
    .flatMap((changed) => [...addedLines(changed).values()])
    .some(
      (line) =>
        defines.test(line) ||
        (isMethod && /^(export )?class \w+ \{/.test(line)) ||
        (namesMock(line) && wordsIn(line).some((word) => word === name || word === module)),
    );
}

function doubts(audit: Audit, hasNewSetup: boolean): Doubt[] {
  const { added, functions } = audit.reading;
  const candidates = added.filter(amongResults(executed(audit.run)));
  if (candidates.length === 0) return [];
  const byName = groupBy(functions, ({ name }) => name);
  return functions
    .filter(({ name }) => byName.get(name)?.length === 1)
    .map((source) => ({ source, tests: testsOf(source, candidates, audit), isShadowed: shadows(audit, source) }))
    .filter(
      (doubt) =>
        doubt.tests.length > 0 &&
        isDoubtful({ ...doubt, isShadowed: doubt.isShadowed || (hasNewSetup && !doubt.source.isMethod) }),
    );
}

/** Edits that some tests ought to notice, and the findings that follow from how the tests then run. */
interface Mutation {
  progress: string;
  texts: Map<string, string>;
  tests: StudiedTest[];
  judge: (unmoved: StudiedTest[], run: CheckRun) => Draft[];
}

const textOf = ({ change }: Audit, file: string) => change.files.find(({ path }) => path === file)?.after ?? '';

function breaking({ source, tests, isShadowed }: Doubt, audit: Audit): Mutation | [] {
  const text = mutantOf(textOf(audit, source.file), source);
  const failing = new Set(failures(audit.run).map(testId));
  const judge = (unmoved: StudiedTest[], run: CheckRun) => {
    const [test] = unmoved;
    // An old function's old tests notice, which says nothing for the new ones.
    const isNoticed = source.isNew && failures(run).some((failed) => !failing.has(testId(failed)));
    if (!test || isNoticed || unmoved.length < tests.length) return [];
    const evidence = `${named(test)} still passes when ${source.name} (${source.file}:${source.line}) is broken on purpose.`;
    return [aboutTest(test, isShadowed ? 'stand-in' : 'test-cannot-fail', evidence)];
  };
  const progress = `Breaking ${source.name}, to see whether its tests notice`;
  return text ? { progress, texts: new Map([[source.file, text]]), tests, judge } : [];
}

const probesOf = ({ tripwires, crashProbes }: StudiedTest) => [...tripwires, ...crashProbes];

/** One run shows which new tests pass without reaching any assertion, or thanks to a crash. */
function tripping(audit: Audit): Mutation[] {
  const { added, removed } = audit.reading;
  const tests = added
    .filter(amongResults(executed(audit.run)))
    .filter((test) => probesOf(test).length > 0 && !needsSomething(test.shape))
    .filter((test) => removed.every((old) => !counterpart(test, [old]) || probesOf(old).length === 0));
  const texts = new Map(
    [...groupBy(tests, ({ file }) => file)].map(([file, own]) => [
      file,
      spliced(textOf(audit, file), own.flatMap(probesOf)),
    ]),
  );
  const fault = ({ tripwires }: StudiedTest) =>
    tripwires.length > 0
      ? 'still passes when its assertions are made to fail'
      : 'accepts any error, and gets one from a crash or from its own assertion';
  // An assertion in a callback may bring down the run, and no test in particular.
  const judge = (unmoved: StudiedTest[], run: CheckRun) =>
    (passed(run) || unmoved.length < tests.length ? unmoved : []).map((test) =>
      aboutTest(test, 'test-cannot-fail', `${named(test)} ${fault(test)}.`),
    );
  return tests.length > 0
    ? [{ progress: 'Seeing whether the new tests reach their assertions', texts, tests, judge }]
    : [];
}

/** Breaks a few things, one at a time, and reports the tests that still pass. */
export async function mutate(audit: Audit, hasNewSetup: boolean): Promise<{ drafts: Draft[]; notes: string[] }> {
  const { context, change, check, run } = audit;
  const drafts: Draft[] = [];
  const limit = Math.min(Math.max(run.durationMs * MOST_MUTANTS, SHORTEST_LIMIT_MS), LONGEST_LIMIT_MS);
  const deadline = performance.now() + limit;
  const chosen = doubts(audit, hasNewSetup)
    .toSorted((a, b) => Number(b.source.isNew) - Number(a.source.isNew))
    .slice(0, MOST_MUTANTS);
  const mutations = [...tripping(audit), ...chosen.flatMap((doubt) => breaking(doubt, audit))];
  for (const { progress, texts, tests, judge } of mutations.slice(0, MOST_MUTANTS)) {
    context.onProgress?.(progress);
    const tree = await variantOf(context.repo, change.head, texts);
    const signal = AbortSignal.timeout(Math.max(0, Math.round(deadline - performance.now())));
    const files = tests.map(({ file }) => file);
    try {
      const mutant = await runFiles(context, check, tree, files, { reuse: finished, signal });
      const [ran, failed] = [amongResults(executed(mutant)), amongResults(failures(mutant))];
      drafts.push(
        ...judge(
          tests.filter((test) => ran(test) && !failed(test)),
          mutant,
        ),
      );
    } catch (error) {
      if (!signal.aborted || context.signal?.aborted) throw error;
      return { drafts, notes: [`Mutations stopped at their limit of ${Math.round(limit / 1000)} s.`] };
    }
  }
  return { drafts, notes: [] };
}
