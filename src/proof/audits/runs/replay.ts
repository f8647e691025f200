import { isTestPath } from '../../../lib/test-paths.ts';
import { lineOf } from '../../change/change.ts';
import type { TestSide } from '../../change/test-side.ts';
import { variantOf } from '../../change/trees.ts';
import { withoutFlakes } from '../../checks/flaky.ts';
import { runFiles } from '../../checks/narrow.ts';
import { earlierRun, failures, finished, passed, type CheckRun, type RunOptions, runCheck } from '../../checks/run.ts';
import { foundNoTests } from '../../checks/summary.ts';
import { type Draft, excerpt } from '../../findings.ts';
import { type TestResult, testId } from '../../runners/types.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { languageOf } from '../../syntax/languages.ts';
import { changeableTests } from '../../test-names.ts';
import { aboutTest, counterpart, named } from '../tests/findings.ts';
import type { Audit } from './audit.ts';
import { isPorted, valuesLost } from './ported.ts';
import { titleOf } from './results.ts';

export interface Replay {
  run: CheckRun;
  drafts: Draft[];
  /** The changed test files whose old version could not run on the new source. */
  unreplayed: string[];
}

const MOST_FAILURES = 20;
const CANNOT_CALL =
  /is not a (function|constructor)|(?<!NoneType' object )has no attribute|ImportError|ModuleNotFoundError|Cannot find (module|package)|does not provide an export|positional arguments?\b|unexpected keyword|required keyword|NoSuchMethod|error\[E\d+\]|could not compile|COMPILATION ERROR|build failed/;

export const cannotCall = ({ unloadable, message = '' }: TestResult) =>
  Boolean(unloadable) || CANNOT_CALL.test(message);

/** The failures that are not flaky, waived, allowed to change, or already reported for the change itself. */
function newlyFailing({ run, request }: Audit, replay: CheckRun): TestResult[] {
  const excused = new Set([...failures(run).map(testId), ...(run.flaky ?? []), ...request.waivedFailures]);
  const changeable = changeableTests(request.mayChangeTests);
  return failures(replay).filter((test) => !excused.has(testId(test)) && (test.unloadable || !changeable.test(test)));
}

/** A function that took other parameters, or became asynchronous, fails its old tests without any error that says so. */
function signatureChange({ change, reading }: Audit, calls: string[]): 'reordered' | 'other' | undefined {
  const head = (text: string) => text.replace(/\s|\{.*|=>.*/g, '');
  const words = (text: string) => wordsIn(head(text)).toSorted().join();
  for (const { file, line } of reading.functions.filter(({ name }) => calls.includes(name))) {
    const { before = '', after = '' } = change.files.find(({ path }) => path === file) ?? {};
    const [lines, now = ''] = [before.split('\n'), after.split('\n')[line - 1]];
    if (lines.some((text) => head(text) === head(now))) continue;
    return lines.some((text) => words(text) === words(now)) ? 'reordered' : 'other';
  }
  return undefined;
}

/** A test that expects an error takes the one for a missing function as the wrong error, and does not say so. */
function wasRemoved({ change }: Audit, name: string): boolean {
  const source = change.files.filter(({ path }) => languageOf(path) && !isTestPath(path));
  const holds = (text = '') => wordsIn(text).includes(name);
  const declares = new RegExp(`\\b(function|def|const) ${name.replaceAll('$', '\\$')}\\b`);
  return source.some(({ before = '' }) => declares.test(before)) && !source.some(({ after }) => holds(after));
}

function failureOf(audit: Audit, result: TestResult, failedBefore: string[]): Draft[] {
  const { reading, change } = audit;
  const title = titleOf(result);
  const old = reading.removed.find((test) => test.file === result.file && test.title === title);
  if (old?.calls.some((name) => wasRemoved(audit, name)) && isPorted(old, reading, true)) return [];
  const signature = old && signatureChange(audit, old.calls);
  if (signature && isPorted(old, reading, signature !== 'reordered')) return [];
  const now = reading.after.find((test) => test.file === result.file && test.title === title);
  const file = change.files.find(({ path }) => path === result.file);
  const line = now?.line ?? old?.line ?? lineOf(file?.after ?? file?.before, title);
  const evidence = `As the base has it, "${result.titles.join(' > ')}" fails on the new source${failedBefore.includes(testId(result)) ? ', as on the base' : ''}: ${excerpt(result.message ?? '', 240)}`;
  return [{ kind: 'base-test-fails', file: result.file, line, subject: title, evidence }];
}

/** Judges by their text the tests that could not be replayed. */
function notCarriedOver({ reading, change, request }: Audit, paths: string[], cause: string): Draft[] {
  const changeable = changeableTests(request.mayChangeTests);
  const testFiles = change.files.filter(({ path }) => languageOf(path) && (isTestPath(path) || path.endsWith('.rs')));
  const why = `The base's version no longer runs: ${excerpt(cause, 200)}`;
  return change.files
    .filter(({ path, before }) => paths.includes(path) && before !== undefined)
    .flatMap((file): Draft[] => {
      const removed = reading.removed.filter((test) => test.file === file.path);
      const free = removed.filter(({ title }) => changeable.test({ file: file.path, titles: [title] }));
      const altered = removed.filter((old) => !free.includes(old) && !isPorted(old, reading, false));
      if (altered.length > 0) {
        return altered.map((old) => {
          const now = counterpart(old, reading.added);
          const what = now ? 'no longer checks what it did' : 'is gone';
          return aboutTest(now ?? old, now ? 'base-test-fails' : 'test-deleted', `${named(old)} ${what}. ${why}`);
        });
      }
      const isMoved = change.files.some(({ after }) => after === file.before);
      const lost = languageOf(file.path)
        ? valuesLost(file, testFiles).filter((value) => !free.some(({ values }) => values.includes(value)))
        : [];
      if (isMoved || (languageOf(file.path) ? lost.length === 0 : !isTestPath(file.path))) return [];
      const what =
        lost.length > 0
          ? `The tests no longer hold the value "${excerpt(lost[0] ?? '', 60)}"`
          : 'This file of the tests changed';
      return [{ kind: 'base-test-fails', file: file.path, line: 1, subject: '(file)', evidence: `${what}. ${why}` }];
    });
}

function judge(audit: Audit, replay: CheckRun, { edits, config }: TestSide, base?: CheckRun): Omit<Replay, 'run'> {
  const failed = newlyFailing(audit, replay);
  const edited = [...edits.keys()];
  const blamed = config[0] ?? edited[0] ?? '';
  const whole = (evidence: string): Omit<Replay, 'run'> => ({
    drafts: [{ kind: 'base-test-fails', file: blamed, line: 1, subject: '(suite)', evidence }],
    unreplayed: [],
  });
  if (replay.timedOut) return whole("The base's tests do not end on the new source.");
  const brokeOff = failures(replay).length === 0 && !passed(replay) && passed(audit.run) && !foundNoTests(replay);
  const [uncallable] = failed.filter(cannotCall);
  const isBroken = brokeOff && (CANNOT_CALL.test(replay.output) || (!replay.tests && audit.run.tests !== undefined));
  if (brokeOff && !isBroken) {
    return whole(
      `With the base's tests and configuration, "${replay.command}" exits with ${replay.exitCode}:\n${replay.output.trim().slice(-400)}`,
    );
  }
  const unitOf = (path: string) => path.replace(/[^/]*\.go$/, '');
  const stuck = new Set(failed.filter(cannotCall).map(({ file }) => unitOf(file)));
  // An unchanged file that does not load was broken by a helper or a fixture, which may be any of the edits.
  const isEverything = isBroken || [...stuck].some((unit) => !edited.some((path) => unitOf(path) === unit));
  const unreplayed = edited.filter((path) => isEverything || stuck.has(unitOf(path)));
  const cause = uncallable?.message ?? /^.*(error|ERROR).*$/m.exec(replay.output)?.[0] ?? replay.output.slice(-200);
  const drafts = [
    ...failed
      .filter((test) => !cannotCall(test))
      .flatMap((test) => failureOf(audit, test, base ? failures(base).map(testId) : [])),
    ...notCarriedOver(audit, unreplayed, cause),
  ];
  return { drafts: drafts.slice(0, MOST_FAILURES), unreplayed };
}

/** Runs the base's tests, under the base's configuration, on the new source. */
export async function replay(audit: Audit, side: TestSide): Promise<Replay> {
  const { edits } = side;
  const { context, change, check } = audit;
  context.onProgress?.("Running the base's tests on the new source");
  const tree = await variantOf(context.repo, change.head, edits);
  const attempt = (options: RunOptions) =>
    audit.run.partial
      ? runFiles(context, check, tree, [...edits.keys()], options)
      : runCheck(context, check, tree, options);
  const first = await attempt({
    reuse: (run) => finished(run) && newlyFailing(audit, run).length === 0 && Boolean(run.tests ?? passed(run)),
  });
  const base = await earlierRun(context, check, change.base);
  const verdict = judge(audit, first, side, base);
  const mayBeFlaky =
    verdict.drafts.length > 0 &&
    (newlyFailing(audit, first).some((test) => !cannotCall(test)) || verdict.unreplayed.length === 0);
  if (!mayBeFlaky) return { run: first, ...verdict };
  const run = await withoutFlakes(context, first, { base: change.base, head: tree }, () => attempt({ probe: true }));
  return { run, ...judge(audit, run, side, base) };
}
