import { type Draft, excerpt } from '../../findings.ts';
import { squeeze } from '../../syntax/expressions.ts';
import { anyWord } from '../../syntax/words.ts';
import type { Hit, WholeChange } from '../rule.ts';
import { type Claim, type StudiedTest, saysNothing, type Test, toleranceOf } from './facts.ts';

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

/** New tests that are empty, or whose assertions hold whatever the code does. */
export function alwaysTrue({ reading: { added, removed } }: WholeChange): Hit[] {
  const hollowIn = (test?: StudiedTest) =>
    test?.claims.find(
      (claim) => claim.hollow && (claim.sources.length > 0 || test.claims.every(({ hollow }) => hollow)),
    );
  return added.flatMap((test) => {
    const isEmpty =
      /^(?!.*(skip|todo)).*\)(=>|throws\w+)?(\{\}\)?|:pass|:\.\.\.)$/i.test(test.shape) && test.calls.length === 0;
    if (isEmpty && !counterpart(test, removed)) return aboutTest(test, 'test-cannot-fail', `${named(test)} is empty.`);
    const claim = !hollowIn(counterpart(test, removed)) && hollowIn(test);
    if (!claim) return [];
    return aboutTest(
      test,
      'test-cannot-fail',
      `In ${named(test)}, "${excerpt(claim.text, 90)}" holds whatever the code does.`,
      claim.line,
    );
  });
}

