import { join } from 'node:path';
import { quote } from '../../workspace/commands/quote.ts';
import { JASMINE_REPORTER, MOCHA_REPORTER, NODE_TEST_REPORTER, PRELOAD } from './node-hooks.ts';
import { projectPath, readReports, readResultLines, shim, shortMessage, unlessTorn } from './reports.ts';
import type { Runner, RunSetup, TestResult } from './types.ts';

interface JestFile {
  name: string;
  status: string;
  message?: string;
  assertionResults: { ancestorTitles: string[]; title: string; status: string; failureMessages?: string[] | null }[];
}

/** Vitest writes Jest's format too. */
function readJestReport(setup: RunSetup, report: string): TestResult[] {
  return (JSON.parse(report) as { testResults: JestFile[] }).testResults.flatMap((suite) => {
    const file = projectPath(setup, suite.name);
    const tests = suite.assertionResults.map(
      ({ ancestorTitles, title, status, failureMessages }): TestResult => ({
        file,
        titles: [...ancestorTitles.filter(Boolean), title],
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        message: failureMessages?.[0] && shortMessage(setup, failureMessages[0]),
      }),
    );
    if (suite.status !== 'failed' || tests.some((test) => test.status === 'failed')) return tests;
    const message = shortMessage(setup, (suite.message ?? '').replace('● Test suite failed to run', ''));
    return [...tests, { file, titles: [], status: 'failed', message, unloadable: true }];
  });
}

/**
 * node:test takes its reporters only at start-up, each with a destination, so a shim adds them. The shim also
 * brings the preload back where a script such as cross-env has replaced NODE_OPTIONS.
 */
function nodeShim(folder: string): string {
  const option = (flag: string, file: string) => quote(` ${flag}="${join(folder, file)}"`);
  const ours = option('--test-reporter', 'node-test.cjs') + option('--test-reporter-destination', 'unused');
  return shim(
    'node',
    `real=\${KAIROS_NODE:-$real}
if [ -z "$KAIROS_IN_RUNNER" ]; then
  case "$NODE_OPTIONS" in *preload.cjs*) ;; *) NODE_OPTIONS=$NODE_OPTIONS${option('--require', 'preload.cjs')} ;; esac
  case " $* " in *" --test "*) case "$NODE_OPTIONS" in *node-test.cjs*) ;; *)
    case "$NODE_OPTIONS $*" in
      *--test-reporter-destination*) default= ;;
      *--test-reporter*) default=' --test-reporter-destination=stdout' ;;
      *) default=' --test-reporter=spec --test-reporter-destination=stdout' ;;
    esac
    NODE_OPTIONS=${ours}" $NODE_OPTIONS$default" ;;
  esac ;; esac
  export NODE_OPTIONS
fi`,
  );
}

/** node:test, Jest, Vitest, Mocha and Jasmine. AVA is made to print TAP. */
export const node: Runner = (setup) => ({
  env: { KAIROS_IN_RUNNER: '', KAIROS_NODE: '' },
  files: {
    'bin/node': nodeShim(setup.folder),
    'preload.cjs': PRELOAD,
    'jasmine.cjs': JASMINE_REPORTER,
    'mocha.cjs': MOCHA_REPORTER,
    'node-test.cjs': NODE_TEST_REPORTER,
  },
  results: () => [
    ...readResultLines(setup, '.node.jsonl'),
    ...readReports(setup, '.jest.json').flatMap((report) => unlessTorn(() => readJestReport(setup, report))),
  ],
});
