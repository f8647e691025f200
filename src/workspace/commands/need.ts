import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { listDirectory, readText } from '../../lib/files.ts';
import type { Context } from '../context.ts';
import type { FileRules } from '../sandbox/files.ts';
import { variablesIn } from '../secrets.ts';
import type { Need } from '../types.ts';
import { commandForMissingFiles } from './generated.ts';
import { hiddenPathsIn } from './hidden-paths.ts';

export interface Failure {
  output: string;
  refusedHosts: string[];
  sandboxed: boolean;
  files?: FileRules;
  /** The checkout that the command ran in, and the environment that it had. */
  path: string;
  env: Record<string, string>;
}

const REFUSED =
  /ECONNREFUSED|connection refused|connection to \S+ refused|can(no|')t (connect|reach)|(could not|couldn't|failed to) connect/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?:[`'"]?:[`'"]?|[^\n]{0,24}?\bport[ =]|['"], )(\d{2,5})\b/g;
const UNRESOLVED =
  /(?:ENOTFOUND|EAI_AGAIN|resolve(?: host:)?|translate host name|UnknownHostException:|dial tcp: lookup) ['"]?([\w-]+(?:\.[\w-]+)+)/g;
const NO_DOCKER = /docker\.sock|connect to the Docker daemon|working container runtime|valid Docker environment/i;
const LOCAL_SOCKET = /(?<=["' ])\/(?:var\/run|run|tmp)\/[\w./-]*(?:\.s\.PGSQL\.\d+|(?:mysqld?|redis[\w-]*)\.sock)/;
const MISSING =
  /missing|not (set|defined|found|configured|provided)|undefined|required|must (not )?be|unset|KeyError|no such file|set the|invalid env/i;
const NO_LOGIN = /no password supplied|password must be a string|no PostgreSQL user name|using password: NO|NOAUTH/;
const NO_NETWORK = /\b403\b|proxy|tunnel|fetch failed|network|allowlist/i;
const FIRST_EPHEMERAL_PORT = 32768;

const captures = (text: string, pattern: RegExp) => [
  ...new Set([...text.matchAll(pattern)].flatMap((match) => match[1] ?? [])),
];

function isListening(port: number): boolean {
  const row = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A`, 'i');
  return ['tcp', 'tcp6'].some((table) => row.test(readText(`/proc/net/${table}`) ?? ''));
}

/** A need to add items to a list setting. Its value includes the items that are there already. */
function adding(setting: string, present: string[], wanted: string[], why: string): Need | undefined {
  const added = wanted.filter((item) => !present.includes(item));
  if (added.length === 0) return undefined;
  return { setting, value: [...present, ...added].join(', '), why: why.replace('%', () => added.join(', ')) };
}

export function networkNeed({ settings }: Context, hosts: string[]): Need | undefined {
  const named = hosts.filter((host) => /^[\w-]+(\.[\w-]+)+$/.test(host));
  return adding(
    'network',
    settings.get('network'),
    named,
    'The command tried to reach %, and the sandbox has no network.',
  );
}

export function readableNeed(
  { settings }: Context,
  { output, path, files }: Pick<Failure, 'output' | 'path' | 'files'>,
): Need | undefined {
  const shown = (file: string) => (file.startsWith(`${homedir()}/`) ? `~${file.slice(homedir().length)}` : file);
  const wanted = files ? hiddenPathsIn(output, path, files) : [];
  const why = 'The command tried to read %, which the sandbox hides.';
  return adding('readable', settings.get('readable').map(shown), wanted.map(shown), why);
}

function sandboxNeed(context: Context, { output, refusedHosts }: Failure): Need | undefined {
  const { settings } = context;
  if (NO_DOCKER.test(output) && !settings.get('docker')) {
    return {
      setting: 'docker',
      value: 'on',
      why: 'The command needs Docker. Whatever can use Docker can leave the sandbox.',
    };
  }
  const shown = (service: number | string) => (typeof service === 'number' ? `localhost:${service}` : service);
  // A high port that nothing listens on belonged to a server of the test's own.
  const ports = (REFUSED.test(output) ? captures(output, LOCAL_PORT) : [])
    .map(Number)
    .filter((port) => port < FIRST_EPHEMERAL_PORT || isListening(port));
  const sockets = (LOCAL_SOCKET.exec(output) ?? []).filter((path) => existsSync(path));
  // A tool's telemetry is refused too, and is not why a test failed.
  const missed = refusedHosts.filter((host) => output.includes(host) || NO_NETWORK.test(output));
  const why = 'The command tried to reach %, which the sandbox keeps closed.';
  return (
    adding('services', settings.get('services').map(shown), [...ports, ...sockets].map(shown), why) ??
    networkNeed(context, [...new Set([...missed, ...captures(output, UNRESOLVED)])])
  );
}

/** The words that stand near one such as "missing". Validators put a variable's name a line or two from its fault. */
function wordsOfComplaints(output: string): Set<string> {
  // Laravel does not name its variable.
  const lines = output.replace('No application encryption key', 'Missing APP_KEY').split('\n');
  const near = lines.flatMap((line, index) =>
    MISSING.test(line) ? lines.slice(Math.max(index - 2, 0), index + 3) : [],
  );
  return new Set(near.join('\n').match(/(?<!\w)\.env[\w.]*\b|\w+/g));
}

function variableNeed({ repo, settings }: Context, { output, path, env }: Failure): Need | undefined {
  const words = wordsOfComplaints(output);
  const cannotConnect = REFUSED.test(output) || NO_LOGIN.test(output);
  const isWanted = ([name, value]: [string, string]) =>
    !(name in env) && (words.has(name) || (cannotConnect && (/HOST|PASS/.test(name) || value.includes('://'))));
  const files = listDirectory(repo.root).filter(
    (file) =>
      /^\.env(\.(test|testing|development))?(\.local)?$/.test(file) &&
      !existsSync(join(path, file)) &&
      (words.has(file) || variablesIn(join(repo.root, file)).some(isWanted)),
  );
  const names = [...words].filter(
    (name) =>
      /^(?!(ANTHROPIC|CLAUDE|KAIROS)_)[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name) && process.env[name] && !(name in env),
  );
  return (
    adding(
      'env-files',
      settings.get('env-files'),
      files,
      'The command needs %, and ignored files stay out of a worktree.',
    ) ??
    adding('env-vars', settings.get('env-vars'), names, 'The command needs %, and your environment is not passed on.')
  );
}

function prepareNeed({ repo, settings }: Context, { output, path }: Failure): Need | undefined {
  const value = settings.get('prepare') ? undefined : commandForMissingFiles(output, path, repo.root);
  const why = 'The command needs built or generated files, and ignored files stay out of a worktree.';
  return value ? { setting: 'prepare', value, why } : undefined;
}

/** The setting that would give a failed command what it lacked, where its output shows one. */
export function needOf(context: Context, failure: Failure): Need | undefined {
  // Variables are checked first, since a client without them fails by connecting to a default address.
  return (
    variableNeed(context, failure) ??
    (failure.sandboxed ? sandboxNeed(context, failure) : undefined) ??
    readableNeed(context, failure) ??
    prepareNeed(context, failure)
  );
}
