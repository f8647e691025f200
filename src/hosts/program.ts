import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UsageError } from '../lib/errors.ts';
import { stateDirectory } from '../lib/paths.ts';
import { findProgram } from '../workspace/commands/environment.ts';
import { writeFile } from '../lib/write-file.ts';
import type { Provider } from './providers.ts';

const VERSION_TIMEOUT_MS = 60_000;

/** A provider's program by its whole path, with its arguments. */
export function commandOf({ label, command = [], install }: Provider): [string, ...string[]] {
  const [typed = '', ...args] = command;
  const name = typed.replace(/^~(?=\/)/, homedir());
  const path = isAbsolute(name) && existsSync(name) ? name : findProgram(name);
  if (path) return [path, ...args];
  const how = install ? `Install it: ${install}` : `Install ${label}.`;
  throw new UsageError(
    `${label} is not installed: there is no "${typed}" on your PATH.`,
    `${how}\nSee which roles use it: kairos capability list`,
  );
}

/** Asking a program for its version can take a second, so a passed check is cached until the file changes. */
export async function requireProgram(provider: Provider): Promise<void> {
  const [path] = commandOf(provider);
  const { label, since, install } = provider;
  if (!since) return;
  const { ino, size, mtimeMs } = statSync(path);
  const admitted = join(
    stateDirectory(),
    'hosts',
    hash('sha256', [path, ino, size, mtimeMs, since].join()).slice(0, 16),
  );
  if (existsSync(admitted)) return;
  const { stdout } = await promisify(execFile)(path, ['--version'], { cwd: '/', timeout: VERSION_TIMEOUT_MS }).catch(
    (error) => {
      throw new UsageError(`${label} does not start. ${messageOf(error).trim()}`, `Install it again: ${install}`);
    },
  );
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (!version || version.localeCompare(since, 'en', { numeric: true }) < 0) {
    throw new UsageError(
      `${label} ${version ?? 'of unknown version'} is too old: Kairos needs ${since} or newer.`,
      `Update it: ${install}`,
    );
  }
  writeFile(admitted, version, { durable: false });
}
