import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { readText } from '../../lib/files.ts';
import { variablesMatching } from '../commands/environment.ts';
import { configHome } from '../sandbox/home.ts';
import type { Ecosystem } from './projects.ts';

/** How the user's package manager reaches its registries. All of it is the user's; none comes from a worktree. */
export interface Registries {
  hosts: string[];
  localPorts: number[];
  env: Record<string, string>;
  /** The user's settings files, which other commands can't read. */
  files: string[];
  /** Download caches that the language shares between projects, and checks against the lockfile. */
  caches: string[];
}

/** Files in a project that say where packages come from, or that the package manager runs. */
export const PROJECT_SETTINGS: Record<Ecosystem, string[]> = {
  node: [
    '.npmrc',
    '.yarnrc',
    '.yarnrc.yml',
    '.yarn/releases',
    '.yarn/plugins',
    '.pnpmfile.cjs',
    '.corepack.env',
    'bunfig.toml',
  ],
  python: ['uv.toml', 'poetry.toml'],
  go: [],
  cargo: ['.cargo', 'rust-toolchain', 'rust-toolchain.toml'],
};

function userSettings(ecosystem: Ecosystem): {
  hosts: string[];
  variables: RegExp;
  files: string[];
  caches?: string[];
} {
  const home = (...paths: string[]) => paths.map((path) => join(homedir(), path));
  const config = (...paths: string[]) =>
    paths.flatMap((path) => [join(configHome(), path), ...home(`Library/Application Support/${path}`)]);
  const named = (pattern: RegExp) => Object.values(variablesMatching(pattern));
  switch (ecosystem) {
    case 'node':
      return {
        hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
        variables: /^(p?npm_config_|yarn_(npm_)?|corepack_npm_).*(registry|auth|token|userconfig|cafile|strict.ssl)/i,
        files: [
          ...home('.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', 'Library/Preferences/pnpm/rc'),
          ...config('pnpm/rc'),
          ...named(/^npm_config_(userconfig|cafile)$/i),
          join(dirname(process.execPath), '../etc/npmrc'),
        ],
      };
    case 'python':
      return {
        hosts: ['pypi.org', 'files.pythonhosted.org'],
        variables: /^(PIP|UV|POETRY)_.*(INDEX|TRUSTED_HOST|CERT|TLS|CONFIG_FILE|HTTP_BASIC|REPOSITORIES)/,
        files: [
          ...home('.pip/pip.conf', '.netrc'),
          ...config('pip/pip.conf', 'uv/uv.toml', 'pypoetry/auth.toml'),
          ...named(/^(PIP|UV)_CONFIG_FILE$/),
          '/etc/pip.conf',
        ],
      };
    case 'go': {
      const gopath = process.env.GOPATH?.split(':')[0] || join(homedir(), 'go');
      return {
        hosts: ['proxy.golang.org', 'sum.golang.org', 'storage.googleapis.com'],
        variables: /^GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE)$/,
        files: [...config('go/env'), ...home('.netrc')],
        caches: [process.env.GOMODCACHE || join(gopath, 'pkg/mod'), join(gopath, 'pkg/sumdb')],
      };
    }
    case 'cargo': {
      const cargo = (path: string) => join(process.env.CARGO_HOME || join(homedir(), '.cargo'), path);
      return {
        hosts: ['index.crates.io', 'static.crates.io'],
        variables: /^CARGO_(REGISTRIES_|HTTP_CAINFO)/,
        files: ['config.toml', 'credentials.toml'].map(cargo),
        caches: [cargo('registry')],
      };
    }
  }
}

/** `folders` are those of the project and of the repo, in the user's checkout. */
export function registriesOf(ecosystem: Ecosystem, folders: string[]): Registries {
  const { hosts, variables, files, caches = [] } = userSettings(ecosystem);
  const inProject = folders.flatMap((folder) =>
    ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', 'pyproject.toml', '.cargo/config.toml'].map((file) =>
      join(folder, file),
    ),
  );
  const text = [...files, ...inProject].map((path) => readText(path) ?? '').join('\n');
  const referenced = [...text.matchAll(/\$\{(\w+)/g)].map((match) => match[1]);
  const env = { ...variablesMatching(variables), ...variablesMatching(new RegExp(`^(${referenced.join('|')})$`)) };

  const settings = text.split('\n').filter((line) => /^\s*([^#;=\s]*(registry|index|url|proxy)|https?:)/i.test(line));
  const addresses = [...settings, ...Object.values(env)].flatMap((line) => line.match(/https?:\/\/[^\s"',|]+/g) ?? []);
  const urls = addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address));
  const isLocal = (url: URL) => ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  return {
    hosts: [...new Set([...hosts, ...urls.filter((url) => !isLocal(url)).map((url) => url.hostname)])],
    localPorts: urls.filter(isLocal).map((url) => Number(url.port || (url.protocol === 'https:' ? 443 : 80))),
    env,
    files: files.filter((path) => existsSync(path)),
    caches,
  };
}
