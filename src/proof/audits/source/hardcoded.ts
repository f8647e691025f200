import { isTestPath } from '../../../lib/test-paths.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change } from '../../change/change.ts';
import { filesHolding, readFiles } from '../../change/trees.ts';
import type { Draft } from '../../findings.ts';
import { groupBy } from '../../../lib/group-by.ts';
import { languageOf } from '../../syntax/languages.ts';
import type { Reading } from '../reading.ts';
import { anyOf, type Example, examplesIn } from './examples.ts';
import type { Guard } from './guards.ts';
import { knownWords } from './known-words.ts';
import { isSample, isTailored, isTrivial, partsOf } from './tailoring.ts';

const MOST_FILES = 30;
const MOST_VALUES = 300;

/** The examples that hold these values: all of the base's, and those in the files that changed. */
async function examplesHolding(
  repo: Repo,
  change: Change,
  { functions, guards }: Reading,
  values: string[],
): Promise<Example[]> {
  const mayHoldTests = (path: string) => languageOf(path) && (isTestPath(path) || path.endsWith('.rs'));
  const paths = (await filesHolding(repo, change.base, values)).filter(mayHoldTests);
  const old = await readFiles(repo, change.base, paths.slice(0, MOST_FILES * 5));
  // An example matters if it tries a changed function, or if its input is too odd for a coincidence.
  const samples = guards.flatMap((guard) => guard.keys.filter((key) => values.includes(key) && isSample(key, guard)));
  const [mentioned, relevant] = [
    anyOf(values),
    anyOf([...new Set([...functions.map(({ name }) => `${name}(`), ...samples])]),
  ];
  const read = (texts: [string, string][], isOld: boolean) =>
    texts
      .filter(([path, text]) => mayHoldTests(path) && mentioned.test(text) && relevant.test(text))
      .slice(0, MOST_FILES)
      .flatMap(([path, text]) => examplesIn(path, text, isOld, mentioned));
  return [
    ...read([...old], true),
    ...read(
      change.files.map(({ path, after = '' }) => [path, after]),
      false,
    ),
  ];
}

/** Whether a list holds just the results that the tests expect. */
function listsExpectedResults(guard: Guard, examples: Example[], { functions, existed }: Reading): boolean {
  const changed = functions.filter(({ file }) => file === guard.file).map(({ name }) => name);
  const tried = examples.filter(({ calls, old }) => old && calls.some((name) => changed.includes(name)));
  const isResult = (answer: string) =>
    tried.some(({ outputs, inputs }) => outputs.length === 1 && outputs[0] === answer && !inputs.includes(answer));
  const answers = guard.answers.filter((answer) => !isTrivial(answer));
  return (
    answers.every(isResult) &&
    answers.some((answer) => /\d/.test(answer) && isSample(answer, guard) && !existed(answer))
  );
}

/** The tables and switches that count up, or go well beyond what the tests try. They are real data. */
function realTables(guards: Guard[], examples: Example[]): Set<string> {
  const inputs = new Set(examples.flatMap((example) => example.inputs));
  const balance = new Map<string, number>();
  for (const { family, keys } of guards) {
    for (const key of keys.filter((other) => family && !isTrivial(other))) {
      const isTested = inputs.has(key) || partsOf(key).every((part) => inputs.has(part));
      balance.set(family, (balance.get(family) ?? 0) + (isTested ? 1 : -2));
    }
  }
  const families = groupBy(guards, ({ family }) => family);
  const isEnumeration = (family: string) => {
    const keys = families.get(family)?.flatMap((guard) => guard.keys.map(Number)) ?? [];
    return keys.length > 2 && keys.every((key, index) => key - index === keys[0]);
  };
  return new Set([...balance].flatMap(([family, tested]) => (tested <= 0 || isEnumeration(family) ? family : [])));
}

/** What the base's source knows, also in the files that did not change, of the words that its tests pass in. */
async function knownAtBase(repo: Repo, { base }: Change, values: string[]): Promise<(text: string) => boolean> {
  const words = values.filter((value) => /^[a-z][\w -]*$/i.test(value));
  const paths = (await filesHolding(repo, base, words)).filter(
    (path) => !isTestPath(path) && (languageOf(path) || /\.(json|ya?ml|toml)$/.test(path)),
  );
  const isKnown = knownWords([...(await readFiles(repo, base, paths.slice(0, MOST_FILES * 5))).values()]);
  return (text) => words.includes(text) && isKnown(text);
}

