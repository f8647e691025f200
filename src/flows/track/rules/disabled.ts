import type { Outline, Span } from './outline.ts';

/**
 * What keeps a test from running, in two grades. What surely does is named. Whatever else might, such as a condition
 * or an unknown wrapper, is shown to the judge with the test, so that adding it reopens the verdict.
 */
export interface Hindrances {
  disabledBy?: string;
  /** The text of that line, which stays the same when it moves. */
  disabling?: string;
  conditions: string[];
}

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

/** The line that declares a test or a suite. */
export const DECLARATION = anyOf(
  /^\s*(await |RSpec\.|Deno\.|\w+\.(?=test\b|step\b))?[xf]?(it|test|describe|context|suite|specify|scenario|step)\b\s*[.("[A-Z]/,
  /\b\w+\.Run\(|\bdef test|\bfunc (\(.*\) )?[Tt]est(?!Main)|\bfunction test|\b(fn|fun|void|Task) |\bclass \w/,
);

/** On the declaration of a test or a suite, or among its decorators. */
const SKIP_MARK = anyOf(
  /(^\s*|\b(it|test|describe|context|suite|specify)(\.\w+)*)\.(skip|todo|fixme|failing|fails|ignore)\b/,
  /\.(skipIf\((true|1)\)|runIf\((false|0)\))|^\s*x(it|test|describe|context|specify)\b/,
  /[{,]\s*(skip|todo|pending|ignore): *(true|"")|, *:(skip|pending)\b|\b(enabled = false|Skip = "")/,
  /@([\w.]+\.)?(skip|expectedFailure|Disabled|Ignore)\b|@[\w.]*(xfail(?!\((?!reason|strict|\)))|skip[iI]f\(True|skipUnless\(False)/,
  /@tag :skip|#\[ignore\b|#\[cfg\((any\(\)|false|not\(test\))\)\]|^\s*\[(Ignore|Explicit)\b|\.disabled\(("")?\)/,
);

/** A statement that ends a test as skipped, or a whole file or class. */
const SKIP_STATEMENT = anyOf(
  /^\s*(return )?((t|tb|ctx|context|this|self|test|pytest|\w+\.T\(\))\.(skip|todo|fixme|xfail|Skip|Skipf|SkipNow|skipTest)|skip|pending|GTEST_SKIP|Assert\.Ignore)\((""|\)|reason|allow_module)/,
  /^\s*((skip|pending)( "")?$|raise [\w.]*SkipTest|throw XCTSkip|\S+markTest(Skipped|Incomplete)|[\w.]*assumeTrue\(false)/,
  /^\s*(pytestmark\b.*\.(skip|xfail)\b|__test__ = False|@(module|describe)tag :skip|#!\[cfg\((any\(\)|false|not\(test\))\))/,
);
const SET_UP = /\b(before(Each|All|Class|Method)?|set_?up\w*|TestInitialize)\b/i;
const FOCUS = /^\s*((it|test|describe|context|suite)(\.\w+)*\.only\b|f(it|describe|context) ?\(?"")/;

/** Outside the tests, code that may decide whether they run: a skip, an exit, or a new meaning for the runner's words. */
const MAY_DECIDE = anyOf(
  /\b(skip|xfail|importorskip|Skip|SkipNow|Skipf|skipTest|SkipTest|skip[iI]f|skipUnless|runIf|assume[A-Z]\w+|markTest\w+)\b/,
  /\b(pytestmark|__test__|load_tests|TestMain|x(it|test|describe|context)|only: *true)\b/,
  /^\s*(#!\[cfg|# *if|=begin|__END__|@(Disabled|Ignore|Enabled)|#\[(ignore|cfg\((?!test\)))|del [tT]est)/,
  /^\s*((const|let|var|function) |global\w*\.)?(it|test|describe|suite|test_\w+|Test[A-Z]\w*)\s*=[^=]|\bfunction (it|test|describe)\(/,
);
const ENDING = /^\s*(return;?$|(process|sys|os)\._?[eE]xit\b)/;
/** The line before a declaration, where it makes that the body of a condition with no braces. */
const BARE_CONDITION = /^\s*(if\s*\(.*\)|else|.*(&&|\|\||\?|=>))\s*$/;
const BUILD_CONSTRAINT = /^\/\/(go:build| \+build) /;

/** The head of a block that only groups tests. */
const PLAIN_SUITE = anyOf(
  /^(await )?(\w+\.)?(describe|suite|context|it|test)(\.(concurrent|sequential|serial|parallel))?\( ?(""|[\w.]+) ?, ?(async ?)?(\(\w*\) ?=>|\w+ ?=>|function ?\(\)) ?\{$/,
  /^(RSpec\.)?(describe|context) (""|[\w:]+)(, (""|type: :\w+))? do$|^func (\(.*\) )?Test|^\w+\.Run\(/,
  /^class (Test\w*.*|\w+\(.*Test.*\)):$/,
  /^((public|internal|final|static|sealed|partial|inner|pub) )*(class|struct|object|extension|namespace|module|defmodule|mod) .*[^:]$/,
);

const beforeBody = (code = '') => code.replace(/(=>|\bfunction\b).*/, '');
const squeezed = (code: string) => code.replace(/\s+/g, ' ').trim();

/** Gives what may keep the test that is declared on a line from running. */
export function hindrancesIn(outline: Outline): (at: number, block: Span) => Hindrances {
  const { lines, bare, opener, withDecorators, headsAround, textOf, codeOf } = outline;
  const where = (matches: (index: number) => boolean) => [...bare.keys()].filter(matches);
  const focused = where((index) => FOCUS.test(bare[index] ?? ''));
  const isSuspect = (code = '') => MAY_DECIDE.test(code) || SKIP_STATEMENT.test(code) || ENDING.test(code);
  const suspects = where((index) => isSuspect(bare[index]) || BUILD_CONSTRAINT.test(lines[index] ?? ''));
  const decorated = ({ from, to }: Span) => ({ from: withDecorators(from), to });
  const isSetUp = (index: number) => SET_UP.test(codeOf(decorated({ from: index, to: index })));
  const isCase = (index: number) => /\.(each|for)\(\[$/.test(bare[headsAround(index)[0]?.to ?? -1] ?? '');
  const isAmongTests = (index: number) => headsAround(index).every(({ from }) => !/\bdef /.test(bare[from] ?? ''));

  /** The declaration that a line is a part of, if it is a decorator or an argument, and otherwise the line itself. */
  function ownerOf(index: number): number {
    let line = headsAround(index).findLast(({ from }) => /^\s*(@|#?\[)/.test(bare[from] ?? ''))?.from ?? index;
    const depth = bare[line]?.search(/\S/) ?? 0;
    if (!/^\s*(@(?!\w+tag)|#?\[)/.test(bare[line] ?? '')) return opener(line);
    const isPassed = (code = '') => code.search(/\S/) !== depth || /^\s*(@|#?\[|[)\]])/.test(code);
    while (line < bare.length - 1 && isPassed(bare[line])) line++;
    return line;
  }

  const isQuiet = suspects.length + focused.length === 0 && !SKIP_MARK.test(bare.join('\n'));

  return (at, block) => {
    // Most tests stand alone in a file that skips nothing, and a large track has hundreds of them.
    if (isQuiet && headsAround(opener(at)).length === 0 && !BARE_CONDITION.test(bare[block.from - 1] ?? ''))
      return { conditions: [] };
    const own = { from: block.from, to: headsAround(at + 1).find(({ from }) => from === opener(at))?.to ?? at };
    const heads = headsAround(opener(at));
    const around = new Set(heads.map(({ from }) => from));
    const isInBlock = (index: number) => index >= block.from && index <= block.to;
    const isOther = (index: number) =>
      !around.has(index) && !isInBlock(index) && DECLARATION.test(bare[index] ?? '') && !isSetUp(index);
    const bearing = suspects.filter((index) => {
      const blocks = headsAround(index).map(({ from }) => from);
      // A helper's own `return` ends no suite, nor does the exit of a script's main block.
      if (ENDING.test(bare[index] ?? '') && blocks.some((from) => !around.has(from))) return false;
      return ![ownerOf(index), ...blocks].some(isOther);
    });
    const isSure = (index: number) =>
      /^\/\/\S+ (build )?ignore\b/.test(lines[index] ?? '') ||
      (SKIP_STATEMENT.test(bare[index] ?? '') &&
        !/ (if|unless) /.test(bare[index] ?? '') &&
        !BARE_CONDITION.test(bare[index - 1] ?? '') &&
        headsAround(index).every(({ from }) => around.has(from) || from === opener(at) || isSetUp(from)));
    const marked = [decorated(own), ...heads.map(decorated)]
      .flatMap(({ from, to }) => Array.from({ length: to - from + 1 }, (_, offset) => from + offset))
      .find((index) => SKIP_MARK.test(beforeBody(bare[index])) && !isCase(index));
    const isFocused = focused.some((index) => around.has(index) || isInBlock(index));
    const cause = marked ?? bearing.find(isSure) ?? (isFocused ? undefined : focused.find(isAmongTests));

    const unusual = heads.filter((head) => !PLAIN_SUITE.test(squeezed(codeOf(head)))).toReversed();
    const guards = [...heads, block].flatMap(({ from }) =>
      BARE_CONDITION.test(bare[from - 1] ?? '') ? { from: from - 1, to: from - 1 } : [],
    );
    const others = bearing.filter((index) => !isInBlock(index) && !around.has(index)).map(outline.blockAt);
    const disabling = cause === undefined ? undefined : lines[cause]?.trim();
    return {
      disabledBy: cause === undefined ? undefined : `line ${cause + 1}: ${disabling}`,
      disabling,
      conditions: [...unusual, ...guards, ...others].map((span) => textOf(span).trim()),
    };
  };
}

/** Where a runner is told which tests to leave out. */
const RUNNER_SETTINGS: [tests: RegExp, names: string[]][] = [
  [/\.py$/, ['conftest.py', 'pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini']],
  [
    /\.[cm]?[jt]sx?$/,
    [
      ...['vitest', 'vite', 'jest', 'playwright'].flatMap((tool) =>
        ['ts', 'js', 'mts', 'mjs', 'cjs'].map((type) => `${tool}.config.${type}`),
      ),
      ...['package.json', 'jest.config.json', '.mocharc.json', '.mocharc.yml'],
    ],
  ],
  [/\.(java|kt)$/, ['pom.xml', 'build.gradle', 'build.gradle.kts']],
  [/\.rb$/, ['.rspec']],
];

/** The files that may hold the settings of a test file's runner: in its folder, and in each one above. */
export function runnerSettingsFor(file: string): string[] {
  const names = RUNNER_SETTINGS.find(([tests]) => tests.test(file))?.[1] ?? [];
  const folders = file.split('/').map((_, depth, parts) => parts.slice(0, depth));
  return folders.flatMap((folder) => names.map((name) => [...folder, name].join('/')));
}

const LEAVES_OUT = /(?:exclude|ignore|deselect|skip|-k\W+not)[^\n[]*(?:\[[^\]]*\]?|\n[^\n]*)?/gi;

/** The parts of a runner's settings that leave something out and name this test or its file, or that skip from a hook. */
export function exclusionsIn(settings: string, file: string, name: string): string[] {
  const names = [file.replace(/^.*\/|\.\w+$/g, ''), name];
  const hooks = settings.match(/^def pytest_(collection_modifyitems|ignore_collect|runtest_setup)\b.*(\n+[ \t].*)*/gm);
  return [
    ...(settings.match(LEAVES_OUT) ?? []).filter((part) => names.some((each) => part.includes(each))),
    ...(hooks ?? []),
  ];
}
