import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../changes.ts';
import { type Slot, slotFile } from '../checkout/slot.ts';
import { readPackageJson } from '../commands/detect-node.ts';
import { virtualEnvIn } from '../commands/detect-python.ts';
import { baseEnvironment, programFolders, variablesMatching } from '../commands/environment.ts';
import { networkNeed, readableNeed } from '../commands/need.ts';
import { quote } from '../commands/quote.ts';
import { usersInterpreters } from '../commands/toolchains.ts';
import { copyPath, fileTool, isFile, removePaths, staysWithin } from '../disk.ts';
import { masking } from '../secrets.ts';
import type { CommandResult } from '../types.ts';
import { installedIn } from './installed.ts';
import { type Manager, managerOf } from './managers.ts';
import { mirror } from './mirror.ts';
import { pinnedManagerPath } from './pinned-manager.ts';
import type { Project } from './projects.ts';
import { PROJECT_SETTINGS, registriesOf } from './registries.ts';

/** Runs the package manager in a checkout that no agent can reach. */
export interface Installer {
  manager: Manager;
  venv: string;
  /** Runs it with the user's registries within reach, and nothing else. */
  download(command: string, folder?: string): Promise<CommandResult>;
  /** Runs the install scripts of the packages that it has added, in the sandbox and with no registry or token. */
  runScripts(): Promise<CommandResult | undefined>;
}

/** Replaces the commit's registry settings with the user's. An agent's could send the token elsewhere, or run code. */
async function useUsersSettings({ context, path }: Slot, { ecosystem, folder }: Project): Promise<void> {
  const files = [...new Set(['.', folder])].flatMap((parent) =>
    PROJECT_SETTINGS[ecosystem].map((file) => join(parent, file)),
  );
  for (const file of files.filter((name) => staysWithin(path, name))) {
    const source = join(context.repo.root, file);
    await removePaths([join(path, file)]);
    if (existsSync(source)) await copyPath(realpathSync(source), join(path, file));
  }
}

async function newPackagesWithScripts(slot: Slot, project: Project, stamp: string): Promise<string[]> {
  const folders = installedIn(slot.path, project).map(({ source }) => source);
  if (folders.length === 0) return [];
  const added = splitNul(await fileTool('find', [...folders, '-name', 'package.json', '-cnewer', stamp, '-print0']));
  const names = added.flatMap((path) => {
    const name = /node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json$/.exec(path)?.[1];
    const scripts = Object.keys(readPackageJson(path)?.scripts ?? {});
    const builds =
      scripts.some((script) => /^(pre|post)?install$/.test(script)) || isFile(join(dirname(path), 'binding.gyp'));
    return name && builds ? name : [];
  });
  return [...new Set(names)];
}

export async function openInstaller(slot: Slot, project: Project, signal: AbortSignal): Promise<Installer> {
  const { context, path } = slot;
  const { repo, settings, shell } = context;
  const cache = join(context.state, 'downloads');
  const registries = registriesOf(project.ecosystem, [repo.root, join(repo.root, project.folder)]);
  for (const folder of [cache, ...registries.caches]) mkdirSync(folder, { recursive: true });
  await useUsersSettings(slot, project);
  const manager = managerOf(path, project, cache);
  // Starting from the user's install keeps what its scripts built or fetched. Pnpm refuses one from another store.
  if (manager.name !== 'pnpm')
    await mirror(
      slot,
      installedIn(repo.root, project).filter((copy) => !existsSync(join(path, copy.path))),
      true,
    );
  const stamp = slotFile(slot, 'seeded');
  writeFileSync(stamp, '');
  const venv = virtualEnvIn(join(path, project.folder)) ?? join(path, project.folder, '.venv');

  async function run(script: string, folder: string, online: boolean): Promise<CommandResult> {
    const temporary = shell.temporaryFolder();
    const proxies = context.sandbox ? {} : variablesMatching(/^(https?|no)_proxy$/i);
    const access = {
      writable: [path, ...(online ? [cache, ...registries.caches] : [])],
      readOnly: [],
      readable: [...(online ? registries.files : [cache]), ...settings.get('readable')],
      otherPrograms: usersInterpreters(repo),
      hosts: [...(online ? registries.hosts : []), ...settings.get('network')],
      installs: online,
      services: online ? registries.localPorts : [],
    };
    const { refusedHosts, files, ...result } = await shell.run({
      script,
      cwd: join(path, folder),
      temporary,
      env: {
        ...baseEnvironment(online ? cache : temporary),
        ...(online && { ...proxies, ...registries.env }),
        VIRTUAL_ENV: venv,
      },
      programs: [...pinnedManagerPath(slot), ...programFolders()],
      timeoutMs: settings.get('command-timeout'),
      signal,
      mask: masking(Object.entries(registries.env)),
      access: context.sandbox ? access : undefined,
    });
    const need =
      result.exitCode === 0
        ? undefined
        : (networkNeed(context, refusedHosts) ?? readableNeed(context, { ...result, files, path }));
    return { ...result, ...(need && { need }) };
  }

  return {
    manager,
    venv,
    download: (command, folder = project.folder) => run(command, folder, true),
    async runScripts() {
      const names = manager.rebuild ? await newPackagesWithScripts(slot, project, stamp) : [];
      if (names.length === 0) return undefined;
      if (context.sandbox) return run(`${manager.rebuild} ${names.map(quote).join(' ')}`, project.folder, false);
      const output = `Without the sandbox, the install scripts of ${names.join(', ')} are not run.`;
      return { exitCode: 0, output, timedOut: false, durationMs: 0 };
    },
  };
}
