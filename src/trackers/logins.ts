import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';

const configFolder = (name: string) => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), name);

async function readYaml<T>(path: string): Promise<Partial<T>> {
  const text = readText(path);
  try {
    return (text && (await import('yaml')).parse(text, { logLevel: 'error', prettyErrors: false })) || {};
  } catch (error) {
    throw new UsageError(`${path} is not valid YAML: ${messageOf(error)}`);
  }
}

/** What a program prints, or undefined where it is missing or fails. It sees neither the repo nor a token variable. */
export async function outputOf(program: string, ...args: string[]): Promise<string | undefined> {
  // Given one of those variables, gh and glab answer with it for any host at all.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.endsWith('_TOKEN')));
  const quiet = { GLAB_CHECK_UPDATE: 'false', GH_NO_UPDATE_NOTIFIER: '1' };
  const options = { cwd: tmpdir(), env: { ...env, ...quiet }, timeout: 30_000 };
  const result = await promisify(execFile)(program, args, options).catch(() => undefined);
  return result?.stdout.trim() || undefined;
}

export async function ghHosts(): Promise<string[]> {
  return Object.keys(await readYaml(join(process.env.GH_CONFIG_DIR || configFolder('gh'), 'hosts.yml')));
}

export const ghToken = (host: string) => outputOf('gh', 'auth', 'token', '--hostname', host);

interface GlabConfig {
  token: string;
  host: string;
  hosts: Record<
    string,
    { token?: string; is_oauth2?: string | boolean; api_host?: string; api_protocol?: string } | null
  >;
}

export function glabConfig(): Promise<Partial<GlabConfig>> {
  // In glab's own order. On macOS, a new install keeps its settings in the last of these.
  const usual = [
    join(homedir(), '.config/glab-cli'),
    configFolder('glab-cli'),
    join(homedir(), 'Library/Application Support/glab-cli'),
  ];
  const files = (process.env.GLAB_CONFIG_DIR ? [process.env.GLAB_CONFIG_DIR] : usual).map((folder) =>
    join(folder, 'config.yml'),
  );
  return readYaml(files.find((file) => existsSync(file)) ?? '');
}

/** A login through the browser lasts two hours, and only glab can renew it. */
export async function renewedGlabToken(host: string): Promise<string | undefined> {
  const answer = await outputOf('glab', 'auth', 'credential-helper', '--repo', `https://${host}/any/project`);
  return /"token":"([^"]+)"/.exec(answer ?? '')?.[1];
}

export async function glabToken(host: string): Promise<string | undefined> {
  const { hosts = {}, token: fallback } = await glabConfig();
  if (!hosts[host]) return undefined;
  const renewed = String(hosts[host].is_oauth2) === 'true' && (await renewedGlabToken(host));
  if (renewed) return renewed;
  const token = hosts[host].token || (await outputOf('glab', 'config', 'get', 'token', '--host', host));
  // For a host with no token of its own, glab falls back on one that may be another host's.
  return token === fallback && !hosts[host].token ? undefined : token;
}

interface JiraConfig {
  server: string;
  login: string;
  installation: string;
  auth_type: string;
  api_token: string;
  project: { key?: string };
}

export function jiraConfig(): Promise<Partial<JiraConfig>> {
  return readYaml(process.env.JIRA_CONFIG_FILE || join(configFolder('.jira'), '.config.yml'));
}

export function netrcPassword(host: string, login: string | undefined): string | undefined {
  const entries = (readText(process.env.NETRC || join(homedir(), '.netrc')) ?? '').split(
    /(?:^|\s)(?=machine\s|default\s)/,
  );
  const field = (entry: string, name: string) => new RegExp(`(?:^|\\s)${name}\\s+(\\S+)`).exec(entry)?.[1];
  const entry = entries.find((each) => field(each, 'machine') === host && field(each, 'login') === login);
  return entry && field(entry, 'password');
}

export function jiraKeychainToken(login: string): Promise<string | undefined> {
  return process.platform === 'darwin'
    ? outputOf('security', 'find-generic-password', '-s', 'jira-cli', '-a', login, '-w')
    : outputOf('secret-tool', 'lookup', 'service', 'jira-cli', 'username', login);
}