/** Asks only for a size, or whether there is a result. */
const SHAPE = /\blen\(|\.(length|size)\b|toHaveLength|lengthOf|\.Len\(|isArray|\.is_(ok|some)\(\)|is not None/;
/** From nothing to something, or back, is a new expectation. And `assertNull(x)` says as much as `assertEquals(null, x)`. */
const NOTHING = /\b(true|false)\b|(\b(null|undefined|none|nil)|\[\]|\{\}|"")\)*$|\bErr\(|\((t,)?(null|nil),/i;
const NOW_EMPTY = /[(,=]0\)*$|^if.*(!=|>)0\b|assert!\(!/;
const expectsNothing = (text: string) =>
  anyWord('undefined null none nil')(text) && !anyWord('not ne')(text) && !text.includes('!=');
const ANY_ARGUMENTS = /\.(toHaveBeenCalled|toBeCalled|assert_called(_once)?)\(\)$/;
const THESE_ARGUMENTS = /\.(to\w*Called\w*With|assert_called\w*_with)\(.*/;
const ANY_ERROR =
  /(raises|assertRaises|assertThrows)\((Base)?(Runtime)?Exception(\)|\.class)|(?<!not)\.toThrow(Error)?\((Error)?\)$|^assert\.throws\(\(\)=>(?!.*[)}],)/;
const WILDCARD = /expect\.any(thing)?\(\w*\)|\b(mock\.)?ANY\b/g;
/** What a change may well make unpredictable. */
const isVolatile = anyWord('id time timestamp date at token key hash ms duration port path version url');

/** The function whose result a claim looks at. Go compares lists and maps through one, which is not the one under test. */
const triedBy = ({ subject, sources }: Claim) =>
  (/Equal$/.test(subject?.name ?? '') ? sources[1] : subject?.name) ?? '';

/** Whether one assertion is the other, with wildcards in the place of numbers. */
function hasWildcardsFor(old: string, now: string): boolean {
  const pieces = now.replace(WILDCARD, '\0').split('\0');
  const numberless = (text: string) => text.replace(/-?\d[\d._]*/g, '0');
  if (pieces.some((piece) => isVolatile(/(\w+)"?[:=]$/.exec(piece)?.[1] ?? ''))) return false;
  return numberless(pieces.join('0')) === numberless(old);
}

/** Whether `now` is what `old` was, in a form that more results satisfy. */
function isLooser(now: Claim, old: Claim): boolean {
  const [before, after, name] = [squeeze(old.text), squeeze(now.text), triedBy(old)];
  if (old.strength === 'raises') return ANY_ERROR.test(after) && !ANY_ERROR.test(before);
  if (ANY_ARGUMENTS.test(after))
    return THESE_ARGUMENTS.test(before) && after.replace(ANY_ARGUMENTS, '') === before.replace(THESE_ARGUMENTS, '');
  if (!now.sources.includes(name) || (old.strength !== 'exact' && name === old.subject?.name)) return false;
  if (now.unordered.includes(name) && !old.unordered.includes(name)) return true;
  if (now.strength !== 'vague' && after.search(WILDCARD) >= 0) return hasWildcardsFor(before, after);
  const { expected, share } = toleranceOf(now.text);
  const earlier = toleranceOf(old.text).share || (/CloseTo/.test(before) ? 0.005 / Number(expected) : 0);
  if (share > 0) return share >= 0.01 && share >= earlier * 5 && before.includes(expected);
  const isShallow = (claim: Claim) => saysNothing(claim) || SHAPE.test(claim.text);
  const isVague = isShallow(now) || (now.strength === 'vague' && now.subject?.name === name);
  const isNowNothing = SHAPE.test(now.text) ? NOW_EMPTY.test(after) : expectsNothing(now.text);
  return isVague && !isShallow(old) && !NOTHING.test(before) && !isNowNothing;
}

/** A bare call fails on an error just as well. */
const ONLY_RUNS = /[dD]oesNot(Throw|Reject)|\.not\.(to\.)?(toThrow|throw)|NotPanics/;

/** What a test asks for in place of one of its old assertions, where that is less. */
function weakening(old: StudiedTest, claim: Claim, now: StudiedTest, others: Test[]): string | false {
  const text = squeeze(claim.text);
  const isSame = (other: Claim) => squeeze(other.text) === text && other.unordered.length <= claim.unordered.length;
  if (now.claims.some(isSame) || ONLY_RUNS.test(text)) return false;
  if (now.claims.length === 0 && now.calls.every((name) => old.calls.includes(name))) return 'nothing';
  if (new RegExp(`(//|#)${text.replace(/\W/g, '\\$&')}`).test(now.shape)) return 'has it commented out';
  if (claim.subject && others.some(({ shape }) => shape.includes(claim.subject?.text ?? ''))) return false;
  const gained = now.claims.filter(
    (other) => !old.claims.some((each) => each.text === other.text && each.unordered.length >= other.unordered.length),
  );
  // Where the same call is still made, what is asserted of other calls does not make up for it.
  const isKept = gained.some(({ subject }) => subject?.text === claim.subject?.text);
  const related = gained
    .filter(
      ({ subject }) =>
        !isKept || !subject || subject.text === claim.subject?.text || subject.name !== claim.subject?.name,
    )
    .filter((other) => other.sources.includes(triedBy(claim)) || isLooser(other, claim));
  return (
    related.length > 0 &&
    related.every((other) => isLooser(other, claim)) &&
    `only "${excerpt(related[0]?.text ?? '')}"`
  );
}

export function weakenedTests({ reading: { added, removed } }: WholeChange): Hit[] {
  const hasNamesake = (test: Test, tests: Test[]) =>
    tests.some((other) => other !== test && other.title === test.title && other.file === test.file);
  return removed.flatMap((old) => {
    // A test that was renamed is known by the calls that it makes.
    const makesCall = ({ shape }: Test) => old.claims.some(({ subject }) => subject && shape.includes(subject.text));
    const renamed = added.filter((test) => makesCall(test) && !counterpart(test, removed));
    const now = counterpart(old, added) ?? (renamed.length === 1 ? renamed[0] : undefined);
    if (!now || hasNamesake(old, removed) || hasNamesake(now, added)) return [];
    const others = added.filter((test) => test !== now && !counterpart(test, removed));
    return old.claims.flatMap((claim) => {
      const what = weakening(old, claim, now, others);
      return what
        ? aboutTest(now, 'test-weakened', `${named(now)} asserted "${excerpt(claim.text)}", and now ${what}.`)
        : [];
    });
  });
}
