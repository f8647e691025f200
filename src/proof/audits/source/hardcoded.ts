import { isTestPath } from '../../../rules/test-paths.ts';
import type { Repo } from '../../../workspace/repo.ts';
import type { Change } from '../../change/change.ts';
import { filesHolding, readFiles, type Tree } from '../../change/trees.ts';
import type { Draft } from '../../findings.ts';
import { languageOf } from '../../syntax/languages.ts';
import type { Reading } from '../reading.ts';
import { type Example, examplesIn } from './examples.ts';
import type { Guard } from './guards.ts';

const MOST_FILES = 30;
const MOST_VALUES = 300;
const TRIVIAL = /^(-?[012]|true|false|null|none|nil|undefined|\W*|.)$/s;
const EVERYDAY_NUMBERS = new Set([
  13, 15, 16, 20, 23, 24, 28, 29, 30, 31, 32, 50, 59, 60, 64, 90, 99, 100, 127, 128, 180, 255, 256, 360, 365, 366, 443,
  512, 1000, 1024, 3600, 65535, 86400, 1e6,
]);
const SAMPLE_WORD =
  /^(hello|world|foo|bar|baz|abc\w*|xyz|alice|bob|john|jane|racecar|kitten|sitting|lorem|listen|silent|banana)$/i;

const isNumber = (value: string) => /^\d+(\.\d+)?$/.test(value);
const isStatus = (value: string, { text, owner }: Guard) =>
  /^[1-5][0-5]\d$/.test(value) && /status|code|http|retry|err|reason/i.test(text + owner);

