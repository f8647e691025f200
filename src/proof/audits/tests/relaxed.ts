import { excerpt } from '../../findings.ts';
import { squeeze } from '../../syntax/expressions.ts';
import { type Claim, type StudiedTest, saysNothing } from './facts.ts';
import { anyWord } from '../../syntax/words.ts';

// A run shows a loosened test only where the old version fails. These forms are looser whatever the code does.

/** Asks only for a size, or whether there is a result. */
const SHAPE = /\blen\(|\.(length|size)\b|toHaveLength|lengthOf|\.Len\(|isArray|\.is_(ok|some)\(\)|is not None/;
/** From nothing to something, or back, is a new expectation. */
const NOTHING = /(\b(null|undefined|None|nil|[fF]alse)|\[\]|\{\}|"")\)*$|\bErr\(/;
const NOW_EMPTY = /[(,=]0\)*$|^if.*(!=|>)0\b|assert!\(!/;
const ANY_ARGUMENTS = /\.(toHaveBeenCalled|toBeCalled|assert_called(_once)?)\(\)$/;
const THESE_ARGUMENTS = /\.(to\w*Called\w*With|assert_called\w*_with)\(/;
const ANY_ERROR = /(raises|assertRaises)\((Base)?Exception\)|\.toThrow(Error)?\((Error)?\)$/;
/** A bound, and the equality that it may have been. */
const BOUNDS: [RegExp, string][] = [
  [/(?<=^assert.*)[<>]=/, '=='],
  [/(Greater|Less)ThanOrEqual/, ''],
  [/Be(Greater|Less)ThanOrEqual/, 'Equal'],
];
const WILDCARD = /expect\.any(thing)?\(\w*\)|\b(mock\.)?ANY\b/g;
/** What a change may well make unpredictable. */
const isVolatile = anyWord('id time timestamp date at token key hash ms duration port path version url');
const IGNORES_ORDER =
  /\b(set|frozenset|sorted|Counter|new Set|arrayContaining|assertCountEqual|ElementsMatch|containsExactlyInAnyOrder|members)\(|\.(sort|toSorted)\(/;

/** Whether one assertion is the other, with wildcards in the place of numbers. */
function hasWildcardsFor(old: string, now: string): boolean {
  const pieces = now.replace(WILDCARD, '\0').split('\0');
  if (pieces.length < 2 || pieces.some((piece) => isVolatile(/(\w+)"?[:=]$/.exec(piece)?.[1] ?? ''))) return false;
  const numberless = (text: string) => text.replace(/-?\d[\d._]*/g, '0');
  return numberless(pieces.join('0')) === numberless(old);
}

function isLooser(now: Claim, old: Claim, { claims }: StudiedTest): boolean {
  const [before, after] = [squeeze(old.text), squeeze(now.text)];
  if (after.includes('.not.')) return false;
  if (old.strength === 'raises') return ANY_ERROR.test(after) && !ANY_ERROR.test(before);
  if (BOUNDS.some(([bound, exact]) => bound.test(after) && after.replace(bound, exact) === before)) return true;
  const isOrdered = old.strength === 'exact' && /\[.*,.*\]/.test(before) && !IGNORES_ORDER.test(old.text);
  if (isOrdered && IGNORES_ORDER.test(now.text) && now.sources.includes(old.subject?.name ?? '')) return true;
  if (ANY_ARGUMENTS.test(after))
    return THESE_ARGUMENTS.test(before) && before.startsWith(`${after.replace(ANY_ARGUMENTS, '')}.`);
  // Go compares lists and maps through a function, which is then not the one under test.
  const comparesDeeply = /Equal$/.test(old.subject?.name ?? '');
  const name = (comparesDeeply ? old.sources[1] : old.subject?.name) ?? '';
  if ((old.strength !== 'exact' && !comparesDeeply) || !now.sources.includes(name)) return false;
  if (after.search(WILDCARD) >= 0) return hasWildcardsFor(before, after);
  const isShallow = (claim: Claim) => saysNothing(claim) || SHAPE.test(claim.text);
  const isStillChecked = claims.some(
    (claim) => claim.sources.includes(name) && !isShallow(claim) && claim.strength !== 'vague',
  );
  return isShallow(now) && !isShallow(old) && !isStillChecked && !NOTHING.test(before) && !NOW_EMPTY.test(after);
}

/** How a test gave up an expectation, and put none in its place. */
export function relaxationOf(old: StudiedTest, now: StudiedTest): { line: number; why: string } | undefined {
  const only = (test: StudiedTest, other: StudiedTest) =>
    test.claims.filter(({ text }) => !other.claims.some((claim) => squeeze(claim.text) === squeeze(text)));
  const [lost, gained] = [only(old, now), only(now, old)];
  const muted = lost.find(({ text }) => now.remarks.includes(squeeze(text)) && !old.remarks.includes(squeeze(text)));
  if (muted) return { line: now.line, why: `has "${excerpt(muted.text)}" commented out` };
  const [first] = gained;
  const earlier = first && lost.find((claim) => isLooser(first, claim, now));
  if (!earlier || !gained.every((claim) => lost.some((other) => isLooser(claim, other, now)))) return undefined;
  return { line: first.line, why: `asserted "${excerpt(earlier.text)}", and now only "${excerpt(first.text)}"` };
}
