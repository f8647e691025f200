import { join } from 'node:path';
import { isFile, isPresent, textOf } from '../disk.ts';
import { under } from '../sandbox/home.ts';
import { type Declared, hasPlaceholder } from './declared.ts';
import { has, holds } from './detect-others.ts';
import { findProgram } from './environment.ts';

// The commands of a project that no language's manifest describes: its build system's, or those that it declares.

export const MAKE_TARGETS = {
  test: ['test', 'tests', 'check'],
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check'],
};

export function makeCommand(root: string, targets: string[]): string | undefined {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].map((file) => textOf(join(root, file))).find(Boolean) ?? '';
  const target = targets.find((name) => new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!=)`, 'm').test(makefile));
  if (!target) return undefined;
  // Beside a folder named `test`, make calls that target up to date and runs nothing.
  const isShadowed =
    isPresent(join(root, target)) && !new RegExp(`^\\.PHONY *:.*\\b${target}(\\s|$)`, 'm').test(makefile);
  return `make ${isShadowed ? '-B ' : ''}${target}`;
}

/** The first of a CMake file's options whose name says that it builds the tests. */
const testOption = (text: string) =>
  [...text.matchAll(/^\s*(?:cmake_dependent_)?option\s*\(\s*(\w+)/gim)]
    .map(([, name = '']) => name)
    .find(
      (name) => /(^|_)(UNIT_?)?TEST(S|ING)?$/i.test(name) && !/FUZZ|BENCH|PERF|LONG|SLOW|NO_|DISABLE|SKIP/i.test(name),
    );

/** Builds in a folder of its own, with the project's options for building tests switched on. */
function cmake(root: string): string | undefined {
  const top = textOf(join(root, 'CMakeLists.txt'));
  if (!top) return undefined;
  // Beside `make test`, the tests of a vendored library don't make this a CMake project.
  const folders = makeCommand(root, MAKE_TARGETS.test)
    ? 'test/CMakeLists.txt tests/CMakeLists.txt'
    : '*/CMakeLists.txt';
  const below = under(root, folders).map(textOf);
  if (![top, ...below].some((text) => /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im.test(text)))
    return undefined;
  const options = (testOption(top) ? [top] : below).flatMap((text) => testOption(text) ?? []);
  const switches = options.map((name) => ` -D${name}=ON`).join('');
  return `cmake -S . -B .cmake-build${switches} && cmake --build .cmake-build -j 4 && ctest --test-dir .cmake-build --output-on-failure`;
}

function meson(root: string): string | undefined {
  const hasTests =
    has(root, 'meson.build') &&
    under(root, 'meson.build */meson.build').some((file) => /^\s*test\s*\(/m.test(textOf(file)));
  return hasTests ? 'meson setup .meson-build && meson test -C .meson-build --print-errorlogs' : undefined;
}

function autotools(root: string): string | undefined {
  if (!has(root, 'configure.ac') || !has(root, 'Makefile.am')) return undefined;
  return `${has(root, 'configure') ? '' : 'autoreconf -i && '}./configure && make -j 4 && make check`;
}

/** A package may have this file beside `package.json` only to be published for Deno, so it is asked late. */
function deno(root: string): string | undefined {
  const settings = textOf(join(root, 'deno.json')) || textOf(join(root, 'deno.jsonc'));
  return settings ? (/"test":\s*("|\{[^}]*"command")/.test(settings) ? 'deno task test' : 'deno test -A') : undefined;
}

const OTHER_RUNNER =
  /^((bun|deno|zig build|stack|cabal|bazel|dune|dotnet|rebar3|gleam) (run)?test|rebar3 (eunit|ct)|bats|prove|busted|crystal spec|(bundle exec )?(rake (test|spec)|cucumber)|vendor\/bin\/(phpunit|phpspec|codecept|behat))\b/;

/** Whether a command starts a script of the project whose name says that it tests. */
export function isTestScript(root: string, line: string): boolean {
  const [, path = ''] =
    /^(?:(?:(?:ba)?sh|python3?|node|(?:bundle exec )?ruby|php|perl)\s+(?:-\w+\s+)*)?([\w./-]+)/.exec(line) ?? [];
  const isStarted = path.includes('/') || !line.startsWith(path);
  return (
    isStarted && /test|spec/i.test(path) && !/(^|\/)(\.\.|test_\w+\.py$)|^\//.test(path) && isFile(join(root, path))
  );
}

/** The task or the step that a project says runs its tests. */
function declaredTest(root: string, declared: Declared[]): string | undefined {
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

function bats(root: string): string | undefined {
  const folder = ['test', 'tests'].find((name) => holds(join(root, name), /\.bats$/, 0));
  return folder && `bats ${folder}`;
}

export const buildTest = (root: string, declared: () => Declared[]): string | undefined =>
  cmake(root) ??
  makeCommand(root, MAKE_TARGETS.test) ??
  autotools(root) ??
  declaredTest(root, declared()) ??
  deno(root) ??
  meson(root) ??
  bats(root);
