import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { splitNul } from '../../workspace/changes.ts';
import { createScratchCommit } from '../../workspace/commits.ts';
import { git } from '../../workspace/git.ts';
import type { Repo } from '../../lib/repo.ts';
import { withScratchIndex } from './trees.ts';

const LEFT_BEHIND = ['/.kairos/', 'node_modules', '.venv', '__pycache__/', '.pytest_cache/', '/target/', '.DS_Store'];

/** The checkout as it is now, new files included, as a commit that no branch holds. The user's index is only read. */
export async function commitWorkingTree(repo: Repo, head: string): Promise<string> {
  const index = await git(repo.root, ['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  const tree = await withScratchIndex(async (env) => {
    if (existsSync(index)) {
      // Git trusts an entry's size and time only where the index is newer than the file.
      const { atime, mtime } = statSync(index);
      copyFileSync(index, env.GIT_INDEX_FILE);
      utimesSync(env.GIT_INDEX_FILE, atime, mtime);
    }
    const withIndex = (args: string[], paths: string[] = []) =>
      git(repo.root, ['-c', 'core.bigFileThreshold=8m', ...args], {
        env,
        input: paths.map((path) => `${path}\0`).join(''),
      });
    const assumed = splitNul(await withIndex(['ls-files', '-z', '-v'])).filter((line) => line.startsWith('h '));
    if (assumed.length > 0) {
      const paths = assumed.map((line) => line.slice(2));
      await withIndex(['update-index', '--no-assume-unchanged', '-z', '--stdin'], paths);
    }
    const excluded = LEFT_BEHIND.map((glob) => `--exclude=${glob}`);
    const edited = await withIndex(['ls-files', '-z', '--modified', '--others', '--exclude-standard', ...excluded]);
    const paths = [...new Set(splitNul(edited))].filter((path) => !path.endsWith('/'));
    await withIndex(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths);
    return withIndex(['write-tree']);
  });
  return createScratchCommit(repo, tree, [head], 'The working tree');
}
