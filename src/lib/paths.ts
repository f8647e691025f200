import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Repo } from './repo.ts';

/** The folder that Kairos is installed in, found alike from the source and from the built files. */
export const packageRoot = import.meta.dirname.replace(/\/(dist|src\/lib)$/, '');

export function stateDirectory(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'kairos');
}

/**
 * Holds every repo's worktrees, where no test runner or watcher finds them. It is not under a hidden folder such as
 * `~/.local`, since tests would fail there: Express, for one, refuses to send a file with one in its path.
 */
export function worktreesDirectory(): string {
  const state = stateDirectory();
  return /^\.[^.]/.test(relative(homedir(), state)) ? join(homedir(), 'kairos-worktrees') : state;
}

/** What this machine keeps for one repo, outside it. */
export function repoStateDirectory(repo: Repo): string {
  // Loaded here, since `status` needs the rest of this module and no hash.
  return join(stateDirectory(), process.getBuiltinModule('node:crypto').hash('sha256', repo.gitDirectory).slice(0, 12));
}

/** Journals and cached results: inside the git directory, which agents can't write and a clone doesn't bring. */
export function recordDirectory(repo: Repo): string {
  return `${repo.gitDirectory}/kairos`;
}
