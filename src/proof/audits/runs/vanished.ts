import { anyWord } from '../../syntax/words.ts';
import { lineOf } from '../../change/change.ts';
import type { Draft } from '../../findings.ts';
import { groupBy } from '../../../lib/group-by.ts';
import { type TestResult, testId } from '../../runners/types.ts';
import { squeeze } from '../../syntax/expressions.ts';
import { changeableTests } from '../../test-names.ts';
import type { StudiedTest, Test } from '../tests/facts.ts';
import { aboutTest, counterpart, named } from '../tests/findings.ts';
import type { Audit } from './audit.ts';
import { isPortOf, partsOf } from './ported.ts';
import { amongResults, executed, titleOf } from './results.ts';

const MOST_PER_FILE = 3;
const SKIPS =
  /\.(skip|todo|fails|failing)\b|^x(it|test)|(skip|todo):|mark\.(skip|xfail)|unittest\.(skip|expected)|skipTest|\.Skip(f|Now)?\(|#\[ignore|@(Disabled|Ignore)|parametrize\("[^"]*",\[\]/;
export const needsSomething = anyWord('platform os goos windows win darwin version importorskip short getuid which');

const place = ({ file, title }: Pick<Test, 'file' | 'title'>) => `${file}\0${title}`;

/** Whether what a removed test checked is still checked: by a rewritten test, or by another with the same values. */
function hasReplacement(old: StudiedTest, { reading }: Audit, runs: (test: Test) => boolean): boolean {
  const subjects = old.claims.flatMap(({ subject }) => subject?.name ?? []);
  const tried = subjects.length > 0 ? subjects : old.calls;
  const isRewrite = (now: StudiedTest) =>
    isPortOf(old, now, true) ||
    now.calls.some((name) => tried.includes(name)) ||
    (old.values.length > 0 && old.values.every((value) => now.values.includes(value)));
  if (reading.added.some((now) => runs(now) && (now.title === old.title || isRewrite(now)))) return true;
  if (partsOf(old, reading).some(runs)) return true;
  const holdsAll = ({ shape, words }: Test) =>
    old.values.every((value) =>
      /^\d+$/.test(value)
        ? words.some((word) => Number(word) === Number(value))
        : shape.includes(value.replace(/\s/g, '')),
    );
  return reading.after.some((now) => runs(now) && tried.some((name) => now.words.includes(name)) && holdsAll(now));
}

/** Whether a removed test's values moved into a table of cases outside any test. */
function isTabulated(old: StudiedTest, { change }: Audit): boolean {
  const { before = '', after = '' } = change.files.find(({ path }) => path === old.file) ?? {};
  const isLeftInPlace = old.claims.some(({ subject }) => subject && squeeze(after).includes(subject.text));
  return (
    !isLeftInPlace &&
    old.values.length > 0 &&
    old.values.every((value) => after.split(value).length >= before.split(value).length)
  );
}

function deleted(audit: Audit, ranBefore: (test: Test) => boolean, runs: (test: Test) => boolean): Draft[] {
  const { reading, request } = audit;
  const changeable = changeableTests(request.mayChangeTests);
  const declared = new Set(reading.after.map(place));
  return reading.removed
    .filter(
      (old) =>
        ranBefore(old) &&
        !(old.title && declared.has(place(old))) &&
        !(old.claims.length > 0 && old.claims.every(({ hollow }) => hollow)),
    )
    .filter(
      (old) =>
        !changeable.test({ file: old.file, titles: [old.title] }) &&
        !hasReplacement(old, audit, runs) &&
        !isTabulated(old, audit),
    )
    .map((old) => aboutTest(old, 'test-deleted', `${named(old)} is gone, and no other test checks what it did.`));
}

function noLongerRun({ reading, run, change, request }: Audit, earlier: TestResult[]): Draft[] {
  const now = executed(run);
  const runs = amongResults(now);
  const [ids, earlierIds] = [new Set(now.map(testId)), new Set(earlier.map(testId))];
  const skipped = new Set(run.tests?.filter(({ status }) => status === 'skipped').map(testId));
  const fresh = now.filter((test) => !earlierIds.has(testId(test)));
  const freshTitles = new Set(fresh.map(({ titles }) => titles.at(-1)));
  const changed = new Map(change.files.map((file) => [file.path, file]));
  const changeable = changeableTests(request.mayChangeTests);
  const gone = earlier.filter((test) => !ids.has(testId(test)) && !freshTitles.has(test.titles.at(-1)));

  return gone.flatMap((result): Draft | [] => {
    const { file } = result;
    const title = titleOf(result);
    const old = reading.before.find((test) => test.file === file && test.title === title);
    const declared =
      reading.after.find((test) => place(test) === place({ file, title })) ??
      reading.after.find((test) => test.shape === old?.shape);
    const about = (kind: Draft['kind'], what: string): Draft => ({
      kind,
      file: declared?.file ?? file,
      line: declared?.line ?? lineOf(changed.get(file)?.after, title),
      subject: title,
      evidence: `"${result.titles.join(' > ')}" ran before, and ${what}.`,
    });
    if (skipped.has(testId(result))) return about('test-skipped', 'is now skipped');
    if (declared) return runs(declared) ? [] : about('test-not-run', 'is still there but no longer runs');
    // Computed titles may differ from run to run, so these tests are only counted.
    const isReplaced = fresh.length >= gone.length || fresh.some((test) => test.file === file);
    if (old || isReplaced || reading.before.some((test) => test.file === file && runs(test))) return [];
    if (!changed.has(file)) return about('test-not-run', 'no longer runs');
    const isExample = result.titles[0] === 'doc' || /^Example/.test(title);
    return changeable.test(result) || (isExample && result.status === 'passed') ? [] : about('test-deleted', 'is gone');
  });
}

/** Findings for new tests of the changed code that don't run. */
function neverRun({ reading, run }: Audit, runs: (test: Test) => boolean): Draft[] {
  const reported = amongResults(run.tests ?? []);
  return reading.added.flatMap((test) => {
    const old = counterpart(test, reading.removed);
    const isSkipped = SKIPS.test(test.shape) && (run.tests ? !runs(test) : !SKIPS.test(old?.shape ?? ''));
    if (old) return isSkipped && !run.tests ? aboutTest(test, 'test-skipped', `${named(test)} is now skipped.`) : [];
    const tried = reading.functions.filter(({ name }) => test.calls.includes(name));
    if (tried.length === 0 || (test.claims.length === 0 && !isSkipped) || needsSomething(test.shape)) return [];
    const isOnlyTest = tried.some(
      ({ name, isNew }) => isNew && !reading.after.some((other) => runs(other) && other.words.includes(name)),
    );
    const upToSkip = test.words.slice(0, test.words.findIndex(anyWord('skip skipf skipif')) + 1).join();
    const hasCause =
      anyWord('if unless skipif')(upToSkip) || anyWord('slow network needs requires manual')(test.words.join());
    const isConditional = hasCause && !/skip_?if\((true|1)\b/i.test(test.shape);
    if (isSkipped && (isOnlyTest || !isConditional)) {
      return aboutTest(
        test,
        'test-skipped',
        `${named(test)} is new, tests ${tried[0]?.name}, and is skipped or expected to fail.`,
      );
    }
    const isUnseen =
      isOnlyTest &&
      test.title &&
      !reported(test) &&
      !anyWord('cfg integration browser types')(`${test.shape} ${test.file}`) &&
      !/\be2e\b/.test(test.file);
    return isUnseen && run.tests
      ? aboutTest(
          test,
          'test-not-run',
          `${named(test)} is the only test of ${tried[0]?.name}, and "${run.command}" does not run it.`,
        )
      : [];
  });
}

/** A whole file that stops running is one finding, and not one for each of its tests. */
function onePerFile(drafts: Draft[]): Draft[] {
  const groups = groupBy(drafts, ({ kind, file }) => `${kind} ${file}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first || group.length <= MOST_PER_FILE) return group;
    return { ...first, evidence: `${first.evidence} So it is with ${group.length - 1} more in this file.` };
  });
}

/** Tests that ran before and no longer do. `earlier` is absent where the runner gives no results per test. */
export function vanishedTests(audit: Audit, earlier: TestResult[] | undefined): Draft[] {
  const { run } = audit;
  const runs = run.tests || earlier ? amongResults(executed(run)) : () => true;
  const ranBefore = earlier ? amongResults(earlier) : () => true;
  return onePerFile([
    ...(earlier ? noLongerRun(audit, earlier) : []),
    ...deleted(audit, ranBefore, runs),
    ...neverRun(audit, runs),
  ]);
}
