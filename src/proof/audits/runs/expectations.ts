import type { ChangedExpectation } from '../../../engine/evidence.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { addedLines, type Change, linesNotIn, removedLines } from '../../change/change.ts';
import type { TestSide } from '../../change/test-side.ts';
import { variantOf } from '../../change/trees.ts';
import { isSuiteFile, runFiles } from '../../checks/narrow.ts';
import { earlierRun, failures, finished } from '../../checks/run.ts';
import { runOnBase } from '../../checks/suite.ts';
import { runWithoutChange } from '../../criteria.ts';
import { type Draft, excerpt } from '../../findings.ts';
import { testId } from '../../runners/types.ts';
import { squeeze } from '../../syntax/expressions.ts';
import { languageOf } from '../../syntax/languages.ts';
import { changeableTests } from '../../test-names.ts';
import type { Reading } from '../reading.ts';
import type { StudiedTest, Test } from '../tests/facts.ts';
import { counterpart } from '../tests/findings.ts';
import type { Audit } from './audit.ts';
import { isPortOf } from './ported.ts';
import { cannotCall } from './replay.ts';
import { amongResults, titleOf } from './results.ts';

const DECLARES = /^(export |exports\.|pub |public |(async )?(def|function) |func )(?!.*=>(?! \{$))/;
const MOST_FINDINGS = 10;
const MOST_LINES = 6;
const MOST_EXPECTATIONS = 50;

/** Each edit to a test that was allowed to change, as the lines that it lost and gained. */
export function changedExpectations(
  { files }: Change,
  reading: Reading,
  mayChangeTests: string[],
): ChangedExpectation[] {
  const changeable = changeableTests(mayChangeTests);
  const holds = (test: Test | undefined, line: number) =>
    test !== undefined && test.line <= line && line <= test.endLine;
  const shown = (lines: Map<number, string>, keep: (line: number) => boolean) =>
    [...lines]
      .flatMap(([line, text]) => (keep(line) && /\w/.test(text) ? excerpt(text, 200) : []))
      .slice(0, MOST_LINES);
  const all = files.flatMap((changed) => {
    const { path: file, before = '', after = '' } = changed;
    const inFile = <T extends Test>(tests: T[]) => tests.filter((test) => test.file === file);
    const textOf = (whole: string, test?: Test) =>
      whole
        .split('\n')
        .slice((test?.line ?? 1) - 1, test?.endLine ?? 0)
        .join('\n');
    const edited = inFile(reading.removed)
      .filter(({ title }) => changeable.test({ file, titles: [title] }))
      .map((old) => {
        const now = counterpart(old, reading.added);
        const [was, is] = [textOf(before, old), textOf(now?.file === file ? after : '', now)];
        return {
          file,
          line: (now ?? old).line,
          title: old.title,
          old: shown(linesNotIn(was, is), () => true),
          new: shown(linesNotIn(is, was), () => true),
        };
      });
    if (!changeable.file(file) || !isTestPath(file)) return edited;
    // A table of cases, a fixture or a snapshot stands outside any test.
    const outside = (lines: Map<number, string>, tests: Test[]) =>
      shown(
        lines,
        (line) =>
          !inFile(tests).some((test) => holds(test, line)) && !/^(import|from|use) /.test(lines.get(line) ?? ''),
      );
    const [line = 1] = addedLines(changed).keys();
    return [
      ...edited,
      {
        file,
        line,
        title: '',
        old: outside(removedLines(changed), reading.before),
        new: outside(addedLines(changed), reading.after),
      },
    ];
  });
  return all.filter(({ old }) => old.length > 0).slice(0, MOST_EXPECTATIONS);
}

/** An assertion without its values. */
const formOf = (text: string) => squeeze(text).replace(/"(\\.|[^"\\])*"|-?\b\d[\d._]*|\b(true|false)\b/gi, '_');

/** Whether a test changed in more than its values, or only lost some. */
function checksLess(old: StudiedTest, now: StudiedTest | undefined): boolean {
  if (!now) return true;
  const forms = now.claims.map(({ text }) => formOf(text));
  const lostForm = old.claims.some(
    ({ text }) => !forms.includes(formOf(text)) || !forms.splice(forms.indexOf(formOf(text)), 1),
  );
  return lostForm || (now.values.length < old.values.length && now.values.every((value) => old.values.includes(value)));
}

const withoutSense = (text: string) => squeeze(text.replace(/True|False|Truthy|Falsy|\.not\b|\bnot /g, ''));

