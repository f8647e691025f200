import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { tryGitSync } from './git.ts';

export async function findRepo(cwd = process.cwd()): Promise<Repo> {
  const result = tryGitSync(cwd, ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir']);
  const [root, gitDirectory] = result.stdout.toString().split('\n');
  if (result.exitCode === 0 && root && gitDirectory) return { root, gitDirectory };
  if (!result.stderr.includes('not a git repository')) throw new UsageError(result.stderr.trim());
  throw new UsageError(`${cwd} is not inside a git repository.`, 'Change to your project, or start one: git init');
}