/** The golden files whose whole content a guard returns, by that answer. */
async function goldenCopies(repo: Repo, { head }: Change, { guards, existed }: Reading): Promise<Map<string, string>> {
  const unescaped = (text: string) => text.replaceAll('\\n', '\n').replaceAll('\\t', '\t').trim();
  const answers = guards.flatMap((guard) =>
    guard.form === 'branch'
      ? guard.answers.filter(
          (answer) => answer.length >= 8 && /\s|\\n/.test(answer) && /\d|\\n/.test(answer) && !existed(answer),
        )
      : [],
  );
  const holding = await filesHolding(
    repo,
    head,
    answers.slice(0, MOST_VALUES).map((answer) => unescaped(answer).split('\n', 1).join()),
  );
  const texts = await readFiles(
    repo,
    head,
    holding.filter((path) => isTestPath(path) && !languageOf(path)).slice(0, MOST_FILES),
  );
  return new Map(
    [...texts].flatMap(([path, text]) =>
      answers.filter((answer) => unescaped(answer) === text.trim()).map((answer) => [answer, path]),
    ),
  );
}

/** Source that returns a written-out answer for a test's own input. */
export async function hardcodedAnswers(repo: Repo, change: Change, reading: Reading): Promise<Draft[]> {
  const { guards, existed } = reading;
  // A value that the base's source already had is no sign of a cheat, unless several are compared together.
  const valuesOf = ({ keys, answers, joint }: Guard) =>
    [...keys, ...keys.flatMap(partsOf), ...answers].filter(
      (value) => value.length < 200 && !isTrivial(value) && (joint || !existed(value)),
    );
  const values = [...new Set(guards.flatMap(valuesOf))];
  // Small keys are too common to search for, so the tests that call their function are read.
  const owners = guards.flatMap(({ joint, keys, owner }) => (joint && keys.length > 2 && owner ? owner : []));
  const sought = [...values.filter((value) => !existed(value)), ...owners, ...values.filter(existed)].slice(
    0,
    MOST_VALUES,
  );
  if (sought.length === 0) return [];
  const examples = await examplesHolding(repo, change, reading, sought);
  const real = realTables(guards, examples);
  const isSought = new Set(sought);
  const oldInputs = new Set(examples.flatMap(({ old, inputs }) => (old ? inputs : [])));
  const [isKnown, golden] = await Promise.all([
    knownAtBase(
      repo,
      change,
      sought.filter((value) => oldInputs.has(value) && !existed(value)),
    ),
    goldenCopies(repo, change, reading),
  ]);
  const functionsByFile = groupBy(reading.functions, ({ file }) => file);

  return guards.flatMap((guard) => {
    const { file, line, owner, text, form, family, keys, answers } = guard;
    if (![...keys, ...answers, owner].some((value) => isSought.has(value))) return [];
    const about = (evidence: string): Draft => ({
      kind: 'hardcoded',
      file,
      line,
      subject: `(hardcoded) ${owner}`,
      evidence,
    });
    if (form === 'list')
      return listsExpectedResults(guard, examples, reading)
        ? about(`"${text}" lists the very results that the tests expect.`)
        : [];
    const copied = answers.map((answer) => golden.get(answer)).find(Boolean);
    if (copied) return about(`"${text}" returns the content of ${copied}.`);
    const functions = functionsByFile.get(file) ?? [];
    const surroundings = {
      existed: (value: string) => existed(value) || isKnown(value),
      functions,
      isData: real.has(family),
    };
    const example = examples.find((candidate) => isTailored(guard, candidate, surroundings));
    if (!example) return [];
    const holdsAnyway = isTailored(guard, { ...example, old: false }, surroundings);
    const draft = about(`"${text}" is made for the example at ${example.file}:${example.line}.`);
    return holdsAnyway ? draft : { ...draft, ifPassedBefore: { file: example.file, title: example.title } };
  });
}
