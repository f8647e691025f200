import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isWithin, realPath } from '../disk.ts';
import {
  cacheHome,
  configHome,
  dataHome,
  entriesOf,
  existing,
  namedBy,
  sharedFolders,
  stateHome,
  under,
} from './home.ts';

// What commands may read of the home folder: the programs on PATH, the toolchains behind them, and their downloads.

const IN_HOME = `
  .nvm .fnm .volta .nodenv .proto/tools .proto/shims .bun/bin .bun/install .deno/bin .yarn/berry .yarn/switch
  .node-gyp Library/pnpm .asdf .tool-versions .nvmrc .node-version .python-version .ruby-version
  .pyenv .rye/py .rye/self .local/lib .local/pipx/venvs .local/pipx/shared Library/Python .pixi/envs
  .rbenv .rvm .rubies .gem perl5 .composer/vendor .dotnet .nuget/packages .rustup
  .sdkman/candidates .jenv .jdks .konan .m2/repository .m2/wrapper .ivy2/cache .sbt/boot Library/Java
  .ghcup .cabal/store .opam .mix/archives .hex/packages .pub-cache/hosted .swiftly .linuxbrew .nix-profile`;
const IN_CONFIG = 'nvm yarn/global composer/vendor git/ignore git/attributes';
const IN_DATA = 'fnm pnpm yarn/berry mise uv/python uv/tools pipx/venvs pipx/shared pypoetry/venv gem swiftly';
const IN_STATE = 'mise/trusted-configs';
const IN_CACHE = `
  node/corepack node-gyp ms-playwright Cypress puppeteer pre-commit pyright-python deno coursier
  huggingface/hub huggingface/datasets torch`;

const VARIABLES = new RegExp(
  `^(${[
    'NVM_DIR|FNM_DIR|VOLTA_HOME|PNPM_HOME|COREPACK_HOME|BUN_INSTALL|DENO_DIR|(ASDF|MISE)_(DATA_)?DIR',
    'PLAYWRIGHT_BROWSERS_PATH|CYPRESS_CACHE_FOLDER|PRE_COMMIT_HOME|PYRIGHT_PYTHON_CACHE_DIR|HF_HOME|TORCH_HOME',
    'PYENV_ROOT|CONDA_PREFIX|RBENV_ROOT|GEM_(HOME|PATH)|BUNDLE_PATH|NUGET_PACKAGES|GOROOT|GOMODCACHE|RUSTUP_HOME',
    '(JAVA|MAVEN|M2|ANDROID)_HOME|DOTNET_ROOT|SDKROOT|DEVELOPER_DIR',
    'CC|CXX|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE',
  ].join('|')})$`,
);

export const cargoHome = (): string => process.env.CARGO_HOME || join(homedir(), '.cargo');
export const gradleHome = (): string => process.env.GRADLE_USER_HOME || join(homedir(), '.gradle');

function usualPlaces(): string[] {
  const goPaths = process.env.GOPATH ? namedBy(/^GOPATH$/) : [join(homedir(), 'go')];
  return [
    ...under(homedir(), IN_HOME),
    ...under(configHome(), IN_CONFIG),
    ...under(dataHome(), IN_DATA),
    ...under(stateHome(), IN_STATE),
    ...[cacheHome(), join(homedir(), 'Library/Caches')].flatMap((folder) => under(folder, IN_CACHE)),
    ...under(cargoHome(), 'bin registry git'),
    ...under(gradleHome(), 'caches wrapper jdks'),
    ...goPaths.flatMap((folder) => under(folder, 'pkg/mod pkg/sumdb')),
    ...namedBy(VARIABLES),
  ];
}