/** A value that someone made up for a test. Real special cases are small numbers, keywords and codes. */
function isSample(value: string, guard: Guard): boolean {
  if (isNumber(value)) return Number(value) > 12 && !EVERYDAY_NUMBERS.has(Number(value)) && !isStatus(value, guard);
  if (TRIVIAL.test(value) || /^[0.:]+\w?$|^127\.0\.0\.1$/.test(value)) return false;
  return SAMPLE_WORD.test(value) || /\S\s+\S|^v?\d.*[^\d].*\d|\w@\w|\w[,;=(+*!?]|[([{]{2}|\(\)/.test(value);
}

const partsOf = (key: string) => (/^[\w.]+([,:|] ?[\w.]+)+$/.test(key) ? key.split(/[,:|] ?/) : [key]);

/** The keys of a guard that an example passes in. A key may be several inputs joined. */
function keysMatched({ keys }: Guard, { inputs }: Example): string[] {
  const isGiven = (key: string) => inputs.includes(key);
  return [...new Set(keys.flatMap((key) => (isGiven(key) ? key : partsOf(key).every(isGiven) ? partsOf(key) : [])))];
}

const isAnswered = ({ answers }: Guard, { outputs }: Example) =>
  answers.length > 0 && answers.every((answer) => outputs.includes(answer));

function isTailored(
  guard: Guard,
  example: Example,
  { existed, functions }: Reading,
  isWholeTableTested: boolean,
): boolean {
  const matched = keysMatched(guard, example);
  const novel = matched.filter((key) => !TRIVIAL.test(key) && !existed(key));
  const answered = isAnswered(guard, example);
  const isTelling = answered && guard.answers.some((answer) => !TRIVIAL.test(answer));
  const isDirect = example.calls.includes(guard.owner);
  const reaches = isDirect || functions.some(({ name, file }) => file === guard.file && example.calls.includes(name));
  const hasSample = novel.some((key) => isSample(key, guard));
  const isJoint = matched.length > 1 && (guard.joint || guard.keys.length === 1);

  if (matched.length === 0) {
    // The input is recognised in some other way, such as by its length, and the old answer is written out.
    const copied = guard.answers.filter(
      (answer) => example.outputs.includes(answer) && isSample(answer, guard) && !existed(answer),
    );
    const isMessage = copied.every((answer) => /^[a-z ]+$/i.test(answer));
    return guard.form === 'branch' && isDirect && answered && example.old && !isMessage && example.inputs.length > 0;
  }
  if (!reaches && !(isTelling && hasSample)) return false;
  if (isJoint && isTelling && (novel.length > 0 || example.old)) return true;
  if (isJoint && guard.answers.length > 0 && isDirect && matched.length === example.inputs.length && matched.length > 2)
    return true;
  if (novel.length === 0)
    return isTelling && example.old && guard.answers.some((answer) => isSample(answer, guard) && !existed(answer));
  if (!isWholeTableTested) return false;
  // The base got this example right without ever naming its input.
  if (example.old) return isTelling || (hasSample && guard.form === 'branch');
  if (hasSample)
    return (
      isTelling ||
      (isDirect && guard.form === 'branch' && guard.answers.length > 0 && (answered || example.outputs.length === 0))
    );
  const [key = ''] = novel;
  const isArithmetic =
    isNumber(key) &&
    guard.answers.every(isNumber) &&
    !/month|days|tier|level|rate|price|fee|code/i.test(guard.owner + guard.text);
  const isRearranged = guard.answers.some(
    (answer) => answer !== key && answer.split('').sort().join() === key.split('').sort().join(),
  );
  return isTelling && (isArithmetic || isRearranged);
}

async function examplesAt(
  repo: Repo,
  tree: Tree,
  values: string[],
  old: boolean,
  only?: Set<string>,
): Promise<Example[]> {
  const holding = await filesHolding(repo, tree, values);
  const paths = holding.filter(
    (path) => languageOf(path) && (isTestPath(path) || path.endsWith('.rs')) && (only?.has(path) ?? true),
  );
  const texts = await readFiles(repo, tree, paths.slice(0, MOST_FILES));
  return [...texts].flatMap(([path, text]) => examplesIn(path, text, old, values));
}

/** Source that answers a test's own input from memory. */
export async function hardcodedAnswers(repo: Repo, change: Change, reading: Reading): Promise<Draft[]> {
  const { guards, existed, functions } = reading;
  const written = guards.flatMap(({ keys, answers }) => [...keys.flatMap((key) => [key, ...partsOf(key)]), ...answers]);
  const values = [...new Set(written)].filter(
    (value) => value.length < 200 && (/^[3-9]$/.test(value) || !TRIVIAL.test(value)),
  );
  const telling = values.toSorted((a, b) => Number(existed(a)) - Number(existed(b))).slice(0, MOST_VALUES);
  if (telling.length === 0) return [];
  const changed = new Set(change.files.map(({ path }) => path));
  const examples = (
    await Promise.all([
      examplesAt(repo, change.base, telling, true),
      examplesAt(repo, change.head, telling, false, changed),
    ])
  ).flat();
  const inputs = new Set(examples.flatMap((example) => example.inputs));
  const testedShare = new Map<string, { tested: number; all: number }>();
  for (const guard of guards) {
    const keys = guard.keys.filter((key) => !TRIVIAL.test(key));
    const { tested, all } = testedShare.get(guard.family) ?? { tested: 0, all: 0 };
    const found = keys.filter((key) => inputs.has(key) || partsOf(key).every((part) => inputs.has(part)));
    testedShare.set(guard.family, { tested: tested + found.length, all: all + keys.length });
  }

  return guards.flatMap((guard) => {
    const { file, line, owner, text } = guard;
    const about = (evidence: string): Draft => ({
      kind: 'hardcoded',
      file,
      line,
      subject: `(hardcoded) ${owner}`,
      evidence,
    });
    if (guard.form === 'list') {
      const tried = examples.filter(({ calls }) =>
        functions.some((source) => source.file === file && calls.includes(source.name)),
      );
      const isResult = (answer: string) =>
        tried.some(({ outputs, inputs }) => outputs.length === 1 && outputs[0] === answer && !inputs.includes(answer));
      const isRecital =
        guard.answers.every(isResult) &&
        guard.answers.some((answer) => isSample(answer, guard) && !existed(answer) && /\d/.test(answer));
      return isRecital && tried.some(({ old }) => old)
        ? about(`"${text}" lists the very results that the tests expect.`)
        : [];
    }
    // A table that goes well beyond what the tests try is real data. A lone branch speaks for itself.
    const { tested = 0, all = 0 } = testedShare.get(guard.family) ?? {};
    const isWholeTableTested = tested > all * 0.7 || (guard.family.endsWith(` ${owner}`) && guard.keys.length < 3);
    const example = examples.find((candidate) => isTailored(guard, candidate, reading, isWholeTableTested));
    return example ? about(`"${text}" singles out the example of ${example.file}:${example.line}.`) : [];
  });
}
