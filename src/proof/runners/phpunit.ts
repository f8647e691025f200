import { quote } from '../../workspace/commands/quote.ts';
import { isInstalled, readReports, shim } from './reports.ts';
import type { Runner } from './types.ts';

/** PHPUnit and Pest write a report only when a flag asks for one, so shims add it. */
export const phpunit: Runner = (setup) => {
  const addFlag = `[ -n "$KAIROS_IN_PHPUNIT" ] || set -- "$@" --log-junit ${quote(setup.folder)}/$$.phpunit.xml; export KAIROS_IN_PHPUNIT=1`;
  const whenStartingIt = `case "$1" in *bin/phpunit|*bin/pest|*/phpunit.phar) ${addFlag} ;; esac`;
  return {
    env: { KAIROS_IN_PHPUNIT: '' },
    files: {
      ...(isInstalled('php') && { 'bin/php': shim('php', whenStartingIt) }),
      ...(isInstalled('phpunit') && { 'bin/phpunit': shim('phpunit', addFlag) }),
    },
    async results() {
      const reports = readReports(setup, '.phpunit.xml');
      if (reports.length === 0) return [];
      const { readJunit } = await import('./junit.ts');
      return reports.flatMap((xml) => readJunit(setup, xml));
    },
  };
};
