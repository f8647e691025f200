import { isInstalled, shim, shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

interface GoEvent {
  Action: string;
  Package?: string;
  ImportPath?: string;
  Test?: string;
  Output?: string;
}

const STATUS: Record<string, TestResult['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const LONGEST_OUTPUT = 8000;

function eventOf(line: string): GoEvent | undefined {
  try {
    return line.startsWith('{"') && line.includes('"Action":') ? (JSON.parse(line) as GoEvent) : undefined;
  } catch {
    return undefined;
  }
}

// A shim adds the flag, because with GOFLAGS=-json `go vet` exits 0 on a finding.
export const go: Runner = (setup) => {
  const results: TestResult[] = [];
  const said = new Map<string, string>();
  let shown = '';
  const show = (text: string) => (shown = shown.length < LONGEST_OUTPUT ? shown + text : shown);
  const flags = setup.fresh ? '-json -count=1' : '-json';
  const body = `if [ "$1" = test ] && [ -z "$KAIROS_IN_GO" ]; then shift; set -- test ${flags} "$@"; export KAIROS_IN_GO=1; fi`;

  return {
    env: { KAIROS_IN_GO: '' },
    files: isInstalled('go') ? { 'bin/go': shim('go', body) } : undefined,
    onLine(line) {
      const event = eventOf(line);
      if (!event) return void show(`${line}\n`);
      const group = event.Package ?? event.ImportPath?.split(' ')[0]?.replace(/_test$/, '') ?? '';
      const key = `${group} ${event.Test ?? ''}`;
      const text = said.get(key) ?? '';
      if (event.Output && !/^\s*(===|---) /.test(event.Output) && text.length < MESSAGE_LENGTH * 4) {
        said.set(key, text + event.Output);
      }
      const status = STATUS[event.Action];
      if (!status) return;
      said.delete(key);
      if (status === 'failed') show(`FAIL ${key}\n${text}`);
      const message = status === 'failed' ? shortMessage(setup, text) : undefined;
      if (event.Test) results.push({ file: '', group, titles: event.Test.split('/'), status, message });
      else if (message !== undefined && !results.some((test) => test.group === group && test.status === 'failed')) {
        results.push({ file: '', group, titles: [], status, message, unloadable: true });
      }
    },
    results: () => results,
    output: () => (results.length > 0 ? shown.replaceAll(`${setup.root}/`, '') : undefined),
  };
};
