import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { UsageError } from '../../lib/errors.ts';

/** What toolchains need in order to find themselves. Any other variable may be a token. */
const PASSED = new RegExp(
  `^(${[
    'HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\\w+|TZ|XDG_(CONFIG|DATA|CACHE)_HOME',
    'SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE',
    'NVM_DIR|FNM_DIR|VOLTA_HOME|PNPM_HOME|COREPACK_HOME|BUN_INSTALL|PLAYWRIGHT_BROWSERS_PATH|(ASDF|MISE)_(DATA_)?DIR',
    'PYENV_(ROOT|VERSION)|CONDA_PREFIX|RBENV_(ROOT|VERSION)|GEM_(HOME|PATH)|BUNDLE_(PATH|WITHOUT)',
    'GO(ROOT|PATH|MODCACHE|FLAGS|TOOLCHAIN)|CGO_\\w+|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN)|RUSTFLAGS',
    '(JAVA|MAVEN|M2|ANDROID)_HOME|DOTNET_ROOT|NUGET_PACKAGES|SDKROOT|DEVELOPER_DIR',
    'CC|CXX|(C|CXX|CPP|LD)FLAGS|CPATH|(LD_|DYLD_)?LIBRARY_PATH|PKG_CONFIG_PATH',
  ].join('|')})$`,
);

export function variablesMatching(pattern: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value && pattern.test(name) ? [[name, value]] : [])),
  );
}

/** PATH without relative entries, which in a worktree would find an agent's programs. */
export const programFolders = (): string[] => (process.env.PATH ?? '').split(':').filter(isAbsolute);

export function findProgram(name: string): string | undefined {
  return programFolders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

export function requireBash(): void {
  if (findProgram('bash')) return;
  throw new UsageError(
    'There is no bash on your PATH, and Kairos runs every command with it.',
    'Install bash, or add its folder to PATH.',
  );
}

/** Tools keep caches in the home folder, which commands can't write. */
const CACHE_VARIABLES = [
  'npm_config_cache',
  'YARN_CACHE_FOLDER',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'POETRY_CACHE_DIR',
  'GOCACHE',
  'GOLANGCI_LINT_CACHE',
  'CCACHE_DIR',
  'MPLCONFIGDIR',
  'COMPOSER_CACHE_DIR',
];

export function baseEnvironment(cache: string): Record<string, string> {
  return {
    ...variablesMatching(PASSED),
    ...Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(cache, name.toLowerCase())])),
    // Keeps runners out of watch mode.
    CI: 'true',
    npm_config_update_notifier: 'false',
    // With `CI` set, pnpm 11 takes the user's install for outdated, and would replace it before each script.
    pnpm_config_verify_deps_before_run: 'false',
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_NOLOGO: '1',
    NuGetAudit: 'false',
    // Python would take stale bytecode for an edit of the same size within the same second.
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
