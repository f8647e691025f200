import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const TOOLS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'kairos-test-tools');

/** Test files run side by side, and a package manager takes one caller at a time. */
function install(...command) {
  mkdirSync(TOOLS, { recursive: true });
  execFileSync('flock', [join(TOOLS, 'lock'), ...command], { stdio: ['ignore', 'ignore', 'inherit'] });
}

export const succeeds = (command) => spawnSync('sh', ['-c', command], { stdio: 'ignore' }).status === 0;

/** Installs Debian packages unless the shell command `probe` already succeeds. Throws where it can't. */
export function needApt(probe, ...packages) {
  if (succeeds(probe)) return;
  const root = process.getuid?.() === 0 ? [] : ['sudo', '-n'];
  install(...root, 'apt-get', 'update', '-qq');
  install(...root, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', 'install', '-y', '-qq', ...packages);
}

function installOnce(name, command) {
  const folder = join(TOOLS, name);
  const marker = join(folder, '.installed');
  // Looked at again under the lock, since another test file may have installed it meanwhile, and be using it.
  if (!existsSync(marker)) install('sh', '-c', 'test -e "$0" || { "$@" && touch "$0"; }', marker, ...command(folder));
  return folder;
}

function addToPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
  return folder;
}

/** Installs conda-forge packages into a cached folder, and puts its programs on PATH for projects made later. */
export function needConda(name, ...packages) {
  const create = (folder) => ['micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', ...packages];
  return addToPath(join(installOnce(name, create), 'bin'));
}

/** Installs pinned npm packages into a cached folder, puts their programs on PATH, and gives its node_modules. */
export function needNpm(name, ...packages) {
  const add = (folder) => ['npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', ...packages];
  const modules = join(installOnce(name, add), 'node_modules');
  addToPath(join(modules, '.bin'));
  return modules;
}

export const needSandbox = () => needApt('which bwrap && which socat && which rg', 'bubblewrap', 'socat', 'ripgrep');

/** The Claude Code program that comes with the Agent SDK. */
export const CLAUDE = createRequire(import.meta.url).resolve(
  `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);
