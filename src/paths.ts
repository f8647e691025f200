import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Repo } from './workspace/repo.ts';

/** This module is one folder deep both as source and as a bundled chunk. */
export const packageRoot = dirname(import.meta.dirname);

export function stateDirectory(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'kairos');
}

/** Worktrees and a person's confirmations for one repo: outside it, where no test runner or watcher finds them. */
export function repoStateDirectory(repo: Repo): string {
  // Loaded here, since `status` needs the rest of this module and no hash.
  return join(stateDirectory(), process.getBuiltinModule('node:crypto').hash('sha256', repo.gitDirectory).slice(0, 12));
}

/** Journals and cached results: inside the git directory, which agents can't write and a clone doesn't bring. */
export function recordDirectory(repo: Repo): string {
  return join(repo.gitDirectory, 'kairos');
}

/** What people read. Without a run, the folder that holds them all. */
export function artifactDirectory(repo: Repo, runId = ''): string {
  return join(repo.root, '.kairos', runId);
}
