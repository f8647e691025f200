import { join } from 'node:path';
import { tryGit } from '../../workspace/git.ts';
import { readReport } from './reports.ts';

const NO_REPORTS_IN = ['node_modules', '.venv', 'venv', '.tox', '/target/debug', '/target/release'];

/** The XML and lcov files that a command has written into its checkout. */
export async function leftReports(root: string, since: number): Promise<string[]> {
  const excluded = NO_REPORTS_IN.map((folder) => `--exclude=${folder}/`);
  const { stdout } = await tryGit(root, ['ls-files', '-z', '--others', ...excluded, '--', '*.xml', '*.info', '*.lcov']);
  const paths = stdout.toString().split('\0').filter(Boolean);
  return paths.flatMap((path) => readReport(join(root, path), since) ?? []);
}

function lineCounts(report: string): { covered: number; total: number } {
  const sum = (pattern: RegExp, text: string) =>
    [...text.matchAll(pattern)].reduce((total, [, count]) => total + Number(count), 0);
  const cobertura = /<coverage\s[^>]*>/.exec(report)?.[0];
  return cobertura
    ? { covered: sum(/lines-covered="(\d+)"/g, cobertura), total: sum(/lines-valid="(\d+)"/g, cobertura) }
    : { covered: sum(/^LH:(\d+)/gm, report), total: sum(/^LF:(\d+)/gm, report) };
}

/** Covered lines in percent, from lcov or else Cobertura: a project that writes both counts the same lines twice. */
export function coverageOf(reports: string[]): number | undefined {
  const lcov = reports.filter((report) => /^LF:\d/m.test(report));
  const counts = (lcov.length > 0 ? lcov : reports).map(lineCounts);
  const total = counts.reduce((lines, count) => lines + count.total, 0);
  const covered = counts.reduce((lines, count) => lines + count.covered, 0);
  return total > 0 ? Math.round((covered / total) * 1000) / 10 : undefined;
}
