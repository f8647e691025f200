import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Slot } from '../checkout/slot.ts';
import type { Context } from '../context.ts';
import { pinnedManagerPath } from '../dependencies/pinned-manager.ts';
import { isWithin, realPath } from '../disk.ts';
import { publicGitConfig } from '../sandbox/credentials.ts';
import { inTurn } from '../sandbox/services.ts';
import { givenVariables, masking, namedVariables } from '../secrets.ts';
import type { CommandOptions, CommandResult } from '../types.ts';
import { baseEnvironment, programFolders, variablesMatching } from './environment.ts';
import { needOf } from './need.ts';
import { bundlerEnvironment, gradleSetUp, ownCacheHome, pythonEnvironment, usersInterpreters } from './toolchains.ts';

/** A checkout with the other folders that its commands may write. */
export interface Place {
  slot: Slot;
  temporary: string;
  cache: string;
  writesGit?: boolean;
  /** Hidden paths that this command may read. */
  readable?: string[];
  /** Files of the checkout that it may not write. */
  locked?: string[];
}

/** Systems refuse a longer argument. */
const LONGEST_COMMAND = 100_000;

export const failed = (output: string): CommandResult => ({ exitCode: 1, output, timedOut: false, durationMs: 0 });

/** The user's PATH, with what it names in their checkout taken from this one where it has it. */
function programsFor({ path, context }: Slot): string[] {
  return programFolders().map((folder) => {
    const real = realPath(folder);
    const own = join(path, relative(context.repo.root, real));
    if (isWithin(context.repo.root, real) && existsSync(own)) return own;
    // Version managers keep links in these folders, which the sandbox hides.
    return /^\/(run|tmp)\//.test(folder) ? real : folder;
  });
}

function dockerSockets({ settings }: Context): string[] {
  if (!settings.get('docker')) return [];
  const chosen = /^unix:\/\/(.*)/.exec(process.env.DOCKER_HOST ?? '')?.[1];
  return chosen ? [chosen] : ['/var/run/docker.sock', join(homedir(), '.docker/run/docker.sock')];
}

export async function runCommand(place: Place, command: string, options: CommandOptions = {}): Promise<CommandResult> {
  if (Buffer.byteLength(command) > LONGEST_COMMAND || command.includes('\0')) {
    return failed(`A command may be at most ${LONGEST_COMMAND} bytes of text. Put a longer one in a file.`);
  }
  const { slot, temporary, cache } = place;
  const { context, path } = slot;
  const { repo, settings, shell } = context;
  const { PATH: chosenPath, PYTHONPATH: modules = '', ...chosenEnv } = options.env ?? {};
  const isOffline = context.sandbox && settings.get('network').length === 0;
  const env: Record<string, string> = {
    ...baseEnvironment(cache),
    ...(context.sandbox && ownCacheHome(cache)),
    ...pythonEnvironment(
      path,
      modules.split(':').filter((folder) => folder && !isWithin(repo.root, folder)),
    ),
    ...bundlerEnvironment(repo),
    ...(settings.get('docker') && variablesMatching(/^DOCKER_HOST$/)),
    // Node's own HTTP clients ignore the sandbox's proxy unless told.
    ...(settings.get('network').length > 0 && { NODE_USE_ENV_PROXY: '1' }),
    ...(isOffline && { CARGO_NET_OFFLINE: 'true' }),
    ...Object.fromEntries(namedVariables(settings)),
    ...chosenEnv,
  };
  const own = [
    ...(env.VIRTUAL_ENV ? [join(env.VIRTUAL_ENV, 'bin')] : []),
    join(path, 'node_modules/.bin'),
    ...pinnedManagerPath(slot),
  ];
  const sandboxed = context.sandbox && !options.outsideSandbox;
  const access = {
    writable: [path, cache, ...(options.writable ?? [])],
    readOnly: [...(place.writesGit ? [] : ['.git']), ...(place.locked ?? [])].map((file) => join(path, file)),
    readable: [...settings.get('readable'), ...(place.readable ?? []), ...(options.readable ?? [])],
    otherPrograms: usersInterpreters(repo),
    homeFiles: {
      // LFS writes temporary files even for `git status`, which it can't do in the read-only `.git`.
      '.gitconfig': publicGitConfig([...(await context.gitConfig()), ['lfs.storage', join(cache, 'lfs')]]),
      // Yarn 1 would warn in each command of the missing network and global folder, and tests compare its output.
      ...(isOffline &&
        process.platform === 'linux' && { '.yarnrc': `--offline true\nprefix ${JSON.stringify(cache)}\n` }),
    },
    hosts: settings.get('network'),
    services: [...settings.get('services'), ...dockerSockets(context)],
  };
  const signal = AbortSignal.any([shell.signal, ...(options.signal ? [options.signal] : [])]);
  mkdirSync(cache, { recursive: true });

  const { refusedHosts, files, ...result } = await inTurn(settings.get('services'), signal, () =>
    shell.run({
      script: gradleSetUp(path, cache, command) + command,
      cwd: path,
      temporary,
      env,
      programs: [...(options.pathPrefix ?? []), ...own, ...(chosenPath?.split(':') ?? programsFor(slot))],
      timeoutMs: options.timeoutMs ?? settings.get('command-timeout'),
      signal,
      mask: masking(givenVariables(repo, settings)),
      onLine: options.onLine,
      access: sandboxed ? access : undefined,
    }),
  );
  if (result.exitCode === 0) return result;
  const need = needOf(context, { output: result.output, refusedHosts, sandboxed, files, path, env });
  if (need) return { ...result, need };
  if (!result.timedOut || options.timeoutMs !== undefined) return result;
  const doubled = `${Math.min(Math.ceil(settings.get('command-timeout') / 30_000), 24 * 60)}m`;
  return {
    ...result,
    need: { setting: 'command-timeout', value: doubled, why: 'The command hangs, or needs more time.' },
  };
}
