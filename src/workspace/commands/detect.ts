import { dirname, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import type { Settings } from '../../settings/settings.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, declaredCommands } from './declared.ts';
import { buildTest, MAKE_TARGETS, makeCommand } from './detect-builds.ts';
import { ILLUSTRATION, nodeCommands } from './detect-node.ts';
import { languageCommands } from './detect-others.ts';
import { isPythonProject, pythonCommands } from './detect-python.ts';
import { joinParts, type Part } from './parts.ts';

const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements\.txt|manage\.py|(pytest|tox)\.ini|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|Rakefile|composer\.json|mix\.exs|.+\.(slnx?|[cf]sproj)|Package\.swift|pubspec\.yaml|deno\.jsonc?|build\.sbt)$/;
const OTHERS_CODE = /(^|\/)(\.[^/]+|fixtures?|testdata|vendor|third[-_]party|node_modules|venv|target)(\/|$)/;

/** The commands of every language in the folder. Without any, those of its build system, or what it says itself. */
function detectIn(folder: string, name: keyof typeof MAKE_TARGETS, isRoot = true): string[] {
  let read: Declared[] | undefined;
  const declared = () => (name === 'test' ? (read ??= declaredCommands(folder)) : []);
  const languages = [
    nodeCommands(folder, declared),
    pythonCommands(folder, declared, isRoot),
    ...languageCommands(folder, declared),
  ];
  const found = languages.flatMap((language) => language[name] ?? []);
  if (found.length > 0) return found;
  const other = name === 'test' ? buildTest(folder, declared) : makeCommand(folder, MAKE_TARGETS[name]);
  return other ? [other] : [];
}

export const foldersAbove = (path: string): string[] =>
  path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** Whether a folder below the root is a project of its own. */
function isProject(root: string, folder: string): boolean {
  if (OTHERS_CODE.test(folder) || isTestPath(folder)) return false;
  const path = join(root, folder);
  if (listDirectory(path).some((file) => MANIFEST.test(file))) return true;
  if (isTestPath(`${folder}/`)) return false;
  const isInPython = () => foldersAbove(folder).some((parent) => isPythonProject(join(root, parent)));
  const isCmakeProject =
    /^\s*project\s*\(/im.test(textOf(join(path, 'CMakeLists.txt'))) && !isFile(join(root, 'CMakeLists.txt'));
  return (
    isCmakeProject || makeCommand(path, MAKE_TARGETS.test) !== undefined || (isPythonProject(path) && !isInPython())
  );
}

/** Gives the folder of the innermost project that holds a file. */
export function projectOf(root: string): (file: string) => string {
  const known = new Map([['.', true]]);
  const holds = (folder: string) => known.get(folder) ?? known.set(folder, isProject(root, folder)).get(folder);
  return (file) => foldersAbove(file).find(holds) ?? '.';
}

export const testsIn = (root: string, folder: string): Part[] =>
  detectIn(join(root, folder), 'test', folder === '.').map((command) => ({ folder, command }));

/** The tests of a repo whose projects all lie in folders, such as `api` and `teams/pay/web`. */
function testsBelow(root: string, parent: string): Part[] {
  return listDirectory(join(root, parent))
    .toSorted()
    .map((name) => join(parent, name))
    .filter((folder) => !OTHERS_CODE.test(folder) && !ILLUSTRATION.test(folder) && isFolder(join(root, folder)))
    .flatMap((folder) => {
      // The Gradle and CMake projects inside a Flutter app only package it.
      const own = isProject(root, folder) ? testsIn(root, folder) : [];
      return own.length > 0 || isFile(join(root, folder, 'pubspec.yaml')) ? own : testsBelow(root, folder);
    });
}

export const isOff = (setting: string | undefined): boolean => setting?.toLowerCase() === 'off';

/** The test command of a repo whose settings name none. Empty where none is found. */
export function foundTestCommand(root: string): string {
  const own = testsIn(root, '.');
  // A step of the root's CI that tests one folder must not hide the projects in the others.
  const below = own.length === 0 || own[0]?.command.startsWith('cd ') ? testsBelow(root, '.') : [];
  return joinParts(below.length > 0 ? below : own);
}

/** The project's checks: those that the settings name, and otherwise those that are found. */
export function projectCommands(root: string, settings: Settings): ProjectCommands {
  const find = (name: keyof typeof MAKE_TARGETS) =>
    name === 'test' ? foundTestCommand(root) : detectIn(root, name).join(' && ');
  const commands: ProjectCommands = {};
  for (const name of ['test', 'lint', 'typecheck'] as const) {
    const command = settings.get(name) ?? find(name);
    if (command && !isOff(command)) commands[name] = command;
  }
  return commands;
}
