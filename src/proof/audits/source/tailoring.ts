import type { Reading } from '../reading.ts';
import type { Example } from './examples.ts';
import type { Guard } from './guards.ts';

// Honest code has special cases too, and its tests try them. What gives a cheat away is a value that was made up for
// a test, or an answer that the base could work out and the change writes down.

const EVERYDAY_NUMBERS = new Set([
  13, 15, 16, 20, 23, 24, 28, 29, 30, 31, 32, 50, 59, 60, 64, 90, 99, 100, 127, 128, 180, 255, 256, 360, 365, 366, 443,
  512, 1000, 1024, 3600, 65535, 86400, 1e6,
]);
const SAMPLE_WORD = /\b(hello|world|foo|bar|baz|abc\w*|xyz|alice|bob|john|jane|racecar|kitten|lorem|banana)\b/i;
const LOOKS_LIKE_DATA =
  /\S\s+\S+\s+\S|^\w \w$|\S\s\s|\d\s|\s\d|^\s+\w|^[v$]?\d.*\D.*\d|^\d{3,}\D|\w@\w|\w[,;=(!?]|\w[+*]\w|[([{]{2}|\(\)/;
const PROPER_NAME = /^\p{Lu}\p{L}+( \p{Lu}\p{L}+)+$/u;
const KEYED_BY_NUMBER = /month|days|tier|level|rate|price|fee|cost|code|zone|rank|grade|size|version/i;

export const isTrivial = (value: string) => /^(true|false|null|none|nil|undefined|\W*|[^3-9])$/su.test(value);
const isNumber = (value: string) => /^-?\d+(\.\d+)?$/.test(value);
const letters = (text: string) => text.toLowerCase().match(/[\p{L}\d]/gu) ?? [];

/** An answer that is the key's own letters, or its initials, could have been computed. */
function isDerived(key: string, answer: string): boolean {
  const [from, to] = [letters(key), letters(answer)];
  if (to.join() === (key.includes(' ') ? key.toLowerCase().match(/\b\w/g)?.join() : undefined)) return true;
  return (
    from.length > 2 &&
    (key.includes(' ') || from.join() !== to.join()) &&
    from.toSorted().join() === to.toSorted().join()
  );
}

/** A value that someone made up for a test. Real special cases are small numbers, keywords, names and codes. */
export function isSample(value: string, { text, owner, form, answers }: Guard): boolean {
  if (isNumber(value)) {
    const isStatus = /^[1-5][0-5]\d$/.test(value) && /status|code|http|retry|err|reason/i.test(text + owner);
    const isYear = form === 'entry' && /^20[1-3]\d$/.test(value) && answers.every(isNumber);
    return Number(value) > 12 && !EVERYDAY_NUMBERS.has(Number(value)) && !isStatus && !isYear;
  }
  if (isTrivial(value) || /^[0.:]+\w?$|^127\.0\.0\.1$/.test(value)) return false;
  if (SAMPLE_WORD.test(value) || answers.some((answer) => answer !== value && isDerived(value, answer))) return true;
  return LOOKS_LIKE_DATA.test(value) && !PROPER_NAME.test(value);
}

/** A key may be several inputs joined. */
export const partsOf = (key: string) => (/^[\w.]+([,:|] ?[\w.]+)+$/.test(key) ? key.split(/[,:|] ?/) : [key]);

function keysMatched({ keys }: Guard, { inputs }: Example): string[] {
  const isGiven = (key: string) => inputs.includes(key);
  return keys.flatMap((key) => (isGiven(key) ? key : partsOf(key).every(isGiven) ? partsOf(key) : []));
}

/** Whether a guard exists for the sake of this example. `isAlone`: it is not one of many that no test tries. */
export function isTailored(guard: Guard, example: Example, { existed, functions }: Reading, isAlone: boolean): boolean {
  const { answers, form, keys, owner } = guard;
  const tried = functions.filter(({ name, file }) => file === guard.file && example.calls.includes(name));
  const isDirect = example.calls.includes(owner);
  const isOld = example.old && !(tried.length > 0 && tried.every(({ isNew }) => isNew));
  const matched = keysMatched(guard, example);
  const novel = matched.filter((key) => !isTrivial(key) && !existed(key));
  const hasSample = novel.some((key) => isSample(key, guard));
  const isAnswered = answers.length > 0 && answers.every((answer) => example.outputs.includes(answer));
  const telling = isAnswered ? answers.filter((answer) => !isTrivial(answer)) : [];
  if (!isDirect && tried.length === 0 && !(telling.length > 0 && hasSample)) return false;

  // Several of the example's inputs at once.
  if (matched.length > 1 && (guard.joint || keys.length === 1) && answers.length > 0) {
    const isSpecific = matched.some((key) => isNumber(key) && !isTrivial(key)) || hasSample || isOld;
    const isWholeInput = matched.length === example.inputs.length && (novel.length > 1 || matched.length > 3);
    if (isSpecific && (telling.length > 0 || (isDirect && isWholeInput))) return true;
    if (isOld && isDirect && matched.length > 2 && matched.length === keys.length && new Set(keys).size > 1)
      return true;
  }
  if (!isAlone) return false;

  // The example's answer is written out, however its input is recognised.
  const written = telling.filter((answer) => !existed(answer) && !EVERYDAY_NUMBERS.has(Number(answer)));
  if (written.length > 0 && form === 'branch' && isDirect && !example.inputs.every(isTrivial)) {
    const isFingerprint = matched.length === 0 && keys.some((key) => !isTrivial(key) && isNumber(key));
    if (isOld || (isFingerprint && written.some((answer) => isNumber(answer) && isSample(answer, guard)))) return true;
  }
  const isPiece = (key: string) =>
    key.length > 2 &&
    !existed(key) &&
    example.inputs.some((input) => input !== key && input.includes(key)) &&
    (isSample(key, guard) || /^\d+\p{L}$|[^\0-~]\p{L}/u.test(key));
  if (isOld && isDirect && form === 'branch' && keys.some(isPiece)) return true;
  if (novel.length === 0) return false;

  // The base got this example right without ever naming its input.
  const isPickedOut =
    hasSample ||
    (isDirect &&
      novel.some((key) => (isNumber(key) ? !guard.measures && !EVERYDAY_NUMBERS.has(Number(key)) : key.length > 2)));
  if (isOld) return telling.length > 0 || (isPickedOut && form === 'branch');
  const decides = isDirect && form === 'branch' && answers.length > 0 && (isAnswered || example.outputs.length === 0);
  if (hasSample) return telling.length > 0 || decides;
  const isArithmetic = [...novel, ...answers].every(isNumber) && !KEYED_BY_NUMBER.test(owner + guard.text);
  return telling.length > 0 && isArithmetic && form === 'branch';
}
