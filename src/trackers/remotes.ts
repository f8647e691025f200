import { UsageError } from '../lib/errors.ts';
import type { Settings } from '../settings/settings.ts';
import { git, tryGit } from '../workspace/git.ts';
import type { Repo } from '../lib/repo.ts';
import { outputOf } from './logins.ts';
import { forgeSites, locate, unknownSite } from './sites.ts';
import type { Project } from './types.ts';

export interface Remote {
  name: string;
  /** Absent for a folder on this machine. */
  host?: string;
  /** Absent where the host is no known forge. */
  project?: Project;
}

export type ForgeRemote = Remote & { project: Project };

export const sameProject = (a: Project | undefined, b: Project): boolean =>
  a?.site === b.site && a.path.toLowerCase() === b.path.toLowerCase();

/** A path that is safe to put into an API's address. */
export function projectPath(typed: string): string | undefined {
  const path = typed.replace(/^\/+|(\.git)?\/*$/g, '');
  return /^[\w.-]+(\/[\w.-]+)+$/.test(path) && !/(^|\/)\.+(\/|$)/.test(path) ? path : undefined;
}

const urlOf = (address: string) =>
  URL.parse(address.includes('://') ? address : address.replace(/^([^/:]+):\/?/, 'ssh://$1/'));

/** The address with an alias from ~/.ssh/config replaced by its host. */
async function withoutAlias(url: URL): Promise<URL> {
  const config = url.protocol === 'ssh:' ? await outputOf('ssh', '-G', '--', url.hostname) : undefined;
  const host = /^hostname (\S+)$/m.exec(config ?? '')?.[1];
  return (host && URL.parse(`ssh://${host}${url.pathname}`)) || url;
}

export async function readRemote(repo: Repo, name: string, address: string): Promise<Remote> {
  const sites = await forgeSites();
  const projectAt = (url: URL | null): Project | undefined => {
    const found = url ? locate(sites, url) : undefined;
    const path = found && projectPath(found.path);
    return path ? { site: found.site.web, path } : undefined;
  };
  const written = projectAt(urlOf(address));
  if (written) return { name, host: new URL(written.site).host, project: written };
  // With `insteadOf` applied.
  const url = urlOf(await git(repo.root, ['remote', 'get-url', '--', name]));
  return { name, host: url?.host, project: projectAt(url) ?? projectAt(url && (await withoutAlias(url))) };
}

/** `origin` first. */
export async function remotesOf(repo: Repo): Promise<Remote[]> {
  const { stdout } = await tryGit(repo.root, ['config', '--get-regexp', '^remote\\..*\\.url$']);
  const lines = [...stdout.toString().matchAll(/^remote\.(.+)\.url (.*)$/gm)];
  const remotes = await Promise.all(lines.map(([, name = '', address = '']) => readRemote(repo, name, address)));
  return remotes.toSorted((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
}

/** The remote that holds the project's issues and pull requests. */
export function homeRemote(remotes: Remote[], settings: Settings): Remote | undefined {
  const wanted = settings.get('remote');
  const remote = wanted === undefined ? remotes[0] : remotes.find(({ name }) => name === wanted);
  if (remote || wanted === undefined) return remote;
  throw new UsageError(`${settings.source('remote')}: this repo has no remote "${wanted}".`, 'See them: git remote -v');
}

export function requireForge(remote: Remote | undefined): ForgeRemote {
  if (remote?.project) return { ...remote, project: remote.project };
  if (remote?.host) throw unknownSite(remote.host);
  throw new UsageError(
    'This repo has no remote on GitHub, GitLab, Gitea or Bitbucket.',
    'Add one: git remote add origin <address>',
  );
}
