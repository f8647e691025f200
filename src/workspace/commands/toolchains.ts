import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { Repo } from '../../lib/repo.ts';
import { cacheHome, existing, namedBy, under } from '../sandbox/home.ts';
import { gradleHome } from '../sandbox/toolchains.ts';
import { isPythonProject, VIRTUAL_ENV_NAMES, virtualEnvIn } from './detect-python.ts';
import { quote } from './quote.ts';

/** Puts this checkout's source after the given module folders, and before an install that points at the user's. */
export function pythonEnvironment(root: string, modules: string[]): Record<string, string> {
  if (!isPythonProject(root)) return modules.length > 0 ? { PYTHONPATH: modules.join(':') } : {};
  const source = join(root, 'src');
  const holdsPackages = isFolder(source) && !listDirectory(source).includes('__init__.py');
  const venv = virtualEnvIn(root);
  return {
    PYTHONPATH: [...modules, ...(holdsPackages ? [source] : []), root].join(':'),
    UV_NO_SYNC: '1',
    ...(venv && { VIRTUAL_ENV: venv }),
  };
}

/** Bundler's own settings file can hold logins, so only where the gems are and which are left out is passed on. */
export function bundlerEnvironment({ root }: Repo): Record<string, string> {
  const text = [homedir(), root].map((folder) => textOf(join(folder, '.bundle/config'))).join('\n');
  const settings = text.matchAll(/^(BUNDLE_(?:PATH|WITHOUT|WITH)): "?([^"\r\n]*)/gm);
  return Object.fromEntries([...settings].map(([, name, value]) => [name, value]));
}

/** The Python that the user's virtual environments lead to. The copy in a worktree leads there too. */
export function usersInterpreters({ root }: Repo): string[] {
  const inCheckout = ['.', '*'].flatMap((folder) =>
    under(root, VIRTUAL_ENV_NAMES.map((name) => `${folder}/${name}`).join(' ')),
  );
  return existing([...inCheckout, ...namedBy(/^VIRTUAL_ENV$/)].map((folder) => join(folder, 'bin/python')));
}

/** Where tools put their downloads in the user's cache, by the variable that moves each. */
const DOWNLOADS = {
  COREPACK_HOME: 'node/corepack',
  PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright',
  CYPRESS_CACHE_FOLDER: 'Cypress',
  PRE_COMMIT_HOME: 'pre-commit',
  PYRIGHT_PYTHON_CACHE_DIR: '.',
  DENO_DIR: 'deno',
  HF_HOME: 'huggingface',
  TORCH_HOME: 'torch',
};

/** Gives commands a writable cache, which linters need. Tools still read their downloads from the user's cache. */
export function ownCacheHome(cache: string): Record<string, string> {
  const downloads = Object.entries(DOWNLOADS)
    .map(([name, usual]) => [name, process.env[name] || join(cacheHome(), usual)] as const)
    .filter(([name, folder]) => process.env[name] || existsSync(folder));
  // .NET writes into its home folder, which macOS would refuse.
  const dotnet = {
    DOTNET_CLI_HOME: cache,
    NUGET_PACKAGES: process.env.NUGET_PACKAGES || join(homedir(), '.nuget/packages'),
    DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
  };
  return { ...Object.fromEntries(downloads), ...dotnet, XDG_CACHE_HOME: join(cache, 'xdg') };
}

/**
 * Shell lines. Gradle locks files in its home, so it gets one of its own. That reads the user's downloads, and has
 * their init scripts, which name the mirrors that the downloads are filed under, and the proof's.
 */
export function gradleSetUp(root: string, cache: string, command: string): string {
  const builds = ['gradlew', 'build.gradle', 'build.gradle.kts'];
  if (!/\bgradlew?\b/.test(command) && !builds.some((file) => isFile(join(root, file)))) return '';
  const users = gradleHome();
  return `export GRADLE_USER_HOME=${quote(join(cache, 'gradle'))} GRADLE_RO_DEP_CACHE=${quote(join(users, 'caches'))}
mkdir -p "$GRADLE_USER_HOME/init.d"
[[ $KAIROS_GRADLE_INIT ]] && cp "$KAIROS_GRADLE_INIT" "$GRADLE_USER_HOME/init.d"
(cd ${quote(users)} && for found in wrapper/dists/*/*/* ./init.gradle* init.d/*; do
  [[ -e $found && $found != *.lck && ! -e $GRADLE_USER_HOME/$found ]] || continue
  mkdir -p "$GRADLE_USER_HOME/\${found%/*}" && ln -s "$PWD/$found" "$GRADLE_USER_HOME/$found"
done) 2>/dev/null
`;
}
