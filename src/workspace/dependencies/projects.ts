import { basename, dirname, join } from 'node:path';
import { splitNul } from '../changes.ts';
import { readPackageJson } from '../commands/detect-node.ts';
import { isFile, isWithin, textOf } from '../disk.ts';
import { digest } from '../names.ts';
import { pythonRequirements } from './requirements.ts';

export type Ecosystem = 'node' | 'python' | 'go' | 'cargo';

/** What one call of a package manager installs: a package, or a workspace of them. Paths are from the repo's root. */
export interface Project {
  ecosystem: Ecosystem;
  folder: string;
  manifests: string[];
}

const LOCKFILES =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|(yarn|bun|uv|poetry|Cargo)\.lock)$/;
const MANIFESTS: Record<Ecosystem, RegExp> = {
  node: /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|(yarn|bun)\.lock)$/,
  python: /^(pyproject\.toml|requirements.*\.txt|(uv|poetry)\.lock)$/,
  go: /^go\.(mod|sum)$/,
  cargo: /^Cargo\.(toml|lock)$/,
};
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];

/** Lists the manifests, and those generated files that some repos commit. */
export const LIST_PROJECT_FILES = [
  ...['ls-files', '-z', '--'],
  ...[
    '*package.json',
    '*package-lock.json',
    '*npm-shrinkwrap.json',
    '*pnpm-*.yaml',
    '*.lock',
    '*go.mod',
    '*go.sum',
    '*Cargo.toml',
  ],
  ...['*Gemfile', '*composer.json', '*mix.exs', '*vendor/autoload.php'],
  ...['*pyproject.toml', '*requirements*.txt', '*.pnp.*', '*.yarn/cache/*', '*version*.py', '*.egg-info/PKG-INFO'],
];

export const hasLockfile = ({ manifests }: Project): boolean => manifests.some((path) => LOCKFILES.test(path));

function isWorkspace(folder: string, ecosystem: Ecosystem): boolean {
  if (ecosystem === 'cargo') return /^\[workspace\]/m.test(textOf(join(folder, 'Cargo.toml')));
  if (ecosystem === 'python') return textOf(join(folder, 'pyproject.toml')).includes('[tool.uv.workspace]');
  return (
    ecosystem === 'node' &&
    (isFile(join(folder, 'pnpm-workspace.yaml')) || !!readPackageJson(join(folder, 'package.json'))?.workspaces)
  );
}

export const contains = (folder: string, path: string): boolean => folder === '.' || isWithin(folder, path);

/** The projects of a checkout, from what `LIST_PROJECT_FILES` prints. The root is always one for Node and Python. */
export function projectsIn(root: string, listing: string): Project[] {
  const files = splitNul(listing).filter((path) => !/(^|\/)node_modules\//.test(path));
  return (Object.keys(MANIFESTS) as Ecosystem[]).flatMap((ecosystem) => {
    const manifests = files.filter((path) => MANIFESTS[ecosystem].test(basename(path)));
    const folders = new Set([
      ...(ecosystem === 'node' || ecosystem === 'python' ? ['.'] : []),
      ...manifests.map(dirname),
    ]);
    const locked = new Set(manifests.filter((path) => LOCKFILES.test(path)).map(dirname));
    const workspaces = [...folders].filter((folder) => isWorkspace(join(root, folder), ecosystem));
    const projects = new Map<string, Project>(
      folders.has('.') ? [['.', { ecosystem, folder: '.', manifests: [] }]] : [],
    );
    for (const path of manifests) {
      const own = dirname(path);
      const folder = locked.has(own) ? own : (workspaces.find((parent) => contains(parent, own)) ?? own);
      const project = projects.get(folder) ?? { ecosystem, folder, manifests: [] };
      project.manifests.push(path);
      projects.set(folder, project);
    }
    return [...projects.values()];
  });
}

/** The part of a manifest that decides what gets installed. A new script or linter rule needs no install. */
function dependenciesIn(path: string): string[] {
  if (basename(path) === 'package.json') {
    const manifest = readPackageJson(path);
    return DEPENDENCY_FIELDS.flatMap((field) =>
      Object.entries(manifest?.[field] ?? {}).map((entry) => JSON.stringify(entry)),
    ).sort();
  }
  if (/(pyproject\.toml|\.txt)$/.test(path)) return pythonRequirements(path);
  return [textOf(path).replaceAll('\r', '')].filter(Boolean);
}

export function dependenciesKey(root: string, { ecosystem, folder, manifests }: Project): string {
  const declared = manifests
    .map((path) => [path, ...dependenciesIn(join(root, path))])
    .filter((entry) => entry.length > 1);
  // A new member of a workspace needs its link, even with no dependencies.
  const members = manifests.filter((path) => dirname(path) !== folder && isFile(join(root, path)));
  return digest([ecosystem, folder, declared, members]);
}

export function wantsPackages(root: string, project: Project): boolean {
  return project.manifests.some((path) => {
    if (project.ecosystem === 'go') return /^require\b/m.test(textOf(join(root, path)));
    if (project.ecosystem === 'cargo') return /dependencies(\]\s*\w|\.)/.test(textOf(join(root, path)));
    return !LOCKFILES.test(path) && (dirname(path) !== project.folder || dependenciesIn(join(root, path)).length > 0);
  });
}
