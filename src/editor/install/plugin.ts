import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { description, license, version } from '../../../package.json';
import { KairosError, UsageError } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import { repoStateDirectory, stateDirectory } from '../../lib/paths.ts';
import { findProgram } from '../../workspace/commands/environment.ts';
import { writeFile } from '../../lib/write-file.ts';
import { claudeFormat, claudeHooks, claudeSettingsPath, MOD_FILE, modSource } from '../formats/claude.ts';
import { rootOf } from '../formats/shared.ts';
import type { Entry, Files, Place } from '../formats/types.ts';
import { generateFiles, launchFor } from '../generate.ts';
import { SERVER } from '../names.ts';
import { jsonValue } from './json-entry.ts';

const MARKETPLACE_FILE = '.claude-plugin/marketplace.json';
/** A command's name starts with its plugin's, so `/track:…` takes a plugin of its own. */
const PLUGINS = ['kairos', 'track'];
const AUTHOR = { name: 'Kairos' };

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** The agents follow a project's routing, so each project has a marketplace of its own. */
export function marketplaceOf(place: Place): { name: string; folder: string } {
  const state = place ? repoStateDirectory(place) : stateDirectory();
  return { name: place ? `kairos-${basename(state)}` : 'kairos', folder: join(state, 'claude-marketplace') };
}

function marketplaceFiles(place: Place): Files {
  const launch = launchFor('claude', { portable: false });
  const [command, ...args] = launch.server;
  const content: Files = {
    ...generateFiles(claudeFormat('plugin'), place),
    '.mcp.json': json({ mcpServers: { [SERVER]: { command, args: [...args, '--plugin', '${CLAUDE_PLUGIN_ROOT}'] } } }),
    'hooks/hooks.json': json({ hooks: claudeHooks('plugin', launch), modules: [`./${MOD_FILE}`] }),
    [`hooks/${MOD_FILE}`]: modSource('kairos'),
  };
  // Claude Code takes a plugin's new files only with a new version.
  const build = hash('sha256', JSON.stringify(content)).slice(0, 8);
  const manifest = (name: string) =>
    json({ name, description, version: `${version}-b${build}`, author: AUTHOR, license });
  const plugins = PLUGINS.map((name) => ({ name, description, source: `./${name}` }));
  const placed = (path: string) => `kairos/${path}`.replace('kairos/commands/track/', 'track/commands/');
  return Object.fromEntries([
    ...Object.entries(content).map(([path, text]) => [placed(path), text]),
    ...PLUGINS.map((name) => [`${name}/.claude-plugin/plugin.json`, manifest(name)]),
    [MARKETPLACE_FILE, json({ name: marketplaceOf(place).name, description, owner: AUTHOR, plugins })],
  ]);
}

/** Of two plugins with one name, Claude Code takes the one for all projects, so a project's own turns that one off. */
export function pluginEntries(place: Place): Entry[] {
  const switchOff = (plugin: string) =>
    jsonValue(
      claudeSettingsPath(place),
      ['enabledPlugins', `${plugin}@${marketplaceOf(undefined).name}`],
      false,
      (found) => found === false,
    );
  return place ? PLUGINS.map(switchOff) : [];
}

export const hasPlugin = (place: Place): boolean => existsSync(join(marketplaceOf(place).folder, MARKETPLACE_FILE));

/** The plugin's files that differ from what would be generated now. */
export function stalePluginFiles(place: Place): string[] {
  const { folder } = marketplaceOf(place);
  return Object.entries(marketplaceFiles(place)).flatMap(([path, text]) =>
    readText(join(folder, path)) === text ? [] : path,
  );
}

export function requireClaude(): string {
  const program = findProgram('claude');
  if (program) return program;
  throw new UsageError(
    'Claude Code is not installed: there is no "claude" on your PATH.',
    'Install it, or write the agents as plain files: kairos install claude --copy',
  );
}

function claudeIn(place: Place): (...args: string[]) => Promise<unknown> {
  const program = requireClaude();
  return (...args) =>
    promisify(execFile)(program, ['plugin', ...args, '--scope', place ? 'local' : 'user'], {
      cwd: rootOf(place),
    }).catch((error: Error & { stdout?: string; stderr?: string }) => {
      const said = `${error.stderr ?? ''}${error.stdout ?? ''}`.trim() || error.message;
      throw new KairosError(`\`claude plugin ${args.join(' ')}\` failed. ${said}`);
    });
}

/** The marketplace is Kairos's own folder, and is written anew. Each of these commands can be repeated. */
export async function installPlugin(place: Place): Promise<void> {
  const claude = claudeIn(place);
  const { name, folder } = marketplaceOf(place);
  const files = marketplaceFiles(place);
  const existed = hasPlugin(place);
  rmSync(folder, { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) writeFile(join(folder, path), text, { durable: false });
  await claude('marketplace', 'add', folder);
  for (const plugin of PLUGINS) {
    await claude('install', `${plugin}@${name}`);
    if (existed) await claude('update', `${plugin}@${name}`);
  }
}

export async function uninstallPlugin(place: Place): Promise<void> {
  const { name, folder } = marketplaceOf(place);
  const claude = claudeIn(place);
  // The person may have removed some of it themselves.
  const unlessGone = (error: Error) => {
    if (!/not (found|declared|installed)/i.test(error.message)) throw error;
  };
  for (const plugin of PLUGINS) await claude('uninstall', `${plugin}@${name}`).catch(unlessGone);
  await claude('marketplace', 'remove', name).catch(unlessGone);
  rmSync(folder, { recursive: true, force: true });
}