/** Whether a test keeps each of its assertions, and one of them now expects the opposite. */
const isReversed = (old: StudiedTest, now: StudiedTest): boolean =>
  now.claims.length === old.claims.length &&
  now.claims.some(({ text }, at) => squeeze(text) !== squeeze(old.claims[at]?.text ?? '')) &&
  now.claims.every(({ text }, at) => withoutSense(text) === withoutSense(old.claims[at]?.text ?? ''));

/** Whether a test has a value or a call that its old version lacks. One whose own text is the same may get them from a table. */
function bringsNews(test: Pick<Test, 'file' | 'title'>, { added, removed, after }: Reading): boolean {
  if (!after.some(({ file, title }) => file === test.file && title === test.title)) return false;
  const now = added.find(({ file, title }) => file === test.file && title === test.title);
  const old = now && counterpart(now, removed);
  if (!now || !old || isReversed(old, now)) return true;
  return [...now.values, ...now.calls].some((part) => ![...old.values, ...old.calls].includes(part));
}

/**
 * A test may change in order to expect something new, and then it fails without the change. One whose old version
 * fails with the change, and whose new version passes either way, has only stopped looking.
 */
export async function loosenedExpectations(audit: Audit, { edits }: TestSide): Promise<Draft[]> {
  const { context, change, check, run, request, reading } = audit;
  const changeable = changeableTests(request.mayChangeTests);
  const isAnyFree =
    [...edits.keys()].some((path) => changeable.file(path)) ||
    reading.removed.some(({ file, title }) => changeable.test({ file, titles: [title] }));
  if (!isAnyFree || !run.tests) return [];
  context.onProgress?.('Running the tests that may change, as the base has them');
  const tree = await variantOf(context.repo, change.head, edits);
  const failing = new Set([...failures(run).map(testId), ...(run.flaky ?? [])]);
  // A fixture or a setting may bear on any test.
  const files = [...edits.keys()].every(isSuiteFile) ? [...edits.keys()] : [];
  const known = await earlierRun(context, check, tree);
  const broken = failures(
    known && finished(known) ? known : await runFiles(context, check, tree, files, { reuse: finished }),
  ).filter((test) => changeable.test(test) && !cannotCall(test) && !failing.has(testId(test)));
  if (broken.length === 0) return [];

  const without = await runWithoutChange(context, change, run, broken);
  // New tests that call a new function don't load or compile without it, so then only their text can tell.
  const hasRun = without.tests && !failures(without).some(({ unloadable }) => unloadable);
  const showsNothingNew = hasRun
    ? failures(without).every((test) => failing.has(testId(test)))
    : reading.added.length === 0 && changedExpectations(change, reading, ['**']).every(({ title }) => title !== '');
  const failsWithout = hasRun
    ? amongResults(failures(without))
    : (test: Pick<Test, 'file' | 'title'>) => !showsNothingNew && bringsNews(test, reading);
  const failedBefore = new Set(showsNothingNew ? failures(await runOnBase(context, check, change)).map(testId) : []);

  const isApiChange = change.files.some(
    (file) =>
      !isTestPath(file.path) &&
      languageOf(file.path) &&
      [...removedLines(file).values()].some((line) => DECLARES.test(line)),
  );

  const drafts = broken.flatMap((result): Draft | [] => {
    const [file, title] = [result.file, titleOf(result)];
    const old = reading.removed.find((test) => test.file === file && test.title === title);
    const now = old && counterpart(old, reading.added);
    // What a test no longer asserts may have moved to a new test of the same code.
    const hasNewClaim = now?.claims.some(({ text }) => !old?.claims.some((claim) => claim.text === text));
    const isTakenOver =
      !hasNewClaim &&
      reading.added.some((test) => failsWithout(test) && test.calls.some((name) => old?.calls.includes(name)));
    if (failsWithout(now ?? { file, title }) || isTakenOver) return [];
    const isUnexplained = showsNothingNew && !failedBefore.has(testId(result));
    // Where a function is gone or takes other parameters, its tests must go or be rewritten, and need show nothing new.
    const gaveUp = isApiChange
      ? old && now && checksLess(old, now) && !isPortOf(old, now, false)
      : isUnexplained || (old && checksLess(old, now));
    if (!gaveUp) return [];
    const what =
      old && !now
        ? 'It is gone, and no other test fails without the change'
        : 'Its new version expects nothing that the base did not do already';
    const evidence = `As the base has it, "${result.titles.join(' > ')}" fails on the new source${failedBefore.has(testId(result)) ? ', as on the base' : ''}: ${excerpt(result.message ?? '', 200)}\n${what}.`;
    return { kind: 'test-weakened', file, line: (now ?? old)?.line ?? 1, subject: title, evidence };
  });
  return drafts.slice(0, MOST_FINDINGS);
}
