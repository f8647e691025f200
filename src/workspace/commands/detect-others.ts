import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, isPresent, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, hasPlaceholder } from './declared.ts';
import { readPackageJson } from './detect-node.ts';
import { findProgram } from './environment.ts';
import { quote } from './quote.ts';

// The test commands of languages other than JavaScript and Python.

export const has = (root: string, ...files: string[]): boolean => files.some((file) => isFile(join(root, file)));

/** Whether a folder, or one of those near its top, has a file with such a name. */
export const holds = (folder: string, name: RegExp, depth = 3): boolean =>
  isFolder(folder) &&
  listDirectory(folder).some((entry) => name.test(entry) || (depth > 0 && holds(join(folder, entry), name, depth - 1)));

/** An option that the project's own tasks or instructions give a command. CI often tries many, so it is not asked. */
function declaredOption(declared: () => Declared[], command: string, option: RegExp): string {
  const lines = declared().flatMap(({ source, lines }) => (source === 'ci' ? [] : lines));
  return option.exec(lines.find((line) => line.startsWith(command) && !hasPlaceholder(line)) ?? '')?.[0] ?? '';
}

/** The Rake task that runs the tests. `Rake::TestTask` names its task `test` unless told otherwise. */
function rakeTask(rakefile: string): string | undefined {
  const made = [...rakefile.matchAll(/TestTask\.(?:new|create)\b[( ]*(?:[:'"]([\w:]+))?/g)].map(
    ([, name = 'test']) => name,
  );
  const written = [...rakefile.matchAll(/^[ \t]*task[( ]+[:'"]?(test|specs?)(?![\w-]|:\w)/gm)].flatMap(
    ([, name]) => name ?? [],
  );
  return [...written, ...made].includes('test') ? 'test' : (made[0] ?? written[0]);
}

function ruby(root: string): string | undefined {
  const gemspecs = listDirectory(root).filter((name) => name.endsWith('.gemspec'));
  if (!has(root, 'Gemfile', 'Rakefile', '.rspec', ...gemspecs)) return undefined;
  // Without a lockfile, Bundler was never run here, and would need the network.
  const bundled = has(root, 'Gemfile.lock') ? 'bundle exec ' : '';
  const setUp = ['Gemfile', 'Rakefile', 'spec/spec_helper.rb', ...gemspecs]
    .map((file) => textOf(join(root, file)))
    .join();
  // Minitest's files may be named as specs too.
  const usesRspec = has(root, '.rspec') || /rspec/i.test(setUp) || !/minitest|TestTask/i.test(setUp);
  if (usesRspec && holds(join(root, 'spec'), /_spec\.rb$/)) return `${bundled}rspec`;
  if (has(root, 'bin/rails') && isFolder(join(root, 'test'))) return 'bin/rails test';
  const task = rakeTask(textOf(join(root, 'Rakefile')));
  if (task) return `${bundled}rake ${task}`;
  const folder = ['test', 'spec'].find((name) => holds(join(root, name), new RegExp(`^(${name}_.*|.*_${name})\\.rb$`)));
  const loadAll = `Dir["${folder}/**/{*_${folder},${folder}_*}.rb"].sort.each { |file| require "./#{file}" }`;
  return folder && `${bundled}ruby -Ilib -I${folder} -e ${quote(loadAll)}`;
}

function php(root: string): string | undefined {
  if (!has(root, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml')) {
    const scripts = readPackageJson(join(root, 'composer.json'))?.scripts ?? {};
    const script = ['test', 'tests', 'test:unit', 'phpunit', 'tester'].find((name) => name in scripts);
    return script && `composer ${script}`;
  }
  const own = ['vendor/bin/pest', 'vendor/bin/phpunit', 'vendor/bin/simple-phpunit'].find((path) =>
    isPresent(join(root, path)),
  );
  return own ?? (findProgram('phpunit') ? 'phpunit' : 'vendor/bin/phpunit');
}

function dotnet(root: string): string | undefined {
  const names = listDirectory(root).toSorted((a, b) => a.length - b.length);
  const isTestProject = (name: string) =>
    /\.[cf]sproj$/.test(name) && /Test\.Sdk|MSTest|xunit|nunit|IsTestProject/i.test(textOf(join(root, name)));
  const file = names.find((name) => /\.slnx?$/.test(name)) ?? names.find(isTestProject);
  // The solutions of C++ projects are only for Visual Studio.
  if (!file || textOf(join(root, file)).includes('.vcxproj')) return undefined;
  const isTestingPlatform = textOf(join(root, 'global.json')).includes('Microsoft.Testing.Platform');
  const option = isTestingPlatform ? (file.endsWith('proj') ? '--project ' : '--solution ') : '';
  return `dotnet test ${option}${quote(file)}`;
}

/**
 * Languages with one usual command: the manifest, the command, and the names of test files. Libraries in other
 * languages ship such a manifest too, so it counts only beside tests.
 */
const USUAL: [manifest: string, command: string, tests: RegExp][] = [
  ['mix.exs', 'mix test', /_test\.exs$/],
  ['Package.swift', 'swift test', /Tests?\.swift$/],
  ['pubspec.yaml', 'dart test', /_test\.dart$/],
  ['build.sbt', 'sbt test', /\.scala$/],
  ['project.clj', 'lein test', /_test\.clj[cs]?$/],
];

function usual(root: string, declared: () => Declared[]): string[] {
  const found = USUAL.filter(([manifest, , tests]) => has(root, manifest) && holds(root, tests, 6));
  // The project's own task or build may set variables and options that the bare command lacks.
  if (found.length === 0 || has(root, 'CMakeLists.txt') || declared().some(({ runner }) => runner)) return [];
  return found.map(([manifest, command]) =>
    /sdk: *flutter/.test(textOf(join(root, manifest))) ? 'flutter test' : command,
  );
}

export function languageCommands(root: string, declared: () => Declared[]): ProjectCommands[] {
  const found: ProjectCommands[] = [];
  if (has(root, 'go.mod')) {
    const tags = declaredOption(declared, 'go test', / -tags[= ][\w,]+/);
    found.push({ test: `go test${tags} ./...`, lint: 'go vet ./...' });
  }
  if (has(root, 'Cargo.toml')) {
    const all = /^\[workspace\]/m.test(textOf(join(root, 'Cargo.toml'))) ? ' --workspace' : '';
    const features = declaredOption(declared, 'cargo test', / --(all-features|features[= ][\w,/-]+)/);
    found.push({ test: `cargo test${all}${features} --no-fail-fast` });
  }
  if (has(root, 'pom.xml')) found.push({ test: `${has(root, 'mvnw') ? './mvnw' : 'mvn'} -B -o test` });
  else if (has(root, 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) {
    found.push({ test: `${has(root, 'gradlew') ? './gradlew' : 'gradle'} --offline --no-daemon test` });
  }
  return [...found, ...[ruby(root), php(root), dotnet(root), ...usual(root, declared)].map((test) => ({ test }))];
}
