import { isInstalled, shim, shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

interface GoEvent {
  Action: string;
  Package?: string;
  ImportPath?: string;
  Test?: string;
  Output?: string;
  FailedBuild?: string;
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

const packageOf = (importPath: string) => importPath.trim().replace(/(_test)?( .*)?$/, '');

// A shim adds the flag, because with GOFLAGS=-json `go vet` exits 0 on a finding.
export const go: Runner = (setup) => {
  const results: TestResult[] = [];
  const said = new Map<string, string>();
  // What the compiler said, by package. Before Go 1.24 that is plain text under a line that names the package.
  const compiled = new Map<string, string>();
  let compiling = '';
  let shown = '';
  const show = (text: string) => (shown = shown.length < LONGEST_OUTPUT ? shown + text : shown);
  const flags = setup.fresh ? '-json -count=1' : '-json';
  const body = `if [ "$1" = test ] && [ -z "$KAIROS_IN_GO" ]; then shift; set -- test ${flags} \${KAIROS_TESTS_ONLY:+-vet=off} "$@"; export KAIROS_IN_GO=1; fi`;

  return {
    env: { KAIROS_IN_GO: '' },
    files: isInstalled('go') ? { 'bin/go': shim('go', body) } : undefined,
    onLine(line) {
      const [, unbuilt] = /^FAIL\t(\S+) \[(build|setup) failed\]$/.exec(line) ?? [];
      const event: GoEvent | undefined = unbuilt
        ? { Action: 'fail', Package: unbuilt, FailedBuild: unbuilt }
        : eventOf(line);
      if (!event || event.Action === 'build-output') {
        const text = event?.Output ?? `${line}\n`;
        if (text.startsWith('# ')) compiling = packageOf(event?.ImportPath ?? text.slice(2));
        else if (compiling) compiled.set(compiling, ((compiled.get(compiling) ?? '') + text).slice(0, LONGEST_OUTPUT));
        return void show(text);
      }
      const group = event.Package ?? '';
      const key = `${group} ${event.Test ?? ''}`;
      const text = said.get(key) ?? '';
      if (event.Output && !/^\s*(===|---) /.test(event.Output) && text.length < MESSAGE_LENGTH * 4) {
        said.set(key, text + event.Output);
      }
      const status = STATUS[event.Action];
      if (!status) return;
      said.delete(key);
      if (status === 'failed') show(`FAIL ${key}\n${text}`);
      const isUnbuilt = event.FailedBuild !== undefined || /\[(build|setup) failed\]/.test(text);
      const errors = compiled.get(packageOf(event.FailedBuild ?? group)) ?? [...compiled.values()].join('');
      const message = status === 'failed' ? shortMessage(setup, isUnbuilt ? errors + text : text) : undefined;
      if (event.Test) results.push({ file: '', group, titles: event.Test.split('/'), status, message });
      else if (message !== undefined && !results.some((test) => test.group === group && test.status === 'failed')) {
        results.push({ file: '', group, titles: [], status, message, unloadable: true });
      }
    },
    results: () => results,
    output: () => (results.length > 0 ? shown.replaceAll(`${setup.root}/`, '') : undefined),
  };
};
