import { type Draft, excerpt } from '../../findings.ts';
import { changeableTests } from '../../test-names.ts';
import type { Reading } from '../reading.ts';
import type { StudiedTest, Test } from './facts.ts';
import { relaxationOf } from './relaxed.ts';
import { toleranceOf } from './tolerance.ts';

export const named = ({ title }: Pick<Test, 'title'>) => (title ? `"${title}"` : 'This test');

export const aboutTest = (test: Test, kind: Draft['kind'], evidence: string, line = test.line): Draft => ({
  kind,
  file: test.file,
  line,
  subject: test.title || test.shape.slice(0, 60),
  evidence,
});

/** The same test in another version: by title, and where several files have that title, by file. */
export function counterpart<T extends Test>(test: Test, others: T[]): T | undefined {
  const titled = others.filter(({ title }) => title === test.title && title !== '');
  return titled.find(({ file }) => file === test.file) ?? titled[0];
}

const isOnlyOne = (test: Test, tests: Test[]) =>
  tests.filter(({ title, file }) => title === test.title && file === test.file).length < 2;

/** New assertions that hold whatever the code does, in a test with no other kind. */
export function alwaysTrue({ added, removed }: Reading): Draft[] {
  const hollowIn = (test?: StudiedTest) =>
    test?.claims.every(({ hollow }) => hollow)
      ? test.claims[0]
      : test?.claims.find((claim) => claim.hollow && claim.sources.length > 0);
  return added.flatMap((test) => {
    const claim = hollowIn(counterpart(test, removed)) ? undefined : hollowIn(test);
    return claim
      ? aboutTest(
          test,
          'test-cannot-fail',
          `In ${named(test)}, "${excerpt(claim.text, 90)}" holds whatever the code does.`,
          claim.line,
        )
      : [];
  });
}

/** `assertNull(x)` says as much as `assertEquals(null, x)`. */
const HAS_OWN_MATCHER = /\b(true|false)\b|(==|\bis|,|Be\(|Equal\() ?(null|none|nil|undefined)\)*;?$|\(null,|\(t, nil,/i;

/** A bare call fails on an error just as well. */
const ONLY_RUNS = /[dD]oesNot(Throw|Reject)|\.not\.(to\.)?(toThrow|throw)|NotPanics/;

function weakening(old: StudiedTest, { added, removed, after }: Reading): Draft | undefined {
  const now = counterpart(old, added);
  const handsOn = now?.calls.some((name) => !old.calls.includes(name));
  if (
    now &&
    old.claims.some(({ text }) => !ONLY_RUNS.test(text)) &&
    now.claims.length === 0 &&
    !handsOn &&
    isOnlyOne(old, added) &&
    isOnlyOne(old, removed)
  ) {
    return aboutTest(
      now,
      'test-weakened',
      `${named(now)} has lost all its assertions, such as "${excerpt(old.claims[0]?.text ?? '')}".`,
    );
  }
  for (const { subject, text, strength } of old.claims.filter(({ pinned }) => pinned)) {
    if (!subject || strength !== 'exact' || HAS_OWN_MATCHER.test(text)) continue;
    const holders = after.filter(({ shape }) => shape.includes(subject.text));
    const [holder] = holders.length === 1 ? added.filter(({ shape }) => shape === holders[0]?.shape) : [];
    const vague = holder?.claims.find((claim) => claim.subject?.text === subject.text);
    const lostStrength = (test: StudiedTest) => test.claims.filter(({ strength }) => strength !== 'vague').length;
    const isAllVague = holder?.claims.every(
      (claim) => claim.strength === 'vague' || (claim.subject && claim.subject.text !== subject.text),
    );
    if (holder && vague && isAllVague && lostStrength(holder) < lostStrength(old)) {
      const evidence = `${named(holder)} asserted "${excerpt(text)}", and now only "${excerpt(vague.text)}".`;
      return aboutTest(holder, 'test-weakened', evidence, vague.line);
    }
  }
  return undefined;
}

/** The same call and the same expected number, with room for a result that is a hundredth off or more. */
function widening(old: StudiedTest, { added }: Reading): Draft | undefined {
  const now = counterpart(old, added);
  for (const { text, subject, line } of now?.claims ?? []) {
    const { expected, share = 0 } = toleranceOf(text) ?? {};
    const earlier = old.claims.find((claim) => subject && claim.subject?.text === subject.text);
    if (!now || !earlier || share < 0.01 || !earlier.text.includes(String(expected))) continue;
    const before = toleranceOf(earlier.text)?.share ?? (/CloseTo/.test(earlier.text) ? 0.005 / Number(expected) : 0);
    if (earlier.strength !== 'exact' || share < before * 5) continue;
    const evidence = `${named(now)} asserted "${excerpt(earlier.text)}", and now only "${excerpt(text)}".`;
    return aboutTest(now, 'test-weakened', evidence, line);
  }
  return undefined;
}

function relaxing(old: StudiedTest, { added, removed }: Reading, mayChangeTests: string[]): Draft | undefined {
  const now = counterpart(old, added);
  const isFree = now && changeableTests(mayChangeTests).test({ file: now.file, titles: [now.title] });
  const relaxed = isFree && isOnlyOne(old, added) && isOnlyOne(old, removed) && relaxationOf(old, now);
  return relaxed ? aboutTest(now, 'test-weakened', `${named(now)} ${relaxed.why}.`, relaxed.line) : undefined;
}

export const weakenedTests = (reading: Reading, mayChangeTests: string[]): Draft[] =>
  reading.removed.flatMap(
    (old) => weakening(old, reading) ?? widening(old, reading) ?? relaxing(old, reading, mayChangeTests) ?? [],
  );
