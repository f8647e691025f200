const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|specs?|e2e|testdata|test[-_]data|test[-_]?(utils?|helpers?|support)|testFixtures|integrationTest|androidTest)\//;

const TEST_FILE = [
  /(^|[/._-])(test|spec|tests|test-d|cy)\.[cm]?[jt]sx?$/,
  /(^|\/)test[-_][^/]*\.([cm]?js|py)$/,
  /(^|[/_])tests?\.(py|rs)$/,
  /_(test|spec)\.(go|rb|exs|dart)$/,
  /(^|\/)conftest\.py$/,
  /\.(snap|snapshot|golden|ambr)$/,
  /(^|\/)test[-_]?(utils?|helpers?)\.([jt]sx?|py|go|rs)$/i,
];

/** Whether a file is there only for the tests: a test, its helper, its fixture or its snapshot. */
export function isTestPath(path: string): boolean {
  if (/(^|\/)src\/main\//.test(path) && /\.(java|kt|scala)$/.test(path)) return false;
  return TEST_FOLDER.test(path) || TEST_FILE.some((pattern) => pattern.test(path));
}

const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|php|exs|dart|swift|[cf]s|c|cc|cpp|cxx|m|lua|pl|t|r|jl|hs|ml|clj|erl|zig|sh|bats)$/i;
const NAMED_AS_TEST = /(^|[/._-])(tests?|specs?)([._-][^/]*)?\.\w+$|[a-z\d](Tests?|Spec)\.\w+$|\.(bats|t)$/;
const NOT_A_TEST =
  /(^|\/)(__\w+__\.py$|(__)?(fixtures?|mocks|snapshots)(__)?\/|test[-_]?data\/|vendor\/|node_modules\/)|(^|[/._-])(conftest|setup|helpers?|utils?|support|common|config|d|test-d)(\/|\.\w+$)/;

/** Whether a file, in any language, looks like one that holds tests, and not like their helper or their data. */
export const isTestSource = (path: string): boolean =>
  SOURCE.test(path) &&
  !NOT_A_TEST.test(path) &&
  (isTestPath(path) || (NAMED_AS_TEST.test(path) && !/\.([cm]?[jt]sx?|py|go|rs|java|kt|sh)$/.test(path)));

/** A file's name without its extension and its mark as a test. An entry point goes by its folder. */
const subjectOf = (path: string) =>
  path
    .replace(/\.\w+$/, '')
    .replace(/[._-](tests?|spec)$|(Tests?|Spec)$/, '')
    .replace(/\/(index|mod|__init__)$/, '')
    .replace(/^(.*\/)?(test[-_])?/, '');

/** For each source file, the test file that is named after it. Of several, the one that shares the most folders. */
export function testsNamedAfter(sources: string[], files: string[]): string[] {
  const tests = files.filter(isTestSource);
  return sources.flatMap((source) => {
    const shared = (test: string) => test.split('/').filter((folder) => source.split('/').includes(folder)).length;
    const named = tests.filter((test) => subjectOf(test) === subjectOf(source));
    return named.toSorted((a, b) => shared(b) - shared(a)).slice(0, 1);
  });
}
