import { join } from 'node:path';
import { nodeManagerOf } from '../commands/detect-node.ts';
import { findProgram } from '../commands/environment.ts';
import { quote } from '../commands/quote.ts';
import { isFile, textOf } from '../disk.ts';
import type { Project } from './projects.ts';
import { FROM_AN_INDEX, pythonRequirements } from './requirements.ts';

/** Shell commands that download and unpack, and run no code of a package or of the project. */
export interface Manager {
  name: string;
  install: string;
  /** Package specs are appended. It runs in the folder of the package that needs them. */
  add(dev: boolean, atWorkspaceRoot: boolean): string;
  /** Runs the install scripts of the packages whose names are appended. */
  rebuild?: string;
}

const flag = (on: boolean, text: string) => (on ? ` ${text}` : '');

function nodeManager(folder: string, cache: string, trustsPnpmfile: boolean): Manager {
  const name = nodeManagerOf(folder);
  switch (name) {
    case 'npm': {
      const install =
        'npm install --ignore-scripts --no-audit --no-fund --prefer-offline --include=dev --fetch-retries=1 --fetch-retry-mintimeout=1000';
      const add = (dev: boolean) => install.replace(' --prefer-offline', '') + flag(dev, '--save-dev');
      return { name, install, add, rebuild: 'npm rebuild' };
    }
    case 'pnpm': {
      const store = `--store-dir ${quote(join(cache, 'pnpm'))} --config.cache-dir=${quote(join(cache, 'pnpm-metadata'))}`;
      const flags = `--ignore-scripts ${store} --package-import-method clone-or-copy --config.fetch-retries=0${flag(!trustsPnpmfile, '--ignore-pnpmfile')}`;
      const install = `pnpm install --no-frozen-lockfile ${flags}`;
      const add = (dev: boolean, atRoot: boolean) =>
        `${install} && pnpm add ${flags}${flag(dev, '--save-dev')}${flag(atRoot, '--ignore-workspace-root-check')}`;
      return { name, install, add, rebuild: `pnpm rebuild --recursive ${store}` };
    }
    case 'yarn': {
      const flags = '--ignore-scripts --non-interactive';
      return {
        name,
        install: `yarn install ${flags}`,
        add: (dev) => `yarn add -W ${flags}${flag(dev, '--dev')}`,
        rebuild: 'npm rebuild',
      };
    }
    case 'yarn-berry': {
      // The packages go in the project's own `.yarn/cache`, which each checkout gets a copy of.
      const yarn = `env -u YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER=${quote(join(cache, 'yarn'))} YARN_ENABLE_GLOBAL_CACHE=false YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_HTTPS_PROXY="\${YARN_HTTPS_PROXY:-$HTTPS_PROXY}" yarn`;
      const add = (dev: boolean) => `${yarn} add --mode=skip-build${flag(dev, '--dev')}`;
      return { name, install: `${yarn} install --mode=skip-build`, add };
    }
    case 'bun': {
      const flags = `--ignore-scripts --cache-dir ${quote(join(cache, 'bun'))}`;
      return { name, install: `bun install ${flags}`, add: (dev) => `bun add ${flags}${flag(dev, '--dev')}` };
    }
  }
}

/** Only wheels: building any other package runs its code. */
function pythonManager(root: string, { folder, manifests }: Project): Manager {
  const has = (file: string) => isFile(join(root, folder, file));
  const pyproject = textOf(join(root, folder, 'pyproject.toml'));
  if (has('uv.lock') || (pyproject.includes('[tool.uv') && findProgram('uv'))) {
    const install = `UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" UV_LINK_MODE=copy uv sync --inexact --no-install-workspace --no-build`;
    return { name: 'uv', install, add: (dev) => `uv add --no-sync --no-build${flag(dev, '--dev')}` };
  }
  const venv = (options = '') =>
    `{ test -d "$VIRTUAL_ENV" || python3 -I -m venv --without-pip ${options} "$VIRTUAL_ENV"; }`;
  if (has('poetry.lock') || pyproject.includes('[tool.poetry')) {
    const poetry = `${venv()} && POETRY_INSTALLER_ONLY_BINARY=:all: POETRY_KEYRING_ENABLED=false poetry --no-interaction`;
    return {
      name: 'poetry',
      install: `${poetry} install --no-root`,
      add: (dev) => `${poetry} add --lock${flag(dev, '--group dev')}`,
    };
  }
  const requirements = manifests
    .flatMap((path) => pythonRequirements(join(root, path)))
    .filter((line) => FROM_AN_INDEX.test(line));
  // An environment that uv made has no pip.
  const pip = '"$VIRTUAL_ENV/bin/python" -I -m pip';
  const chosen = `if ${pip} --version >/dev/null 2>&1; then ${pip} --disable-pip-version-check "$@"; else uv pip "$@"; fi`;
  const install = `pip() { ${chosen}; }; ${venv('--system-site-packages')} && pip install --only-binary :all: ${[...new Set(requirements)].map(quote).join(' ')}`;
  return { name: 'pip', install: requirements.length > 0 ? install : 'true', add: () => install };
}

export function managerOf(root: string, project: Project, cache: string): Manager {
  const folder = join(root, project.folder);
  switch (project.ecosystem) {
    case 'node':
      return nodeManager(folder, cache, isFile(join(folder, '.pnpmfile.cjs')));
    case 'python':
      return pythonManager(root, project);
    case 'go':
      return { name: 'go', install: 'go mod download', add: () => 'go get' };
    case 'cargo':
      return { name: 'cargo', install: 'cargo fetch', add: (dev) => `cargo add${flag(dev, '--dev')}` };
  }
}