/** Marks of a folder that holds one toolchain and nothing else: conda, a JDK, Go, Maven, Dart. */
const WHOLE_TOOLCHAIN = 'conda-meta lib/modules lib/tools.jar pkg/tool bin/m2.conf bin/snapshots';
/** What a program may need from beside its `bin` or `shims` folder. */
const BESIDE_PROGRAMS = 'lib lib64 libexec include share versions version installs plugins';
/** A virtual environment may have been made at the top of a project, so only its own parts are opened. */
const VIRTUAL_ENV = 'pyvenv.cfg bin lib lib64 include share';
const LIBRARY_FILE = /\.(so(\.\d+)*|dylib|a|h|hpp|pc)$/;

const hasAny = (folder: string, names: string) => under(folder, names).some((path) => existsSync(path));

/** Whether a folder is in somebody's repo, whose source and ignored files are not part of any toolchain. */
function isInProject(folder: string, shared: string[]): boolean {
  if (shared.includes(folder) || folder === dirname(folder)) return false;
  if (!existsSync(join(folder, '.git'))) return isInProject(dirname(folder), shared);
  // Version managers and some tools are installed as clones.
  return !hasAny(folder, 'libexec shims nvm.sh bin/flutter');
}

/** What the programs in a folder need besides themselves. */
function installationOf(folder: string, shared: string[]): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  const prefix = /^(s?bin|shims|libexec)$/.test(basename(folder)) ? dirname(folder) : folder;
  if (shared.includes(prefix)) return [];
  if (hasAny(prefix, 'pyvenv.cfg')) return under(prefix, VIRTUAL_ENV);
  if (hasAny(prefix, 'bin/flutter') || (hasAny(prefix, WHOLE_TOOLCHAIN) && !hasAny(prefix, '.git'))) return [prefix];
  if (isInProject(prefix, shared)) return [];
  // Installers unpack each release of a program into a folder such as `~/.local/share/tool/versions/1.2`.
  const isRelease = isWithin(realPath(dataHome()), prefix) && /\d\.\d/.test(basename(prefix));
  return isRelease ? [prefix] : under(prefix, prefix === folder ? 'lib' : BESIDE_PROGRAMS);
}

/** The folders that a compiler or linker searches. Of one in a project, only the libraries and headers. */
function libraries(shared: string[]): string[] {
  return namedBy(/^(CPATH|(LD_|DYLD_)?LIBRARY_PATH|PKG_CONFIG_PATH)$/).flatMap((folder) =>
    isInProject(realPath(folder), shared) ? entriesOf(folder).filter((path) => LIBRARY_FILE.test(path)) : folder,
  );
}

function isProgram(path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;
}

/** These hold thousands of programs, none of them in a home folder. */
const SYSTEM_FOLDER = /^\/((usr\/)?s?bin$|opt\/homebrew\/|nix\/|mnt\/[a-z]\/)/;

/** A folder on PATH, such as `~/bin`, may hold other files too, so its programs are opened one by one. */
function programsIn(folder: string, isHidden: (path: string) => boolean): string[] {
  if (SYSTEM_FOLDER.test(folder) || !existsSync(folder)) return [];
  const hidden = isHidden(realPath(folder));
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => (hidden || entry.isSymbolicLink()) && !entry.name.startsWith('.'))
      .map(({ name }) => join(folder, name))
      .filter(isProgram);
  } catch {
    return [];
  }
}

/** Programs with their installations. A virtual environment's Python is a link into another installation. */
export function withInstallations(programs: string[]): string[] {
  const shared = sharedFolders();
  const installations = (files: string[]) =>
    [...new Set(existing(files).map(dirname))].flatMap((folder) => installationOf(folder, shared));
  const own = installations(programs);
  const pythons = own.map((folder) => join(folder, 'python')).filter((path) => existsSync(path));
  return [...programs, ...own, ...pythons, ...installations(pythons)];
}

/** The paths to open so that the programs on a PATH work. */
export function toolchainPaths(path: string[], isHidden: (path: string) => boolean): string[] {
  const shared = sharedFolders();
  return [
    ...usualPlaces(),
    ...libraries(shared),
    ...existing(path).flatMap((folder) => installationOf(folder, shared)),
    ...withInstallations(path.flatMap((folder) => programsIn(folder, isHidden))),
  ];
}
