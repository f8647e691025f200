import { join } from 'node:path';
import type { Settings } from '../../settings/settings.ts';
import { isFile, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { nodeCommands } from './detect-node.ts';
import { pythonCommands } from './detect-python.ts';

const MAKE_TARGETS = { test: ['test', 'tests', 'check'], lint: ['lint'], typecheck: ['typecheck', 'type-check'] };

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

export const isOff = (setting: string | undefined): boolean => setting?.toLowerCase() === 'off';

/** A setting wins. Otherwise every language at the root has its say, and make is asked when none has. */
export function projectCommands(root: string, settings: Settings): ProjectCommands {
  const found = [nodeCommands(root), pythonCommands(root), ...compiledCommands(root)];
  const commands: ProjectCommands = {};
  for (const name of ['test', 'lint', 'typecheck'] as const) {
    const detected = found.flatMap((language) => language[name] ?? []).join(' && ');
    const command = settings.get(name) ?? (detected || makeCommand(root, MAKE_TARGETS[name]));
    if (command && !isOff(command)) commands[name] = command;
  }
  return commands;
}
