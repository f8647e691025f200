import { shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

const RESULT = /^ *\d+\/\d+ Test +#\d+: (.+?) \.* *(Passed|\*\*\*.+?|Subprocess \w+\*\*\*.*?) +[\d.]+ sec$/;

export const ctest: Runner = (setup) => {
  const results: TestResult[] = [];
  // A failed test's output follows its line of result.
  let explaining: TestResult | undefined;
  return {
    env: { CTEST_OUTPUT_ON_FAILURE: '1' },
    onLine(line) {
      const [, name, outcome = ''] = RESULT.exec(line) ?? [];
      if (name) {
        const status = outcome === 'Passed' ? 'passed' : /Skipped|Disabled/.test(outcome) ? 'skipped' : 'failed';
        const result: TestResult = { file: '', titles: [name], status };
        results.push(result);
        explaining = status === 'failed' ? Object.assign(result, { message: outcome.replaceAll('*', '') }) : undefined;
      } else if (/^( +Start +\d+: |\d+% tests passed)/.test(line)) explaining = undefined;
      else if (explaining && (explaining.message ?? '').length < MESSAGE_LENGTH)
        explaining.message = shortMessage(setup, `${explaining.message}\n${line}`);
    },
    results: () => results,
  };
};
