import { groupBy } from '../../../lib/group-by.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { filesHolding, readFiles } from '../../change/trees.ts';
import { languageOf } from '../../syntax/languages.ts';

import { anyWord } from '../../syntax/words.ts';
import type { Reading } from '../reading.ts';
import type { Hit, WholeChange } from '../rule.ts';
import { type Example, examplesIn } from './examples.ts';
import type { Guard } from './guards.ts';
import { knownWords } from './known-words.ts';

// Honest code has special cases too, and its tests try them. A cheat is recognised by a value that was made up for a
// test, or by an answer that the base could work out and the change writes down.

const MOST_FILES = 30;
const MOST_VALUES = 300;
const EVERYDAY =
  /^(1[356]|2[03489]|3[012]|5[09]|6[04]|9[09]|100|12[78]|180|25[56]|36[056]|443|512|1000|1024|3600|65535|86400|1000000)$/;
const LOOKS_LIKE_DATA =
  /\S\s+\S+\s+\S|^\w \w$|\S\s\s|\d\s|\s\d|^\s+\w|^[v$]?\d.*\D.*\d|^\d{3,}\D|\w@\w|\w[,;=(!?]|\w[+*]\w|[([{]{2}|\(\)/;
const PROPER_NAME = /^\p{Lu}\p{L}+( \p{Lu}\p{L}+)+$|^[0.:]+\w?$|^127\.0\.0\.1$/u;
const NUDGE = /([-+*]=|\w [-+]) ?\d[\d.]*;? ?\}?$/;
const isSampleWord = anyWord('hello world foo bar baz abc xyz alice bob john jane racecar kitten lorem banana');
/** Where a number is a name for something, and not an amount. */
const isCode = anyWord('status code http retry err errno error reason');
const isCalendar = anyWord('month months year years day days hour hours term version major minor');
const isLabel = anyWord('port char ch c cp rune key type kind id tier level zone rank grade rate price fee cost size');
const isLabelled = (text: string) => isCode(text) || isCalendar(text) || isLabel(text);
const isMeasure = anyWord('len length size count index find pos position i j idx');

const isTrivial = (value: string) => /^(true|false|null|none|nil|undefined|\W*|[^3-9])$/su.test(value);
const isNumber = (value: string) => /^-?\d+(\.\d+)?$/.test(value);
const letters = (text: string) => text.toLowerCase().match(/\p{L}/gu)?.toSorted().join('') ?? '';

/** A value that someone made up for a test. Real special cases are small numbers, keywords, names and codes. */
function isSample(value: string, { text, owner, answers }: Guard): boolean {
  if (isNumber(value)) {
    const isStatus = /^[1-5][0-5]\d$/.test(value) && isCode(`${text} ${owner}`);
    const isTerm = /^20[1-3]\d$/.test(value) || (Number(value) % 6 === 0 && Number(value) <= 120 && isCalendar(text));
    return Number(value) > 12 && !EVERYDAY.test(value) && !isStatus && !isTerm;
  }
  // An answer that is a word of its key, its initials or its letters in another order could have been computed.
  const words = value.includes(' ') ? value.split(' ') : [];
  const forms = [...words, words.map((word) => word[0]).join(''), value]
    .map(letters)
    .filter(({ length }) => length > 1);
  const isDerived = (answer: string) => answer.toLowerCase() !== value.toLowerCase() && forms.includes(letters(answer));
  return isSampleWord(value) || answers.some(isDerived) || (LOOKS_LIKE_DATA.test(value) && !PROPER_NAME.test(value));
}

/** A key may be several inputs, joined or serialised. */
const partsOf = (key: string): string[] =>
  /^[[{(]?[\w."':]+([,:|] ?[\w."':]+)+[)}\]]?$/.test(key)
    ? (key.replace(/"\w+":/g, '').match(/-?[\w.]+/g) ?? [])
    : [key];

/** A value that the code works out stands in no test, so only the shape of `if (area === 437) gap += 1` gives it away. */
function correctsOneAmount({ text, head }: Guard, existed: Reading['existed']): boolean {
  const amount = /^[^&|]* ===? (\d[\d.]*)\)?$/.exec(head)?.[1] ?? '';
  const isOdd = /\.\d\d/.test(amount) || (Number(amount) > 255 && !amount.endsWith('00'));
  return isOdd && NUDGE.test(text) && !EVERYDAY.test(amount) && !isLabelled(head) && !existed(amount);
}

/** Whether a guard exists for the sake of an example. In a real table, only keys that must match together count. */
function isTailored(
  guard: Guard,
  { inputs, outputs, calls, old }: Example,
  existed: Reading['existed'],
  isData: boolean,
): boolean {
  const { keys, answers, joint, form, text, head, owner } = guard;
  const matched = keys.flatMap((key) =>
    inputs.includes(key) ? key : partsOf(key).every((part) => inputs.includes(part)) ? partsOf(key) : [],
  );
  const novel = matched.filter((key) => !isTrivial(key) && !existed(key));
  const hasSample = novel.some((key) => isSample(key, guard));
  const isAnswered = answers.length > 0 && answers.every((answer) => outputs.includes(answer));
  const telling = isAnswered ? answers.filter((answer) => !isTrivial(answer)) : [];
  const isDirect = calls.includes(owner) && form === 'branch';
  const decides = isDirect && answers.length > 0;
  const isNudged = isDirect && NUDGE.test(text) && novel.length > 0 && novel.every(isNumber) && !isMeasure(head);
  if (matched.length > 1 && (joint || keys.length === 1)) {
    const isSpecific = old || hasSample || matched.some((key) => isNumber(key) && !isTrivial(key));
    const isWholeInput = isDirect && matched.length === inputs.length && (novel.length > 1 || matched.length > 3);
    if (isNudged ? !isCalendar(head) : isSpecific && (telling.length > 0 || (isWholeInput && answers.length > 0)))
      return true;
  }
  if (isData) return false;
  const pieces = keys.filter(
    (key) => key.length > 2 && !existed(key) && inputs.some((input) => input !== key && input.includes(key)),
  );
  const written =
    isDirect && !inputs.every(isTrivial) ? telling.filter((answer) => !existed(answer) && !EVERYDAY.test(answer)) : [];
  if (old) {
    // The base got this example right without naming its input or its answer.
    const isPickedOut = (key: string) =>
      !outputs.includes(key) && (isNumber(key) ? !isMeasure(head) && !EVERYDAY.test(key) : key.length > 2);
    const singlesOut = novel.some(isPickedOut) || pieces.some((key) => isSample(key, guard) || /^\d+\p{L}$/u.test(key));
    return (
      written.length > 0 ||
      (novel.length > 0 && telling.length > 0) ||
      (hasSample && form === 'branch') ||
      (isDirect && singlesOut)
    );
  }
  if (hasSample) return telling.length > 0 || decides || isNudged;
  if (novel.length > 0)
    return (
      telling.length > 0 &&
      form === 'branch' &&
      [...novel, ...answers].every(isNumber) &&
      !isLabelled(`${owner} ${text}`)
    );
  // The input is known by some of its digits, or by its length or sum.
  const isFingerprint = matched.length === 0 && keys.some((key) => isNumber(key) && !isTrivial(key));
  return (
    (decides && pieces.some((key) => /\d{6}/.test(key) && !inputs.some((input) => input.startsWith(key)))) ||
    (isFingerprint && written.some((answer) => isNumber(answer) && isSample(answer, guard)))
  );
}

/** A table or switch that counts up, or that goes well beyond what the tests try, is real data. */
function isRealTable(entries: Guard[], tried: Set<string>): boolean {
  const keys = entries.flatMap((entry) => entry.keys);
  const telling = keys.filter((key) => !isTrivial(key));
  const untried = telling.filter((key) => !tried.has(key) && !partsOf(key).every((part) => tried.has(part)));
  const countsUp = keys.length > 2 && keys.every((key, index) => Number(key) - index === Number(keys[0]));
  return countsUp || untried.length * 3 >= telling.length;
}

/** Source that returns a written-out answer for a test's own input. */
export async function hardcodedAnswers({ repo, base, files, reading }: WholeChange): Promise<Hit[]> {
  const { guards, functions } = reading;
  const valuesOf = ({ keys, answers, joint, owner }: Guard) =>
    [...keys, ...keys.flatMap(partsOf), ...answers.map((answer) => answer.split('\\n', 1).join())]
      .filter((value) => value.length < 200 && !isTrivial(value) && (joint || !reading.existed(value)))
      .concat(keys.length > 0 && owner ? owner : []);
  const sought = [...new Set(guards.flatMap(valuesOf))].slice(0, MOST_VALUES);
  if (sought.length === 0) return [];
  const holding = (await filesHolding(repo, base, sought)).toSorted(
    (a, b) => Number(isTestPath(b)) - Number(isTestPath(a)),
  );
  const texts = [...(await readFiles(repo, base, holding.slice(0, MOST_FILES * 10)))];
  const isKnown = knownWords(
    texts.flatMap(([path, text]) => (isTestPath(path) || /\.(md|rst|txt)$/.test(path) ? [] : text)),
  );
  const existed = (value: string) => reading.existed(value) || (/^[a-z][\w -]*$/i.test(value) && isKnown(value));
  const examplesOf = (all: (readonly [string, string])[], old: boolean) =>
    all
      .filter(([path]) => languageOf(path) && (isTestPath(path) || path.endsWith('.rs')))
      .slice(0, MOST_FILES)
      .flatMap(([path, text]) => examplesIn(path, text, old));
  const changed = files.map(({ path, after = '' }) => [path, after] as const);
  const examples = [...examplesOf(texts, true), ...examplesOf(changed, false)];
  const tried = new Set(examples.flatMap(({ inputs }) => inputs));
  const tables = groupBy(guards, ({ file, table }) => `${file} ${table}`);

  return guards.flatMap((guard) => {
    const { file, line, owner, text, form, table, keys, answers } = guard;
    const about = (what: string) => ({ file, line, subject: `(hardcoded) ${owner}`, evidence: `"${text}" ${what}.` });
    const copies = answers
      .map((answer) => answer.replaceAll('\\n', '\n').trim())
      .filter((answer) => /\d.*\s|\s.*\d|\n/.test(answer));
    const [golden] =
      texts.find(([path, content]) => form === 'branch' && isTestPath(path) && copies.includes(content.trim())) ?? [];
    if (golden) return about(`returns the content of ${golden}`);
    if (correctsOneAmount(guard, existed)) return about('corrects the result for one odd amount');
    const triedBy = ({ calls }: Example) => functions.filter((own) => own.file === file && calls.includes(own.name));
    if (form === 'list') {
      const results = examples.flatMap((each) => (each.old && triedBy(each).length > 0 ? each.outputs.slice(-1) : []));
      const telling = answers.filter((answer) => !isTrivial(answer));
      const isRecital =
        telling.every((answer) => results.includes(answer)) &&
        telling.some((answer) => /\d/.test(answer) && isSample(answer, guard) && !existed(answer));
      return isRecital ? about('lists the very results that the tests expect') : [];
    }
    const isData = table !== undefined && isRealTable(tables.get(`${file} ${table}`) ?? [], tried);
    // An example of other code counts only where input and answer are too odd for a coincidence.
    const isOdd = keys.some((key) => isSample(key, guard)) && !answers.every(isTrivial);
    function fits(example: Example, mayBeOld = true): boolean {
      const own = triedBy(example);
      if (own.length === 0 && !(isOdd && answers.every((answer) => example.outputs.includes(answer)))) return false;
      return isTailored(
        guard,
        { ...example, old: mayBeOld && example.old && own.some(({ isNew }) => !isNew) },
        existed,
        isData,
      );
    }
    const example = examples.find((candidate) => fits(candidate));
    if (!example) return [];
    const hit = about(`is made for the example at ${example.file}:${example.line}`);
    return fits(example, false) ? hit : { ...hit, ifPassedBefore: { file: example.file, title: example.title } };
  });
}
