import { existsSync } from 'node:fs';
import { artifactPath } from '../engine/artifact-files.ts';
import { listDirectory } from '../lib/files.ts';
import { git, tryGit } from '../workspace/git.ts';
import { findRepo } from '../workspace/repo.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { askYes, hasTerminal } from './terminal/ask.ts';

/** The repo that the person is in. In an empty folder they are offered a new one. */
async function findOrOfferRepo(): Promise<Repo> {
  try {
    return await findRepo();
  } catch (error) {
    const isEmpty = listDirectory('.').every((name) => name.startsWith('.'));
    if (
      !isEmpty ||
      !hasTerminal() ||
      !(await askYes('This folder is empty, and no git repository. Run git init here?'))
    )
      throw error;
    await git('.', ['init', '--quiet']);
    return findRepo();
  }
}

/** Asks once per repo. The ignore file goes inside `.kairos/`, so the project's own .gitignore is not changed. */
export async function offerToIgnoreArtifacts(repo: Repo): Promise<void> {
  const marker = artifactPath(repo, '', '.gitignore-prompted');
  if (!hasTerminal() || existsSync(marker)) return;
  const [ignored, tracked] = await Promise.all([
    tryGit(repo.root, ['check-ignore', '--quiet', marker]),
    git(repo.root, ['ls-files', '.kairos']),
  ]);
  if (ignored.exitCode === 0 || tracked) return;
  if (await askYes('Each run leaves its documents in .kairos/. Keep that folder out of git?'))
    writeFile(artifactPath(repo, '', '.gitignore'), '*\n');
  writeFile(marker, '');
}

/** The repo for a new run, after the questions that a first run on a terminal is asked. */
export async function repoToStartIn({ unattended }: { unattended?: boolean }): Promise<Repo> {
  const repo = await findOrOfferRepo();
  if (!unattended) await offerToIgnoreArtifacts(repo);
  return repo;
}
