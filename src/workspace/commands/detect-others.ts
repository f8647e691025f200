import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, isPresent, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, hasPlaceholder } from './declared.ts';
import { readPackageJson } from './detect-node.ts';
import { findProgram } from './environment.ts';
import { quote } from './quote.ts';

// The test commands of languages other than JavaScript and Python.

const has = (root: string, ...files: string[]) => files.some((file) => isFile(join(root, file)));

/** An option that the project's own tasks or instructions give a command. CI often tries many, so it is not asked. */
function declaredOption(declared: () => Declared[], command: string, option: RegExp): string {
  const lines = declared().flatMap(({ source, lines }) => (source === 'ci' ? [] : lines));
  return option.exec(lines.find((line) => line.startsWith(command) && !hasPlaceholder(line)) ?? '')?.[0] ?? '';
}

function ruby(root: string): string | undefined {
  if (!has(root, 'Gemfile', 'Rakefile', '.rspec')) return undefined;
  // Without a lockfile, Bundler was never run here, and would need the network.
  const bundled = has(root, 'Gemfile.lock') ? 'bundle exec ' : '';
  const holds = (folder: string, name: RegExp, depth = 3): boolean =>
    isFolder(folder) &&
    listDirectory(folder).some(
      (entry) => name.test(entry) || (depth > 0 && holds(join(folder, entry), name, depth - 1)),
    );
  const rakefile = textOf(join(root, 'Rakefile'));
  const runsMinitestSpecs = /TestTask/.test(rakefile) && !/rspec/i.test(rakefile) && !has(root, '.rspec');
  if (holds(join(root, 'spec'), /_spec\.rb$/) && !runsMinitestSpecs) return `${bundled}rspec`;
  if (has(root, 'bin/rails') && isFolder(join(root, 'test'))) return 'bin/rails test';
  const task = /TestTask\.(?:new|create)\b[( ]*(?:[:'"](\w+))?/.exec(rakefile);
  if (/\btask[( ]+[:'"]?test(?![\w-]|:\w)/.test(rakefile)) return `${bundled}rake test`;
  if (task) return `${bundled}rake ${task[1] ?? 'test'}`;
  const loadAll = quote('Dir["test/**/{*_test,test_*}.rb"].sort.each { |file| require "./#{file}" }');
  return holds(join(root, 'test'), /^(test_.*|.*_test)\.rb$/) ? `${bundled}ruby -Ilib -Itest -e ${loadAll}` : undefined;
}

function php(root: string): string | undefined {
  if (!has(root, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'))
    return readPackageJson(join(root, 'composer.json'))?.scripts?.test ? 'composer test' : undefined;
  const own = ['vendor/bin/pest', 'vendor/bin/phpunit', 'vendor/bin/simple-phpunit'].find((path) =>
    isPresent(join(root, path)),
  );
  return own ?? (findProgram('phpunit') ? 'phpunit' : 'vendor/bin/phpunit');
}

function dotnet(root: string): string | undefined {
  const names = listDirectory(root);
  const isTestProject = (name: string) =>
    /\.[cf]sproj$/.test(name) && /Test\.Sdk|MSTest|xunit|nunit|IsTestProject/i.test(textOf(join(root, name)));
  const file = names.find((name) => /\.slnx?$/.test(name)) ?? names.find(isTestProject);
  // The solutions of C++ projects are only for Visual Studio.
  return file && !textOf(join(root, file)).includes('.vcxproj') ? `dotnet test ${quote(file)}` : undefined;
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
  return [...found, ...[ruby, php, dotnet].map((find) => ({ test: find(root) }))];
}

/** Builds in a folder of its own, with the project's option for building tests switched on. */
export function cmakeTest(root: string): string | undefined {
  const text = ['.', 'test', 'tests'].map((folder) => textOf(join(root, folder, 'CMakeLists.txt'))).join('\n');
  if (!has(root, 'CMakeLists.txt') || !/^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im.test(text))
    return undefined;
  const options = [...text.matchAll(/^\s*option\s*\(\s*(\w+)/gim)]
    .map(([, name = '']) => name)
    .filter(
      (name) => /(^|_)(UNIT_?)?TEST(S|ING)?$/i.test(name) && !/FUZZ|BENCH|PERF|LONG|SLOW|NO_|DISABLE|SKIP/i.test(name),
    );
  const switches = options
    .slice(0, 1)
    .map((name) => ` -D${name}=ON`)
    .join('');
  return `cmake -S . -B .cmake-build${switches} && cmake --build .cmake-build -j 4 && ctest --test-dir .cmake-build --output-on-failure`;
}

const OTHER_RUNNER =
  /^((mix|swift|dart|flutter|deno|bun|zig build|sbt|stack|cabal|lein|bazel|dune|dotnet) (run)?test|bats|prove|busted)\b/;

/** Whether a command starts a script of the project whose name says that it tests. */
export function isTestScript(root: string, line: string): boolean {
  const [, path = ''] = /^(?:(?:(?:ba)?sh|python3?|node|ruby|php|perl)\s+(?:-\w+\s+)*)?([\w./-]+)/.exec(line) ?? [];
  const isStarted = path.includes('/') || !line.startsWith(path);
  return (
    isStarted && /test|spec/i.test(path) && !/(^|\/)(\.\.|test_\w+\.py$)|^\//.test(path) && isFile(join(root, path))
  );
}

/** For a project in no language that we know: the task or the step that it says runs its tests. */
export function declaredTest(root: string, declared: Declared[]): string | undefined {
  for (const { runner, lines } of declared) {
    if (runner?.startsWith('make')) continue;
    if (runner)
      return findProgram(runner.replace(/ .*/, '')) || lines.some(hasPlaceholder) || lines.length === 0
        ? runner
        : lines.join(' && ');
    const usable = lines.filter((line) => !hasPlaceholder(line));
    let folder = root;
    const tests = usable.filter((line) => {
      if (line.startsWith('cd ')) folder = join(folder, line.slice(3));
      return OTHER_RUNNER.test(line) || isTestScript(folder, line);
    });
    if (tests.length === 0) continue;
    const belongs = (line: string) => tests.includes(line) || /^(cd |git diff .*--exit-code)/.test(line);
    return usable.filter(belongs).join(' && ');
  }
  return undefined;
}
