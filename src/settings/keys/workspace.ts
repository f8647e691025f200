import { homedir } from 'node:os';
import { isAbsolute, normalize, resolve } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { key, list, oneOf, optionalKey, text, yesNo } from '../key.ts';

const listOf =
  <T>(parse: (item: string) => T) =>
  (value: string): T[] =>
    /^(off|none)$/i.test(value) ? [] : list(value.replace(/^\[(?!:)(.*)\]$/, '$1').replace(/["']/g, '')).map(parse);

/** A port of this machine, or the path of a socket. */
function service(item: string): number | string {
  if (isAbsolute(item)) return item;
  const port = Number(/^(?:\w+:\/\/)?(?:(?:localhost|127\.0\.0\.1|\[::1\])?:)?(\d+)\/?$/i.exec(item)?.[1]);
  if (port >= 1 && port <= 65535) return port;
  throw new UsageError(`"${item}" is not a local service, such as localhost:5432. Other hosts go in "network".`);
}

function host(item: string): string {
  const name = item.toLowerCase().replace(/^https?:\/\/|\/$/g, '');
  if (/^(localhost|127\.0\.0\.1)(:|$)/.test(name)) throw new UsageError(`"${item}" belongs in "services".`);
  if (/^(\*\.)?[\w-]+(\.[\w-]+)+(:\d+)?$/.test(name)) return name;
  throw new UsageError(`"${item}" is not a host, such as api.example.com or *.example.com.`);
}

function projectFile(item: string): string {
  const path = normalize(item);
  if (!isAbsolute(path) && !/^(\.\.?|\.git)(\/|$)/i.test(path)) return path;
  throw new UsageError(`"${item}" must be a file inside the project, such as .env.`);
}

/** Paths may hold spaces, so only a comma or the start of another path ends one. */
function readablePaths(value: string): string[] {
  if (/^(off|none)$/i.test(value)) return [];
  const items = value
    .replace(/^\[(.*)\]$/, '$1')
    .split(/\s*,\s*|\s+(?=["']?(?:~|\$\{?HOME\}?)?\/)/)
    .map((item) => item.trim().replace(/^(["'])(.*)\1$/, '$2'));
  return items.filter(Boolean).map((item) => {
    const path = item.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir());
    if (isAbsolute(path) && !path.includes('*')) return resolve(path);
    throw new UsageError(`"${item}" is not the whole path of a file or folder, such as ~/sdk or /opt/data.`);
  });
}

function variableName(item: string): string {
  if (/^[A-Za-z_]\w*$/.test(item)) return item;
  throw new UsageError('give only the names of variables, such as DATABASE_URL. Their values come from your shell.');
}

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };

export function milliseconds(value: string): number {
  const [, amount, unit = ''] =
    /^(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?)$/.exec(value.toLowerCase()) ?? [];
  const seconds = Number(amount) * (SECONDS[unit.charAt(0)] ?? 0);
  if (seconds > 0 && seconds <= 24 * 3600) return seconds * 1000;
  throw new UsageError(`"${value}" is not a time of up to a day with its unit, such as 90s, 20m or 1h.`);
}

export const workspaceKeys = {
  /** Command or `off`. Runs all the tests. `off` says that the project has none. Default: detected. */
  test: optionalKey(text),
  /** Command or `off`. The linter. Default: detected. */
  lint: optionalKey(text),
  /** Command or `off`. The type checker. Default: detected. */
  typecheck: optionalKey(text),
  /** Command or `off`. A check that each change must pass. Default: your pre-commit hook. */
  'commit-check': optionalKey(text),
  /** Command or `off`. Runs first in each checkout, for example to generate code. Default: found in `package.json`. */
  prepare: optionalKey(text),
  /**
   * Time, such as `90s` or `2h`. The limit of one command. Until you set it, a check that has been timed gets five
   * times its usual time, and at least a minute. Default: `20m`.
   */
  'command-timeout': key(milliseconds, 20 * 60_000),
  /** `on` or `off`. Whether commands run in the sandbox. */
  sandbox: key(oneOf('on', 'off'), 'on', 'personal'),
  /** List. Local ports and sockets that commands may reach, such as `localhost:5432`. */
  services: key(listOf(service), [], 'confirmed'),
  /** List. Hosts that commands may reach through a proxy, such as `*.example.org`. */
  network: key(listOf(host), [], 'confirmed'),
  /** List. Hidden files and folders that commands may read, such as `~/sdk`. */
  readable: key(readablePaths, [], 'confirmed'),
  /** List. Ignored files to copy into each worktree, such as `.env`. */
  'env-files': key(listOf(projectFile), [], 'confirmed'),
  /** List. Names of variables to pass on from your shell. */
  'env-vars': key(listOf(variableName), [], 'confirmed'),
  /** Yes or no. Opens Docker's socket. Whatever can use Docker can leave the sandbox. */
  docker: key(yesNo, false, 'confirmed'),
};
