import { shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
const FILE = /^(\S.*\.[cm]?[jt]sx?):$/;

/** `bun test` is read from what it prints, since a package's script starts it without looking at PATH. */
export const bun: Runner = (setup) => {
  const results: TestResult[] = [];
  let isRunning = false;
  let file = '';
  // A failure's error comes before its line of result.
  let error: string | undefined;
  let isBetweenTests = false;

  return {
    onLine(line) {
      if (line.startsWith('bun test v')) isRunning = true;
      // The summary lists failed and skipped tests again.
      if (/^(\d+ tests? (failed|skipped|todo):| *\d+ pass)$/.test(line)) isRunning = false;
      if (!isRunning) return;
      const [, outcome, name = ''] = RESULT.exec(line) ?? [];
      file = FILE.exec(line)?.[1] ?? file;
      if (line === '# Unhandled error between tests') isBetweenTests = true;
      if (outcome) {
        const status = outcome === 'pass' ? 'passed' : outcome === 'fail' ? 'failed' : 'skipped';
        const message = status === 'failed' ? shortMessage(setup, error ?? '') : undefined;
        results.push({ file, titles: name.split(' > '), status, message });
        error = undefined;
      } else if (/^(\w*Error|error): /.test(line) && isBetweenTests) {
        results.push({ file, titles: [], status: 'failed', message: shortMessage(setup, line), unloadable: true });
        isBetweenTests = false;
      } else if (error !== undefined || /^(\w*Error|error): /.test(line)) {
        error = `${error ?? ''}${line}\n`.slice(0, MESSAGE_LENGTH);
      }
    },
    results: () => results,
  };
};
