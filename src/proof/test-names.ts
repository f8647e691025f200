import picomatch from 'picomatch';
import { asWritten } from '../lib/writable-paths.ts';
import { fixedParts, namesTest, wordsOf } from '../lib/test-titles.ts';
import type { TestResult } from './runners/types.ts';

type Named = Pick<TestResult, 'file' | 'titles'>;

export { declaredTitle } from '../lib/test-titles.ts';

/** Matches paths against globs. A folder matches everything in it. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const cleaned = globs.map((glob) => glob.trim().replace(/^\.\/|\/+$/g, '')).filter(Boolean);
  const patterns = cleaned.flatMap((glob) => (glob === '.' ? '**' : [glob, `${glob}/**`]));
  const matches = picomatch([...patterns, ...patterns.map(asWritten)], { dot: true });
  return (path) => cleaned.includes(path) || (path !== '' && matches(path));
}

/** A suite's name matches every test in it. */
const hasTitle = ({ file, titles }: Named, name: string): boolean =>
  titles.some((_, last) => namesTest(name, titles.slice(0, last + 1), file));

/** Matches the tests that a name stands for: `title`, `suite > title`, or either after `file::`, as written or as run. */
export function testMatcher(name: string): (test: Named) => boolean {
  const [, path, title] = /^(\S*[./*]\S*?)\s*::\s*(.+)$/s.exec(name.trim()) ?? [];
  // A title that is all placeholders would stand for every test of the project.
  if (!path && !wordsOf(fixedParts(name).join(''))) return ({ titles }) => titles.includes(name.trim());
  if (!path || !title) return (test) => hasTitle(test, name.trim());
  const [file = path, ...suites] = path.split('::');
  const inFile = pathMatcher([file, `**/${file}`]);
  return (test) => (inFile(test.file) || !test.file) && hasTitle(test, [...suites, title].join('::'));
}

/** Which tests may expect something new: whole files by glob, and single tests as `file::title`. */
export function changeableTests(entries: string[]): { file(path: string): boolean; test(test: Named): boolean } {
  const file = pathMatcher(entries.filter((entry) => !entry.includes('::')));
  const single = entries.filter((entry) => entry.includes('::')).map(testMatcher);
  return { file, test: (test) => file(test.file) || single.some((matches) => matches(test)) };
}
