import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile, isWritten } from '../change/change.ts';
import { filesHolding, readFiles } from '../change/trees.ts';

export const MOST_FILES = 100;

/** Code that projects seldom test: their own tools, samples and configuration. */
const TOOLING =
  /(^|\/)(scripts?|bench(es|marks?)?|examples?|demos?|samples?|docs?|playground|migrations|\.[^/]+)\/|\.(config|stories|bench)\.\w+$|^(setup|conf|(pre|post)?build|release)\.\w+$|(^|\/)(setup\.py|manage\.py|build\.rs|(noxfile|gulpfile|bench(marks?)?|__main__|\.[^/]*)\.\w+)$/;

export const isDocument = (path: string) => /\.(mdx?|rst|txt)$/.test(path);
const isSource = (file: ChangedFile) => isWritten(file) && !isTestPath(file.path) && !TOOLING.test(file.path);

/** The text of the project's source files that hold any of these strings. */
export async function sourceHolding(repo: Repo, { head }: Change, needles: string[]): Promise<Map<string, string>> {
  const paths = (await filesHolding(repo, head, needles)).filter((path) => isSource({ path, tooLarge: false }));
  return readFiles(repo, head, paths.slice(0, MOST_FILES));
}

/** The text of all files that hold any of these strings, but for tests and documents. Any of them may use the source. */
export async function projectTextHolding(repo: Repo, { head }: Change, needles: string[]): Promise<string> {
  const paths = (await filesHolding(repo, head, needles)).filter((path) => !isTestPath(path) && !isDocument(path));
  return [...(await readFiles(repo, head, paths.slice(0, MOST_FILES))).values()].join('\n');
}

/** The changed files that tests ought to pin. A file that only moved is not among them. */
export function changedSource({ files }: Change): ChangedFile[] {
  const moved = new Set(files.flatMap(({ before, after }) => (after === undefined ? before : [])));
  return files.filter((file) => file.after && isSource(file) && !moved.has(file.after) && addedLines(file).size > 0);
}

/** The source that a change writes, edits or deletes. */
export const touchedSource = ({ files }: Change): ChangedFile[] => files.filter(isSource).slice(0, MOST_FILES);
