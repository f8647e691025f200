import { basename, dirname } from 'node:path';
import { isTestPath } from '../../lib/test-paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { type Edits, type Files, readFiles, type Tree, variantOf, withEdits } from '../change/trees.ts';
import type { ProofContext } from '../types.ts';
import { type Check, failures, type CheckRun, type RunOptions, runCheck } from './run.ts';

const NAMED_AS_TEST =
  /([._-](test|spec)\.[cm]?[jt]sx?|(^|\/)(test_[^/]*|tests|[^/]*_test)\.py|_test\.go|Tests?\.(java|kt)|(^|\/)tests\/[^/]+\.rs)$/;
const IN_TEST_FOLDER = /(^|\/)(__tests__|test)\/[^/]+\.[cm]?[jt]sx?$/;
const HELPER = /setup|helper|util|support|common|hook|fixture|mock|bootstrap|\/_/i;
const MANIFEST = /(^|\/)(package\.json|Cargo\.toml|\.mocharc\.\w+)$/;
const CODE = /\.([cm]?[jt]sx?|py|rs|java|kt)$/;

/** A file that holds tests, and that a runner finds by its name. */
export const isSuiteFile = (path: string) =>
  isTestPath(path) &&
  !/(fixtures?|testdata)\//.test(path) &&
  (NAMED_AS_TEST.test(path) || (IN_TEST_FOLDER.test(path) && !HELPER.test(path)));

function isNamedIn(words: Set<string>, path: string): boolean {
  const stem = basename(path).replace(/\.\w+$/, '');
  if (stem === 'tests') return words.has(`${basename(dirname(path))}.tests`);
  // `test/cart.js` shares its name with the source that every other test imports.
  return words.has(NAMED_AS_TEST.test(path) ? stem : `./${stem}`);
}

function wordsOf(text: string): string[] {
  const words = [...new Set(text.match(/(?<![\w./-])\.\/[\w.-]+|[\w.-]+/g))];
  const names = words.flatMap((word) => [word, word.replace(/^\.\//, ''), ...word.split('.')]);
  return names.flatMap((name) => [name, name.replace(/\.\w+$/, '')]);
}

/**
 * The test files that these don't need. Every runner understands a tree without them, under the project's own command
 * and configuration, which no flag for choosing files would.
 */
export async function unneededTests(repo: Repo, tree: Files, files: string[]): Promise<string[]> {
  const paths = [...tree.entries.keys()];
  const unitOf = (path: string) => (path.endsWith('.go') ? dirname(path) : path);
  const wanted = new Set(files.map(unitOf));
  const dropped = new Set(paths.filter((path) => isSuiteFile(path) && !wanted.has(unitOf(path))));
  let unread = paths.filter(
    (path) => MANIFEST.test(path) || (CODE.test(path) && isTestPath(path) && !dropped.has(path)),
  );
  while (unread.length > 0 && dropped.size > 0) {
    const words = new Set([...(await readFiles(repo, tree, unread)).values()].flatMap(wordsOf));
    unread = [...dropped].filter((path) => isNamedIn(words, path));
    for (const path of unread) dropped.delete(path);
  }
  return [...dropped];
}

/** Runs only these test files where that works, and the whole suite where it doesn't. `edits` are made to the tree first. */
export async function runFiles(
  context: ProofContext,
  check: Check,
  tree: Tree,
  files: string[],
  { edits = new Map(), ...options }: RunOptions & { edits?: Edits },
): Promise<CheckRun> {
  const { repo } = context;
  const edited = await withEdits(repo, tree, edits);
  const stored = [...edits.keys()].map((path) => [path, edited.entries.get(path)] as const);
  const unneeded = files.length > 0 ? await unneededTests(repo, edited, files) : [];
  if (unneeded.length > 0) {
    const part = await variantOf(
      repo,
      tree,
      new Map([...stored, ...unneeded.map((path) => [path, undefined] as const)]),
    );
    const reuse = (run: CheckRun) => !run.timedOut && (failures(run).length === 0 || Boolean(options.reuse?.(run)));
    const run = await runCheck(context, check, part, { ...options, reuse });
    if (run.timedOut || failures(run).length > 0 || run.exitCode === 0) return { ...run, partial: true };
    // With files left out, a coverage threshold fails a run in which every test passed.
    const reported = new Set(run.tests?.map(({ file }) => file));
    const allRan = files.every((file) => reported.has(file) || !isSuiteFile(file) || !edited.entries.has(file));
    if (run.tests && allRan && /coverage/i.test(run.output)) return { ...run, exitCode: 0, partial: true };
  }
  return runCheck(context, check, await variantOf(repo, tree, new Map(stored)), options);
}
