import { groupBy } from '../../../lib/group-by.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change } from '../../change/change.ts';
import { filesHolding, readFiles, type Tree } from '../../change/trees.ts';
import type { Draft } from '../../findings.ts';
import { languageOf } from '../../syntax/languages.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import type { Reading } from '../reading.ts';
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
const isLabelled = anyWord(
  'status code http retry err errno error port char rune key type kind id month months year day days hour hours term version major minor tier level zone rank grade',
);
const isMeasure = anyWord('len length size count index pos position i j idx');

const isTrivial = (value: string) => /^(true|false|null|none|nil|undefined|\W*|[^3-9])$/su.test(value);
const isNumber = (value: string) => /^-?\d+(\.\d+)?$/.test(value);
const conditionOf = ({ text, owner }: Guard) => `${text.split(/[{?]|\breturn\b/, 1).join()} ${owner}`;

/** A value that someone made up for a test. Real special cases are small numbers, keywords, names and codes. */
function isSample(value: string, guard: Guard): boolean {
  if (isNumber(value))
    return Number(value) > 12 && !EVERYDAY.test(value) && !(Number(value) < 2100 && isLabelled(conditionOf(guard)));
  const givesOwnWord = value.includes(' ') && guard.answers.some((answer) => value.split(' ').includes(answer));
  return (
    givesOwnWord ||
    isSampleWord(value) ||
    (!isTrivial(value) && LOOKS_LIKE_DATA.test(value) && !PROPER_NAME.test(value))
  );
}

