import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from '../../lib/write-file.ts';
import type { Slot } from '../checkout/slot.ts';
import { readPackageJson } from '../commands/detect-node.ts';
import { baseEnvironment, findProgram, programFolders } from '../commands/environment.ts';
import { quote } from '../commands/quote.ts';
import type { Context } from '../context.ts';
import { removePaths } from '../disk.ts';
import { withLock } from '../lock.ts';
import { digest } from '../names.ts';
import { under } from '../sandbox/home.ts';
import { masking } from '../secrets.ts';
import type { CommandResult } from '../types.ts';
import { registriesOf } from './registries.ts';

// A project may pin a version of pnpm or Yarn that the user has never run. Corepack and pnpm would download it, which
// they can't do in the sandbox, so Kairos fetches it once for them.

interface Pin {
  name: string;
  version: string;
  /** The project that pins it. */
  project: string;
  /** Where Kairos installs it. */
  folder: string;
}

function pinOf({ path, context }: Slot): Pin | undefined {
  for (const project of [path, ...under(path, '*')]) {
    const pinned = String(readPackageJson(join(project, 'package.json'))?.packageManager);
    const [, name, version] = /^(pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)(\+|$)/.exec(pinned) ?? [];
    if (name && version)
      return { name, version, project, folder: join(context.state, 'managers', `${name}-${version}`) };
  }
  return undefined;
}

/** The folder to put first on PATH, where Kairos has had to install the checkout's package manager. */
export function pinnedManagerPath(slot: Slot): string[] {
  const pin = slot.context.sandbox ? pinOf(slot) : undefined;
  return pin && existsSync(pin.folder) ? [join(pin.folder, 'node_modules/.bin')] : [];
}

async function install({ repo, shell, settings }: Context, { name, version, folder }: Pin): Promise<void> {
  const draft = `${folder}-new`;
  await removePaths([draft]);
  mkdirSync(draft, { recursive: true });
  const { hosts, localPorts, env, files } = registriesOf('node', [repo.root]);
  const spec = `${name === 'yarn' && !version.startsWith('1.') ? '@yarnpkg/cli-dist' : name}@${version}`;
  const temporary = shell.temporaryFolder();
  const { exitCode } = await shell.run({
    script: `npm install --prefix . --ignore-scripts --no-audit --no-fund --fetch-retries=0 ${quote(spec)}`,
    cwd: draft,
    temporary,
    env: { ...baseEnvironment(temporary), ...env },
    programs: programFolders(),
    timeoutMs: settings.get('command-timeout'),
    signal: shell.signal,
    mask: masking(Object.entries(env)),
    access: { writable: [draft], readOnly: [], readable: files, hosts, services: localPorts, installs: true },
  });
  // After a failure, the project's own commands report that the manager is missing.
  if (exitCode === 0) renameSync(draft, folder);
}

/** `run` runs a command in the checkout. A manager that starts there is remembered, and not tried again. */
export async function providePinnedManager(
  slot: Slot,
  run: (command: string) => Promise<CommandResult>,
): Promise<void> {
  const pin = slot.context.sandbox ? pinOf(slot) : undefined;
  if (!pin) return;
  const works = `${pin.folder}-works-${digest([findProgram(pin.name), findProgram('node')])}`;
  const isSettled = () => existsSync(pin.folder) || existsSync(works);
  async function settle(manager: Pin): Promise<void> {
    if (isSettled()) return;
    const noRetries = 'npm_config_fetch_retries=0 pnpm_config_fetch_retries=0';
    const { exitCode } = await run(`cd ${quote(manager.project)} && ${noRetries} ${manager.name} --version`);
    if (exitCode === 0) writeFile(works, '', { durable: false });
    else await install(slot.context, manager);
  }
  if (!isSettled()) await withLock(`${pin.folder}.lock`, () => settle(pin), slot.context.shell.signal);
}
