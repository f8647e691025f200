import type { CheckRun } from '../../checks/run.ts';
import type { TestResult } from '../../runners/types.ts';
import { declaredTitle } from '../../test-names.ts';
import type { Test } from '../tests/facts.ts';

export const executed = (run: CheckRun | undefined): TestResult[] =>
  run?.tests?.filter(({ status, titles }) => status !== 'skipped' && titles.length > 0) ?? [];

/** The title in the test's declaration, which all its rows and subtests share. */
export const titleOf = ({ file, titles }: TestResult): string =>
  declaredTitle((file.endsWith('.go') ? titles[0] : titles.at(-1)) ?? '');

/** Whether any of these results is of a declared test. One with a computed title is known only by its file. */
export function amongResults(results: TestResult[]): (test: Pick<Test, 'file' | 'title'>) => boolean {
  const keys = new Set(
    results.flatMap(({ file, titles }) =>
      ['', ...titles, ...titles.map(declaredTitle)].map((title) => `${file}\0${title}`),
    ),
  );
  return ({ file, title }) => keys.has(`${file}\0${title}`) || keys.has(`\0${title}`);
}
