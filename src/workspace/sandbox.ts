import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import { findProgram } from './commands/environment.ts';
import { openShell } from './commands/shell.ts';

const LINUX_PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };
const INSTALLERS = { 'apt-get': 'install', dnf: 'install', pacman: '-S', zypper: 'install', apk: 'add' };

function missingPrograms(): string | undefined {
  const missing = Object.entries(LINUX_PACKAGES).flatMap(([program, name]) => (findProgram(program) ? [] : name));
  if (missing.length === 0) return undefined;
  const installer = Object.entries(INSTALLERS).find(([program]) => findProgram(program)) ?? ['apt-get', 'install'];
  return `The sandbox needs ${missing.join(' and ')}. Run: sudo ${[...installer, ...missing].join(' ')}`;
}

function advice(): string {
  if (process.platform === 'darwin') return 'Start Kairos from a terminal that is not itself inside a sandbox.';
  if (readText('/proc/sys/kernel/apparmor_restrict_unprivileged_userns')?.trim() === '1') {
    return 'AppArmor restricts user namespaces. Give bwrap a profile that allows them, or run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0';
  }
  if (existsSync('/.dockerenv')) return 'This container forbids user namespaces. Start it with them allowed.';
  return 'Enable unprivileged user namespaces (the sysctl user.max_user_namespaces). On Windows, use WSL2.';
}

/** Runs a command in the sandbox, and gives what went wrong. */
async function trialFailure(): Promise<string | undefined> {
  const shell = openShell(undefined);
  try {
    const temporary = shell.temporaryFolder();
    const outside = join(shell.temporaryFolder(), 'written');
    const { exitCode, output } = await shell.run({
      script: `: > inside || exit; (: > "$OUTSIDE") 2>/dev/null; true`,
      cwd: temporary,
      temporary,
      env: { OUTSIDE: outside },
      programs: [],
      timeoutMs: 30_000,
      signal: shell.signal,
      mask: (line) => line,
      access: { writable: [], readOnly: [], readable: [], hosts: [], services: [] },
    });
    if (exitCode !== 0) return output;
    return existsSync(outside) ? 'a command could write outside its folder' : undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    await shell.close();
  }
}

/**
 * Whether the Linux kernel allows the namespaces that the sandbox needs. This takes a few milliseconds, where the whole trial starts a second Node.
 * If the sandbox fails all the same, so does each command: none ever runs without it.
 */
function canMakeNamespaces(): boolean {
  const isolation = [
    '--unshare-user',
    '--unshare-net',
    '--unshare-pid',
    '--ro-bind',
    '/',
    '/',
    '--dev',
    '/dev',
    '--proc',
    '/proc',
  ];
  return process.platform === 'linux' && spawnSync('bwrap', [...isolation, 'true'], { stdio: 'ignore' }).status === 0;
}

/** Undefined where the sandbox works on this machine; otherwise the cause, and what to do. */
export async function sandboxProblem({ thorough = false } = {}): Promise<string | undefined> {
  if (process.platform === 'win32') return 'Kairos does not run on native Windows. Run it inside WSL2: wsl --install';
  if (process.platform !== 'linux' && process.platform !== 'darwin')
    return `There is no sandbox for ${process.platform}.`;
  const missing = process.platform === 'linux' ? missingPrograms() : undefined;
  if (missing) return missing;
  if (!thorough && canMakeNamespaces()) return undefined;
  const failure = await trialFailure();
  return failure === undefined ? undefined : `The sandbox does not start (${failure}). ${advice()}`;
}
