import { once } from '../lib/once.ts';
import type { Settings } from '../settings/settings.ts';
import { openShell, type Shell } from './commands/shell.ts';
import { git } from './git.ts';
import { worktreesOf } from './worktrees-folder.ts';
import { runRefs } from './names.ts';
import type { Repo } from '../lib/repo.ts';
import { privateValues } from './secrets.ts';

export interface WorkspaceOptions {
  repo: Repo;
  settings: Settings;
  id: string;
  /** Absent where nothing is published, as in `kairos check`. */
  branch?: string;
  sandbox: boolean;
}

/** What all parts of one workspace share. */
export interface Context extends WorkspaceOptions {
  /** The folder of this run's refs, which keep its commits from git's garbage collection. */
  refs: string;
  /** The folder of the repo's checkouts, and of the dependencies and caches that they share. */
  state: string;
  shell: Shell;
  gitConfig(): Promise<Map<string, string>>;
  /** The values of `env-files` and `env-vars` that may never enter a commit. */
  privateValues(): Promise<string[]>;
}

/** Every git setting in order. A key may come more than once. */
export async function gitSettings(repo: Repo): Promise<[key: string, value: string][]> {
  const entries = (await git(repo.root, ['config', '--list', '-z'])).split('\0').map((entry) => entry.split('\n'));
  // Every call switches hooks off on its command line; that is not the user's setting.
  const own = entries.filter((entry) => entry.join('=') !== 'core.hookspath=/dev/null');
  return own.flatMap(([key, ...value]) => (key ? [[key, value.length > 0 ? value.join('\n') : 'true']] : []));
}

export function createContext(options: WorkspaceOptions): Context {
  const { repo, settings, id } = options;
  return {
    ...options,
    refs: runRefs(id),
    state: worktreesOf(repo),
    shell: openShell(repo),
    gitConfig: once(async () => new Map(await gitSettings(repo))),
    privateValues: once(() => privateValues(repo, settings)),
  };
}
