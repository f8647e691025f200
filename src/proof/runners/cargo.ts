import { isInstalled, shim, shortMessage } from './reports.ts';
import { MESSAGE_LENGTH, type Runner, type TestResult } from './types.ts';

// Cargo names each test program on stderr and the program lists its tests on stdout, unless told to be quiet.
const EVERY_TEST_IN_ORDER = `if [ "$1" = test ]; then
  shift
  for argument do
    shift
    case "$argument" in -q|--quiet|--no-fail-fast) ;; *) set -- "$@" "$argument" ;; esac
  done
  exec "$real" test --no-fail-fast "$@" 2>&1
fi`;

const PROGRAM = /^\s+(?:Running (?:unittests )?(\S+) \(.*\/([\w-]+)-[0-9a-f]+\)|Doc-tests (\S+))$/;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/;
const DOC_TEST = /^(\S+\.rs) - (.*?) ?\(line \d+\)$/;

export const cargo: Runner = (setup) => {
  const results: TestResult[] = [];
  let program: { file: string; group: string; tests: Map<string, TestResult> } | undefined;
  let explaining: TestResult | undefined;

  return {
    env: { CARGO_TERM_COLOR: 'never' },
    files: isInstalled('cargo') ? { 'bin/cargo': shim('cargo', EVERY_TEST_IN_ORDER) } : undefined,
    onLine(line) {
      const [started, file = '', crate, documented] = PROGRAM.exec(line) ?? [];
      if (started) {
        program = { file, group: file.startsWith('src/') ? `${crate}` : file || `${documented}`, tests: new Map() };
      }
      if (!program) return;
      const [, name, outcome] = RESULT.exec(line) ?? [];
      const [, explained] = /^---- (.+) stdout ----$/.exec(line) ?? [];
      if (name) {
        const [, source, item] = DOC_TEST.exec(name) ?? [];
        const status = outcome === 'ok' ? 'passed' : outcome === 'FAILED' ? 'failed' : 'skipped';
        const result: TestResult = source
          ? { file: source, titles: ['doc', ...(item ? item.split('::') : [])], status }
          : { file: program.file, group: program.group, titles: name.split('::'), status };
        program.tests.set(name, result);
        results.push(result);
      } else if (explained || line === 'failures:') {
        explaining = program.tests.get(explained ?? '');
      } else if (explaining && (explaining.message ?? '').length < MESSAGE_LENGTH && !line.startsWith('note: run')) {
        explaining.message = shortMessage(setup, `${explaining.message ?? ''}\n${line}`);
      }
    },
    results: () => results,
  };
};
