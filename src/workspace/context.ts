import { createHash } from 'node:crypto';
import type { Settings } from '../settings/settings.ts';
import { git } from './git.ts';
import type { Repo } from './repo.ts';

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
  gitConfig(): Promise<Map<string, string>>;
}

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** A short name that is valid both as a folder and in a ref. Different names stay different. */
export function safeName(name: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,79}$/.test(name)) return name;
  return `${name.replace(/[^a-z0-9]+/gi, '-').slice(0, 40)}-${digest(name).slice(0, 8)}`.replace(/^-+/, '');
}

/** Does the work at the first call and shares its result. After a failure the next call tries again. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    (result ??= work().catch((error) => {
      result = undefined;
      throw error;
    }));
}

async function readGitConfig(repo: Repo): Promise<Map<string, string>> {
  const entries = (await git(repo.root, ['config', '--list', '-z'])).split('\0').map((entry) => entry.split('\n'));
  return new Map(entries.map(([key = '', ...value]) => [key, value.length > 0 ? value.join('\n') : 'true']));
}

export function createContext(options: WorkspaceOptions): Context {
  return {
    ...options,
    refs: `refs/kairos/${safeName(options.id)}`,
    gitConfig: once(() => readGitConfig(options.repo)),
  };
}
