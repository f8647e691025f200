import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { changedFiles, readFileAt } from '../../workspace/changes.ts';
import { languageOf } from './languages.ts';
import { testsIn } from './tests.ts';
import { parse } from './tree.ts';

/** How many tests a change declares that were not there before. Languages with no parser here count for none. */
export async function countTests(repo: Repo, from: string, to: string): Promise<number> {
  async function titlesAt(commit: string, path: string): Promise<string[]> {
    const text = await readFileAt(repo, commit, path);
    return text ? testsIn(parse(path, text)).map(({ title }) => title) : [];
  }
  let count = 0;
  for (const { path, from: old = path } of await changedFiles(repo, from, to)) {
    if (!languageOf(path) || !(isTestPath(path) || path.endsWith('.rs'))) continue;
    const [before, after] = await Promise.all([titlesAt(from, old), titlesAt(to, path)]);
    for (const title of after) {
      if (before.includes(title)) before.splice(before.indexOf(title), 1);
      else count++;
    }
  }
  return count;
}
