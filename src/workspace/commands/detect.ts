import { join } from 'node:path';
import { listDirectory } from '../../files.ts';
import type { Settings } from '../../settings/settings.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { nodeCommands } from './detect-node.ts';
import { pythonCommands } from './detect-python.ts';
import { quote } from './quote.ts';

const MAKE_TARGETS = { test: ['test', 'tests', 'check'], lint: ['lint'], typecheck: ['typecheck', 'type-check'] };
const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const NO_PROJECT = /^(\..*|docs?|examples?|samples?|templates?|fixtures?|testdata|vendor|third[-_]party|node_modules)$/;

function compiledCommands(root: string): ProjectCommands[] {
  const has = (...files: string[]) => files.some((file) => isFile(join(root, file)));
  const found: ProjectCommands[] = [];
  if (has('go.mod')) found.push({ test: 'go test ./...', lint: 'go vet ./...' });
  if (has('Cargo.toml')) {
    const all = /^\[workspace\]/m.test(textOf(join(root, 'Cargo.toml'))) ? ' --workspace' : '';
    found.push({ test: `cargo test${all} --no-fail-fast` });
  }
  if (has('pom.xml')) found.push({ test: `${has('mvnw') ? './mvnw' : 'mvn'} -B -o test` });
  else if (has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) {
    found.push({ test: `${has('gradlew') ? './gradlew' : 'gradle'} --offline --no-daemon test` });
  }
  return found;
}

function makeCommand(root: string, targets: string[]): string | undefined {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].map((file) => textOf(join(root, file))).find(Boolean) ?? '';
  const target = targets.find((name) => new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!=)`, 'm').test(makefile));
  return target && `make ${target}`;
}

/** Every language in the folder has its say, and make is asked when none has. */
function detectIn(folder: string): ProjectCommands {
  const found = [nodeCommands(folder), pythonCommands(folder), ...compiledCommands(folder)];
  const command = (name: keyof typeof MAKE_TARGETS) =>
    found.flatMap((language) => language[name] ?? []).join(' && ') || makeCommand(folder, MAKE_TARGETS[name]);
  return { test: command('test'), lint: command('lint'), typecheck: command('typecheck') };
}

/** The tests of a repo whose projects all lie in folders, such as `api` and `services/web`. */
function testsBelow(root: string, parent = '.', depth = 2): string[] {
  return listDirectory(join(root, parent))
    .filter((name) => !NO_PROJECT.test(name) && isFolder(join(root, parent, name)))
    .toSorted()
    .flatMap((name) => {
      const folder = `${parent}/${name}`;
      const isProject = listDirectory(join(root, folder)).some((file) => MANIFEST.test(file));
      const test = isProject ? detectIn(join(root, folder)).test : undefined;
      if (test) return `(cd ${quote(folder)} && ${test})`;
      return depth > 1 ? testsBelow(root, folder, depth - 1) : [];
    });
}

export const isOff = (setting: string | undefined): boolean => setting?.toLowerCase() === 'off';

/** A setting wins over what is found. */
export function projectCommands(root: string, settings: Settings): ProjectCommands {
  const found = detectIn(root);
  found.test ??= settings.get('test') ?? testsBelow(root).join(' && ');
  const commands: ProjectCommands = {};
  for (const name of ['test', 'lint', 'typecheck'] as const) {
    const command = settings.get(name) ?? found[name];
    if (command && !isOff(command)) commands[name] = command;
  }
  return commands;
}
