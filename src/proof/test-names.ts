import picomatch from 'picomatch';
import type { TestResult } from './runners/types.ts';

type Named = Pick<TestResult, 'file' | 'titles'>;

const words = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** A test's title without the parameters that pytest and JUnit append. Surefire 2 puts them in braces. */
export const declaredTitle = (title: string) => title.replace(/^(\w+)(\[.*\]|[({].*[)}](\[.*\])?)$/s, '$1');

/** A folder stands for all that is in it. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const cleaned = globs.map((glob) => glob.trim().replace(/^\.\/|\/+$/g, '')).filter(Boolean);
  const matches = picomatch(
    cleaned.flatMap((glob) => (glob === '.' ? '**' : [glob, `${glob}/**`])),
    { dot: true },
  );
  return (path) => cleaned.includes(path) || (path !== '' && matches(path));
}

function hasTitle({ file, titles }: Named, name: string): boolean {
  const wanted = words(name);
  if (titles.includes(name)) return true;
  return [titles, titles.map(declaredTitle)].some((parts) =>
    parts.some((_, last) =>
      parts.slice(0, last + 1).some((_, first) => {
        const title = words(parts.slice(first, last + 1).join(' '));
        if (title === wanted) return wanted !== '';
        // Python and Java name a test by its module or class too.
        const module = wanted.endsWith(` ${title}`) && wanted.slice(0, -title.length - 1);
        return first === 0 && module && ` ${words(file.replace(/\.\w+$/, ''))}`.endsWith(` ${module}`);
      }),
    ),
  );
}

/** Matches the tests that a name stands for: `title`, `suite > title`, or either after `file::`. */
export function testMatcher(name: string): (test: Named) => boolean {
  const [, path, title] = /^(\S*[./*]\S*?)\s*::\s*(.+)$/s.exec(name.trim()) ?? [];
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
