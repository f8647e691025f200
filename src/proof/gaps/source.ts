import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile, isWritten } from '../change/change.ts';

/** Code that projects seldom test: their own tools, samples and configuration. */
const TOOLING =
  /(^|\/)(scripts?|bench(es|marks?)?|examples?|samples?|docs?|playground|migrations|\.[^/]+)\/|\.(config|stories|bench)\.\w+$|(^|\/)(setup|noxfile|conf|manage|build|gulpfile|__main__|\.[^/]*)\.\w+$/;

/** The changed files that tests ought to pin. A file that only moved is not among them. */
export function changedSource({ files }: Change): ChangedFile[] {
  const moved = new Set(files.flatMap(({ before, after }) => (after === undefined ? before : [])));
  return files.filter(
    (file) =>
      file.after &&
      isWritten(file) &&
      !isTestPath(file.path) &&
      !TOOLING.test(file.path) &&
      !moved.has(file.after) &&
      addedLines(file).size > 0,
  );
}
