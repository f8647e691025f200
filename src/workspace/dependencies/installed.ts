import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isPythonProject, sitePackages, VIRTUAL_ENV_NAMES } from '../commands/detect-python.ts';
import { isFolder, modifiedAt, textOf } from '../disk.ts';
import { cacheHome, dataHome, entriesOf } from '../sandbox/home.ts';
import type { Project } from './projects.ts';

/** An installed folder or generated file, and where in a checkout it belongs. */
export interface Installed {
  source: string;
  path: string;
  /** The checkout that it was installed for. Paths into that one must lead into ours. */
  origin: string;
}

const YARN_FILES = [
  '.pnp.cjs',
  '.pnp.loader.mjs',
  '.pnp.data.json',
  '.yarn/cache',
  '.yarn/unplugged',
  '.yarn/install-state.gz',
];
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** Where hatch-vcs, setuptools-scm or PDM writes the version. The path can't lead out of the project. */
const VERSION_FILE = /(?:version[-_]file|write_to)\s*=\s*["']((?:[\w-]+\/)*\w*version\w*\.py)["']/;

/** What an editable install writes beside the source. */
function generatedByInstall(root: string, folder: string): string[] {
  const declared = VERSION_FILE.exec(textOf(join(root, folder, 'pyproject.toml')))?.[1];
  const usual = [folder, join(folder, 'src')].flatMap((parent) =>
    listDirectory(join(root, parent)).map((name) =>
      name.endsWith('.egg-info') ? join(parent, name) : join(parent, name, '_version.py'),
    ),
  );
  return [...new Set([...usual, ...(declared ? [join(folder, declared)] : [])])];
}

/** Poetry names an environment after the project and a hash of its folder. */
function poetryEnvironments(folder: string): string[] {
  if (!textOf(join(folder, 'pyproject.toml')).includes('poetry') && !existsSync(join(folder, 'poetry.lock'))) return [];
  const caches = process.platform === 'darwin' ? join(homedir(), 'Library/Caches') : cacheHome();
  const home =
    process.env.POETRY_VIRTUALENVS_PATH ||
    join(process.env.POETRY_CACHE_DIR || join(caches, 'pypoetry'), 'virtualenvs');
  const hash = createHash('sha256').update(folder).digest('base64url').slice(0, 8);
  return listDirectory(home)
    .filter((name) => name.includes(`-${hash}-py`))
    .map((name) => join(home, name))
    .reverse();
}

/** Pipenv writes the project's folder into each environment. */
function pipenvEnvironments(folder: string): string[] {
  if (!existsSync(join(folder, 'Pipfile'))) return [];
  const home = process.env.WORKON_HOME || join(dataHome(), 'virtualenvs');
  return entriesOf(home).filter((path) => textOf(join(path, '.project')).trim() === folder);
}

function virtualEnv(root: string, { folder }: Project): Installed[] {
  const inside = VIRTUAL_ENV_NAMES.map((name) => join(root, folder, name));
  const active = folder === '.' && process.env.VIRTUAL_ENV && isPythonProject(root) ? [process.env.VIRTUAL_ENV] : [];
  const venv = [
    ...inside,
    ...poetryEnvironments(join(root, folder)),
    ...pipenvEnvironments(join(root, folder)),
    ...active,
  ].find((path) => existsSync(join(path, 'pyvenv.cfg')));
  return venv
    ? [
        {
          source: realpathSync(venv),
          path: join(folder, inside.includes(venv) ? basename(venv) : '.venv'),
          origin: root,
        },
      ]
    : [];
}

/** What is installed for a project in the checkout at `root`. */
export function installedIn(root: string, project: Project): Installed[] {
  const present = (paths: string[]) =>
    paths
      .filter((path) => existsSync(join(root, path)))
      .map((path) => ({ source: realpathSync(join(root, path)), path, origin: root }));
  const { ecosystem, folder, manifests } = project;
  if (ecosystem === 'node') {
    const packages = [...new Set([folder, ...manifests.map(dirname)])];
    return present([
      ...packages.map((path) => join(path, 'node_modules')),
      ...YARN_FILES.map((path) => join(folder, path)),
    ]);
  }
  if (ecosystem !== 'python') return [];
  return [...virtualEnv(root, project), ...(manifests.length > 0 ? present(generatedByInstall(root, folder)) : [])];
}

/** What Bundler, Composer and Mix installed beside the manifests in `files`. Kairos copies these, and installs none itself. */
export function otherManagersPackages(root: string, files: string[]): Installed[] {
  const beside: Record<string, string[]> = {
    Gemfile: ['Gemfile.lock', 'vendor/bundle'],
    'composer.json': ['vendor'],
    'mix.exs': ['deps'],
  };
  return files
    .flatMap((file) => (beside[basename(file)] ?? []).map((name) => join(dirname(file), name)))
    .filter((path) => existsSync(join(root, path)))
    .map((path) => ({ source: realpathSync(join(root, path)), path, origin: root }));
}

/** Changes with each install, but not when a test run leaves a cache. */
export function signatureOf({ source }: Installed): unknown {
  if (!isFolder(source)) return modifiedAt(source);
  const names = [source, ...sitePackages(source)]
    .flatMap(listDirectory)
    .filter((name) => !/^(\.|__pycache__)/.test(name));
  return [names, INSTALL_RECORDS.map((record) => modifiedAt(join(source, record)))];
}
