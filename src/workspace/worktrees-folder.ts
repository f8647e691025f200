import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listDirectory, readText } from '../lib/files.ts';
import { recordDirectory, repoStateDirectory, worktreesDirectory } from '../lib/paths.ts';
import { writeFile } from '../lib/write-file.ts';
import { realPath } from './disk.ts';
import { digest } from './names.ts';
import type { Repo } from '../lib/repo.ts';

const nameFile = (gitDirectory: string) => join(gitDirectory, 'kairos', 'worktrees-folder');
const savedName = (gitDirectory: string) => /^\w+/.exec(readText(nameFile(gitDirectory)) ?? '')?.[0];
const ownerFile = (name: string) => join(worktreesDirectory(), name, 'owner');

/** Differs between two clones at one path. It is not random, so that two processes that start together agree. */
function newName({ gitDirectory }: Repo): string {
  const { ino, birthtimeMs } = statSync(gitDirectory);
  return digest([gitDirectory, ino, birthtimeMs]).slice(0, 12);
}

/** Version 0.1.0 named the folder after the repo's path alone. */
function earlierName(repo: Repo): string | undefined {
  const name = basename(repoStateDirectory(repo));
  const runs = join(recordDirectory(repo), 'runs');
  const isUsed = listDirectory(runs).some((id) => readText(join(runs, id, 'summary.json'))?.includes(`/${name}/runs/`));
  return isUsed ? name : undefined;
}

/**
 * The folder of a repo's worktrees. Its name is kept in the git directory, so a repo that is moved keeps its
 * worktrees, and a new clone at the same path gets its own. So does a copy, while the original exists.
 */
export function worktreesOf(repo: Repo): string {
  const { gitDirectory } = repo;
  const saved = savedName(gitDirectory);
  const owner = saved && readText(ownerFile(saved));
  const isCopy = owner && owner !== gitDirectory && savedName(owner) === saved;
  const name = isCopy ? newName(repo) : (saved ?? earlierName(repo) ?? newName(repo));
  if (name !== saved) writeFile(nameFile(gitDirectory), name);
  if (owner !== gitDirectory) writeFile(ownerFile(name), gitDirectory);
  return realPath(join(worktreesDirectory(), name));
}
