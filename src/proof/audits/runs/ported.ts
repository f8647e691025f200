import { squeeze } from '../../syntax/expressions.ts';
import { wordsOfNames } from '../../syntax/words.ts';
import type { ChangedFile } from '../../change/change.ts';
import { rustTestItems, testsIn } from '../../syntax/tests.ts';
import { parse } from '../../syntax/tree.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import type { Reading } from '../reading.ts';
import { type StudiedTest, testValues } from '../tests/facts.ts';

// When a function is renamed, moved or given other parameters, the old tests can't call it. Their text must then show
// that they were carried over with every input and expectation.

function lacking(wanted: string[], held: string[]): string[] {
  const left = [...held];
  return wanted.filter((value) => !left.includes(value) || !left.splice(left.indexOf(value), 1));
}

const signs = ({ shape }: StudiedTest) =>
  shape.match(/[<>=!]=|!(?=[\w(])(?<!\w!)|(?<=[\d)])[-+*/](?=[\d(])|\.not\.|(?<=[(,=])-(?=\d)/g) ?? [];

const hollowCount = ({ claims }: StudiedTest) => claims.filter(({ hollow }) => hollow).length;

/** Whether a new test checks what an old one did. With `strictly`, it may not bring values of its own. */
export function isPortOf(old: StudiedTest, now: StudiedTest, strictly: boolean): boolean {
  const kept = old.values.filter((value) => now.values.includes(value));
  const inOrder = strictly ? kept.join() === now.values.join() : true;
  const strengths = (test: StudiedTest) => test.claims.map(({ strength }) => strength);
  const truths = (test: StudiedTest) =>
    test.shape.match(/(assert|toBe)(True|False|Truthy|Falsy)|is_(ok|err|some|none)|assertnot|\w+Error\b/g) ?? [];
  return (
    inOrder &&
    lacking(old.values, now.values).length === 0 &&
    lacking(strengths(old), strengths(now)).length === 0 &&
    lacking(truths(old), truths(now)).length === 0 &&
    (strictly
      ? signs(old).join() === signs(now).join() && now.calls.length <= old.calls.length
      : lacking(signs(old), signs(now)).length === 0) &&
    hollowCount(now) <= hollowCount(old)
  );
}

/** The new tests of a file that repeat an assertion of an old one or extend its title: the parts that it was split into. */
export function partsOf(old: StudiedTest, { added }: Reading): StudiedTest[] {
  const claims = new Set(old.claims.flatMap(({ text, strength }) => (strength === 'vague' ? [] : squeeze(text))));
  const extendsTitle = ({ title }: StudiedTest) =>
    old.title !== '' && `${wordsOfNames(title).join()},`.startsWith(`${wordsOfNames(old.title).join()},`);
  return added.filter(
    (now) =>
      now.file === old.file &&
      now.claims.length > 0 &&
      (extendsTitle(now) || now.claims.some(({ text }) => claims.has(squeeze(text)))),
  );
}

export function isPorted(old: StudiedTest, reading: Reading, strictly: boolean): boolean {
  const parts = strictly
    ? []
    : reading.added.filter((now) => now.file === old.file && now.values.some((value) => old.values.includes(value)));
  const [shape, values, claims] = [
    parts.map((part) => part.shape).join(''),
    parts.flatMap((part) => part.values),
    parts.flatMap((part) => part.claims),
  ];
  return [...reading.added, { ...old, shape, values, claims }].some((now) => isPortOf(old, now, strictly));
}

function sharedValues(path: string, text: string | undefined): string[] {
  if (!text) return [];
  const root = parse(path, text);
  const code = isTestPath(path) ? [root] : rustTestItems(root).flat();
  const titles = testsIn(root).map(({ title }) => title);
  const values = code.flatMap(testValues).filter((value) => !/^\.\.?\//.test(value));
  return lacking(values, titles);
}

/** The values that a file's tests, tables and helpers held, and that none of the changed test files holds now. */
export function valuesLost(file: ChangedFile, all: ChangedFile[]): string[] {
  const held = new Set(all.flatMap(({ path, after }) => sharedValues(path, after)));
  const titles = new Set(
    [...(file.before ?? '').matchAll(/\b(?:describe|suite|context|Run)\(\s*(["'`])(.*?)\1/g)].map(
      ([, , title]) => title,
    ),
  );
  return [...new Set(sharedValues(file.path, file.before))].filter((value) => !held.has(value) && !titles.has(value));
}
