import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../../workspace/changes.ts';
import { isTestSource } from '../../lib/test-paths.ts';
import { textOf } from '../../workspace/disk.ts';
import { tryGit } from '../../workspace/git.ts';
import { groupBy } from '../../lib/group-by.ts';
import type { TestResult } from './types.ts';

const gitOutput = async (root: string, ...args: string[]) => (await tryGit(root, args)).stdout.toString();

/** The Go and Rust files that declare a function of each name. */
async function declarations(root: string): Promise<Map<string, string[]>> {
  const pattern = '(^func|fn) [A-Za-z0-9_]+ ?\\(';
  const found = await gitOutput(root, 'grep', '-zoE', '--no-color', '--no-line-number', pattern, '*_test.go', '*.rs');
  const byName = groupBy(found.matchAll(/^(.*)\0\w+ (\w+)/gm), ([, , name = '']) => name);
  return new Map([...byName].map(([name, matches]) => [name, matches.map(([, path = '']) => path)]));
}

/** The path with the most parts in common with what the runner said, and the fewest others. */
function likeliest(paths: string[] | undefined, hint: string): string | undefined {
  const words = new Set(hint.split(/\W+/));
  const score = (path: string) => path.split(/\W+/).reduce((sum, part) => sum + (words.has(part) ? 2 : -1), 0);
  return paths?.toSorted((a, b) => score(b) - score(a))[0];
}

/** Gives each result the project's path of its file, where the runner named a package, a class or a partial path. */
export async function locate(root: string, tests: TestResult[]): Promise<TestResult[]> {
  const files = new Set(tests.filter(({ group }) => !group).map(({ file }) => file));
  if (tests.every(({ group }) => !group) && [...files].every((file) => file && existsSync(join(root, file))))
    return tests;

  const [tracked, declaring] = await Promise.all([
    gitOutput(root, 'ls-files', '-z').then(splitNul),
    declarations(root),
  ]);
  const stem = (path: string) => path.replace(/^.*\/|\.\w+$/g, '');
  const named = groupBy(tracked, stem);

  const sources = tests.some(({ file, group }) => !file && !group) ? tracked.filter(isTestSource) : [];
  const texts = sources.map((path) => [path, textOf(join(root, path))] as const);

  /** TAP and CTest name no file, so it is the one that quotes the test's title or is named after it. */
  function fileWithTitle(titles: string[]): string | undefined {
    const title = titles.at(-1) ?? '';
    const quoting = texts.filter(([, text]) => ["'", '"', '`'].some((mark) => text.includes(mark + title + mark)));
    const paths = quoting.length > 0 ? quoting.map(([path]) => path) : named.get(title)?.filter(isTestSource);
    return likeliest(paths, titles.join(' '));
  }

  function fileOf({ file, group = '', titles, message = '' }: TestResult): string | undefined {
    if (file && (!group || !file.endsWith('.rs'))) {
      const sameEnding = named.get(stem(file))?.filter((path) => `/${path}`.endsWith(`/${file}`));
      return sameEnding?.includes(file) ? file : (sameEnding?.[0] ?? file);
    }
    if (file) return likeliest(declaring.get(titles.at(-1) ?? ''), `${file} ${group} ${titles.slice(0, -1).join(' ')}`);
    if (!group) return fileWithTitle(titles);
    const goFiles =
      titles.length > 0 ? declaring.get(titles[0] ?? '') : named.get(/\w+_test(?=\.go)/.exec(message)?.[0] ?? '');
    const inPackage = goFiles?.filter((path) => path.endsWith('.go') && group.endsWith(`/${dirname(path)}`));
    if (inPackage?.length) return likeliest(inPackage, group);
    const ofClass = named
      .get(group.replace(/^.*\.|\$.*$/g, ''))
      ?.filter((path) => /\.(java|kt|groovy|scala)$/.test(path));
    return likeliest(ofClass?.length ? ofClass : goFiles?.filter((path) => path.endsWith('.go')), group);
  }

  return tests.map((test) => {
    const file = fileOf(test) ?? test.file;
    const nestedClasses = test.group?.split('$').slice(1) ?? [];
    return file ? { ...test, file, group: undefined, titles: [...nestedClasses, ...test.titles] } : test;
  });
}
