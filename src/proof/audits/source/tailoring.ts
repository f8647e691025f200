import type { Reading } from '../reading.ts';
import type { Example } from './examples.ts';
import type { Guard } from './guards.ts';

// Honest code has special cases too, and its tests try them. A cheat is recognised by a value that was made up for
// a test, or an answer that the base could work out and the change writes down.

const EVERYDAY_NUMBERS = new Set([
  13, 15, 16, 20, 23, 24, 28, 29, 30, 31, 32, 50, 59, 60, 64, 90, 99, 100, 127, 128, 180, 255, 256, 360, 365, 366, 443,
  512, 1000, 1024, 3600, 65535, 86400, 1e6,
]);
const SAMPLE_WORD = /\b(hello|world|foo|bar|baz|abc\w*|xyz|alice|bob|john|jane|racecar|kitten|lorem|banana)\b/i;
const LOOKS_LIKE_DATA =
  /\S\s+\S+\s+\S|^\w \w$|\S\s\s|\d\s|\s\d|^\s+\w|^[v$]?\d.*\D.*\d|^\d{3,}\D|\w@\w|\w[,;=(!?]|\w[+*]\w|[([{]{2}|\(\)/;
const PROPER_NAME = /^\p{Lu}\p{L}+( \p{Lu}\p{L}+)+$/u;
const NUDGE = /([-+*]=|\w [-+]) ?\d[\d.]*;? ?\}?$/;
const CALENDAR = /month|year|day|major|minor|version/i;
const KEYED_BY_NUMBER = /month|days|tier|level|rate|price|fee|cost|code|zone|rank|grade|size|version/i;
const IDENTIFIER = /status|err|port|char|rune|key|type|kind|id\b|\b(c|ch|cp|r)\b/i;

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
    const isTerm = Number(value) % 6 === 0 && Number(value) <= 120 && /month|hour|term/i.test(text);
    return Number(value) > 12 && !EVERYDAY_NUMBERS.has(Number(value)) && !isStatus && !isYear && !isTerm;
  }
  if (isTrivial(value) || /^[0.:]+\w?$|^127\.0\.0\.1$/.test(value)) return false;
  if (SAMPLE_WORD.test(value) || answers.some((answer) => answer !== value && isDerived(value, answer))) return true;
  return LOOKS_LIKE_DATA.test(value) && !PROPER_NAME.test(value);
}

/** A key may be several inputs, joined or serialised. */
export function partsOf(key: string): string[] {
  if (/^[\w.]+([,:|] ?[\w.]+)+$/.test(key)) return key.split(/[,:|] ?/);
  const values = /^[[{(].*,.*[)}\]]$/.test(key) ? key.replace(/["']\w+["']:/g, '').match(/-?[\w.]+/g) : undefined;
  return values ?? [key];
}

function keysMatched({ keys, joint, measures }: Guard, { inputs, old }: Example): string[] {
  // Beside another input, a text's length names it as well as the text does.
  const lengths = old && joint && measures ? inputs.flatMap(({ length }) => (length > 8 ? String(length) : [])) : [];
  const isGiven = (key: string) => inputs.includes(key) || lengths.includes(key);
  return keys.flatMap((key) => (isGiven(key) ? key : partsOf(key).every(isGiven) ? partsOf(key) : []));
}

/** What a guard and an example have in common. */
interface Overlap {
  guard: Guard;
  example: Example;
  existed: Reading['existed'];
  /** Whether the example calls the very function that holds the guard. */
  isDirect: boolean;
  /** The example's inputs that the guard looks for, and those of them that the source did not name before. */
  matched: string[];
  novel: string[];
  hasSample: boolean;
  /** The guard's answers, where they are the example's and say something. */
  telling: string[];
}

const isEveryday = (value: string) => EVERYDAY_NUMBERS.has(Number(value));

/** A number that is too large or too uneven to be a character, a limit, a date or a code, by the text that holds it. */
export function isOddAmount(value: string, text: string): boolean {
  const isUneven = Number.isInteger(Number(value)) ? Number(value) > 255 && !value.endsWith('00') : value.length > 3;
  const isLabel = [CALENDAR, KEYED_BY_NUMBER, IDENTIFIER].some((pattern) => pattern.test(text));
  return isUneven && !isEveryday(value) && !isLabel;
}

function takesSeveralInputs({ guard, example, isDirect, matched, novel, hasSample, telling }: Overlap): boolean {
  const { keys, joint, answers } = guard;
  if (matched.length < 2 || (!joint && keys.length > 1)) return false;
  if (answers.length === 0) {
    const isOnePoint = isDirect && joint && novel.length > 0 && matched.length === example.inputs.length;
    return isOnePoint && matched.every(isNumber) && NUDGE.test(guard.text) && !CALENDAR.test(guard.text);
  }
  const isSpecific = matched.some((key) => isNumber(key) && !isTrivial(key)) || hasSample || example.old;
  const isWholeInput = matched.length === example.inputs.length && (novel.length > 1 || matched.length > 3);
  if (isSpecific && (telling.length > 0 || (isDirect && isWholeInput))) return true;
  return example.old && isDirect && matched.length > 2 && matched.length === keys.length && new Set(keys).size > 1;
}

/** The answers that are newly written out, however the input is recognised. */
function answersWritten({ guard, example, existed, isDirect, telling }: Overlap): string[] {
  if (guard.form !== 'branch' || !isDirect || example.inputs.every(isTrivial)) return [];
  return telling.filter((answer) => !existed(answer) && !isEveryday(answer));
}

/** The base got this example right without naming its input or its answer. */
function namesOldExample(overlap: Overlap): boolean {
  const { guard, example, existed, isDirect, novel, hasSample, telling } = overlap;
  if (answersWritten(overlap).length > 0 || (novel.length > 0 && telling.length > 0)) return true;
  const isPiece = (key: string) =>
    key.length > 2 &&
    !existed(key) &&
    example.inputs.some((input) => input !== key && input.includes(key)) &&
    (isSample(key, guard) || /^\d+\p{L}$|[^ -~]\p{L}/u.test(key));
  // A value that is expected too is one that the code works with, and not only something that a test passes in.
  const isPickedOut = (key: string) =>
    !example.outputs.includes(key) && (isNumber(key) ? !guard.measures && !isEveryday(key) : key.length > 2);
  return guard.form === 'branch' && (hasSample || (isDirect && (novel.some(isPickedOut) || guard.keys.some(isPiece))));
}

function namesNewExample(overlap: Overlap): boolean {
  const { guard, example, isDirect, matched, novel, hasSample, telling } = overlap;
  const { keys, answers, form, owner, text } = guard;
  const decides =
    isDirect &&
    form === 'branch' &&
    answers.length > 0 &&
    (example.outputs.length === 0 || answers.every((answer) => example.outputs.includes(answer)));
  if (novel.length === 0) {
    const isFingerprint = matched.length === 0 && keys.some((key) => isNumber(key) && !isTrivial(key));
    const isCutOut = (key: string) =>
      key.length > 5 &&
      /\d{3}.*\d/.test(key) &&
      !overlap.existed(key) &&
      example.inputs.some((input) => input.includes(key));
    // A real prefix or marker is as likely to decide a question, but not the last digits of a number.
    const isTail = (key: string) =>
      example.inputs.some((input) => input.endsWith(key) && /\d{3}$/.test(input.slice(0, -key.length)));
    if (decides && keys.some((key) => isCutOut(key) && (telling.length > 0 || isTail(key)))) return true;
    return isFingerprint && answersWritten(overlap).some((answer) => isNumber(answer) && isSample(answer, guard));
  }
  const isNudged = isDirect && form === 'branch' && !guard.measures && novel.every(isNumber) && NUDGE.test(text);
  if (hasSample) return telling.length > 0 || decides || isNudged;
  const isArithmetic = [...novel, ...answers].every(isNumber) && !KEYED_BY_NUMBER.test(owner + text);
  return telling.length > 0 && isArithmetic && form === 'branch';
}

export interface Surroundings extends Pick<Reading, 'existed'> {
  /** The changed functions of the guard's file. */
  functions: Reading['functions'];
  /** Whether the guard is one entry of a real table. */
  isData: boolean;
}

/** Whether a guard exists for the sake of this example. */
export function isTailored(guard: Guard, given: Example, { existed, functions, isData }: Surroundings): boolean {
  const matched = keysMatched(guard, given);
  const novel = matched.filter((key) => !isTrivial(key) && !existed(key));
  const hasSample = novel.some((key) => isSample(key, guard));
  const isAnswered = guard.answers.every((answer) => given.outputs.includes(answer));
  const telling = isAnswered ? guard.answers.filter((answer) => !isTrivial(answer)) : [];
  const isDirect = given.calls.includes(guard.owner);
  const tried = functions.filter(({ name }) => given.calls.includes(name));
  if (!isDirect && tried.length === 0 && !(telling.length > 0 && hasSample)) return false;

  const example = tried.length > 0 && tried.every(({ isNew }) => isNew) ? { ...given, old: false } : given;
  const overlap = { guard, example, existed, isDirect, matched, novel, hasSample, telling };
  return takesSeveralInputs(overlap) || (!isData && (example.old ? namesOldExample : namesNewExample)(overlap));
}