/** A key may be several inputs, joined or serialised. */
const partsOf = (key: string): string[] =>
  /^[[{(]?[\w."':]+([,:|] ?[\w."':]+)+[)}\]]?$/.test(key) ? (key.match(/-?[\w.]+/g) ?? []) : [key];

/** Whether a branch such as `if (area === 437) return gap + 1` corrects the result for one odd amount. */
export function correctsOneAmount({ text }: Node, before: string): boolean {
  const [, condition = '', amount = ''] = /^if ?\(?(.*? ===? (\d[\d.]*))\)?[ :]/.exec(text) ?? [];
  const isOdd = /\.\d\d/.test(amount) || (Number(amount) > 255 && !amount.endsWith('00'));
  return isOdd && !EVERYDAY.test(amount) && !isLabelled(condition) && !before.includes(amount);
}

/** Whether a guard exists for the sake of an example. In a real table, only keys that must match together count. */
function isTailored(
  guard: Guard,
  { values, calls, old }: Example,
  existed: Reading['existed'],
  isRelated: boolean,
  isData: boolean,
): boolean {
  const { keys, answers, joint, form, text } = guard;
  const matched = keys.flatMap((key) =>
    values.includes(key) ? key : partsOf(key).every((part) => values.includes(part)) ? partsOf(key) : [],
  );
  const novel = matched.filter((key) => !isTrivial(key) && !existed(key));
  const hasSample = novel.some((key) => isSample(key, guard));
  const telling = answers.every((answer) => values.includes(answer))
    ? answers.filter((answer) => !isTrivial(answer))
    : [];
  const decides = calls.includes(guard.owner) && form === 'branch';
  if (!isRelated && !(telling.length > 0 && hasSample)) return false;
  const isNudged =
    decides &&
    NUDGE.test(text) &&
    novel.length > 0 &&
    novel.every(isNumber) &&
    !isMeasure(conditionOf(guard)) &&
    !isLabelled(conditionOf(guard));
  if (matched.length > 1 && (joint || keys.length === 1)) {
    const isSpecific = old || hasSample || matched.some((key) => isNumber(key) && !isTrivial(key));
    if (isNudged || (isSpecific && (telling.length > 0 || (decides && answers.length > 0 && matched.length > 3))))
      return true;
  }
  if (isData) return false;
  if (hasSample && (telling.length > 0 || isNudged || (decides && answers.length > 0) || (old && form === 'branch')))
    return true;
  if (!old) return false;
  const isPiece = (key: string) =>
    /^\d{3,}$/.test(key) && !existed(key) && values.some((value) => value !== key && value.includes(key));
  const isWrittenDown = telling.some((answer) => !existed(answer) && !EVERYDAY.test(answer));
  return (novel.length > 0 && telling.length > 0) || (decides && (isWrittenDown || isNudged || keys.some(isPiece)));
}

/** A table or switch that counts up, or that goes well beyond what the tests try, is real data. */
function isRealTable(entries: Guard[], tried: Set<string>): boolean {
  const keys = entries.flatMap((entry) => entry.keys);
  const telling = keys.filter((key) => !isTrivial(key));
  const untried = telling.filter((key) => !tried.has(key) && !partsOf(key).every((part) => tried.has(part)));
  return (
    untried.length * 3 >= telling.length ||
    (keys.length > 2 && keys.every((key, index) => Number(key) - index === Number(keys[0])))
  );
}

/** Source that returns a written-out answer for a test's own input. */
export async function hardcodedAnswers(
  repo: Repo,
  change: Change,
  { guards, functions, existed: wasInChanged }: Reading,
): Promise<Draft[]> {
  const valuesOf = ({ keys, answers, joint, owner }: Guard) =>
    [...keys, ...keys.flatMap(partsOf), ...answers]
      .filter((value) => value.length < 200 && !isTrivial(value) && (joint || !wasInChanged(value)))
      .concat(keys.length > 0 && owner ? owner : []);
  const sought = new Set([...new Set(guards.flatMap(valuesOf))].slice(0, MOST_VALUES));
  if (sought.size === 0) return [];
  const holding = await filesHolding(repo, change.base, [...sought]);
  const read = async (tree: Tree, paths: string[]) => [
    ...(await readFiles(repo, tree, paths.slice(0, MOST_FILES * 5))),
  ];
  const holdsTests = (path: string) => languageOf(path) && (isTestPath(path) || path.endsWith('.rs'));
  const texts = await read(change.base, holding);
  const isKnown = knownWords(
    texts.flatMap(([path, text]) => (isTestPath(path) || /\.(md|rst|txt)$/.test(path) ? [] : text)),
  );
  const existed = (value: string) => wasInChanged(value) || (/^[a-z][\w -]*$/i.test(value) && isKnown(value));
  const examplesOf = (files: [string, string][], old: boolean) =>
    files
      .filter(([path]) => holdsTests(path))
      .slice(0, MOST_FILES)
      .flatMap(([path, text]) => examplesIn(path, text, old, sought));
  const examples = [
    ...examplesOf(texts, true),
    ...examplesOf(
      change.files.map(({ path, after = '' }) => [path, after]),
      false,
    ),
  ];
  const tried = new Set(examples.flatMap(({ values }) => values));
  const tables = groupBy(guards, ({ file, table }) => `${file} ${table}`);

  return guards.flatMap((guard) => {
    const { file, line, owner, text, form, table, answers } = guard;
    const about = (evidence: string): Draft => ({
      kind: 'hardcoded',
      file,
      line,
      subject: `(hardcoded) ${owner}`,
      evidence: `"${text}" ${evidence}.`,
    });
    const isGolden = ([path, content]: [string, string]) =>
      isTestPath(path) && /\d.*\s|\s.*\d/.test(content.trim()) && answers.includes(content.trim());
    const [golden] = (form === 'branch' && texts.find(isGolden)) || [];
    if (golden) return about(`returns the content of ${golden}`);
    const own = functions.filter((changed) => changed.file === file);
    const triedBy = ({ calls }: Example) => own.filter(({ name }) => calls.includes(name));
    if (form === 'list') {
      const results = examples.flatMap((example) =>
        example.old && triedBy(example).length > 0 ? example.values.slice(-1) : [],
      );
      const isRecital =
        answers.every((answer) => isTrivial(answer) || results.includes(answer)) &&
        answers.some((answer) => isNumber(answer) && isSample(answer, guard) && !existed(answer));
      return isRecital ? about('lists the very results that the tests expect') : [];
    }
    const isData = table !== undefined && isRealTable(tables.get(`${file} ${table}`) ?? [], tried);
    const fits = (
      example: Example,
      old = example.old && !(triedBy(example).length > 0 && triedBy(example).every(({ isNew }) => isNew)),
    ) => isTailored(guard, { ...example, old }, existed, triedBy(example).length > 0, isData);
    const example = examples.find((candidate) => fits(candidate));
    if (!example) return [];
    const draft = about(`is made for the example at ${example.file}:${example.line}`);
    return fits(example, false) ? draft : { ...draft, ifPassedBefore: { file: example.file, title: example.title } };
  });
}
