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
