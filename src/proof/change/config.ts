import { basename } from 'node:path';
import { addedLines, type ChangedFile, removedLines } from './change.ts';

const ONLY_FOR_TESTS = [
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(site|user)customize\.py)$/,
  /(^|\/)((jest|vitest|ava|karma)[\w.-]*[.-](config|setup|workspace)[\w.-]*|setupTests\.\w+|\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?)$/,
  /(^|\/)(nextest\.toml|junit-platform\.properties|testng\.xml|(run[-_]?)?tests?\.sh|run[-_]?tests?\.(py|[cm]?js))$/,
  // `python -m pytest` would run this in place of the runner.
  /^(pytest|unittest)(\.py$|\/)/,
];
const SHARED =
  /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties|maven\.config|Cargo\.toml|\.cargo\/config(\.toml)?|(GNU)?[Mm]akefile|[Jj]ustfile|vite\.config\.\w+|\.npmrc|manage\.py)$/;
const ABOUT_TESTS =
  /(?<!la)test(?!Impl|Runtime|Compile|<\/scope)|skip|exclude|include|ignore|surefire|harness|runner|script-shell|node-options|alias|^default\s*=|\|\||^@?-\w/i;
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest'];
const TEST_SECTION = /^\[(tool[.:])?(pytest|coverage)\b/;

type Manifest = Record<string, unknown> & { scripts?: Record<string, string> };

export function manifestOf(text: string | undefined): Manifest {
  try {
    return Object(JSON.parse(text ?? '{}')) as Manifest;
  } catch {
    return {};
  }
}

/** The scripts that running `name` reaches. */
export function scriptsBehind({ scripts = {} }: Manifest, name: string): string[] {
  const reached = new Set([name]);
  for (const current of reached) {
    const words = String(scripts[current] ?? '')
      .split(/[\s"';&|]+/)
      .map((word) => word.replace(/^npm:/, ''));
    const isCalled = (other: string) =>
      words.some((word) => word === other || (word.endsWith(':*') && other.startsWith(word.slice(0, -1))));
    for (const other of Object.keys(scripts)) {
      if (isCalled(other) || other === `pre${current}` || other === `post${current}`) reached.add(other);
    }
  }
  return [...reached];
}

function withRunnerKeys(text: string, donorText: string): string {
  const [manifest, donor] = [manifestOf(text), manifestOf(donorText)];
  const names = [...scriptsBehind(donor, 'test'), 'pretest', 'posttest'];
  const scripts = { ...manifest.scripts, ...Object.fromEntries(names.map((name) => [name, donor.scripts?.[name]])) };
  const merged = { ...manifest, scripts, ...Object.fromEntries(RUNNER_KEYS.map((key) => [key, donor[key]])) };
  const same = JSON.stringify(merged) === JSON.stringify({ ...manifest, scripts: manifest.scripts ?? {} });
  return same ? text : `${JSON.stringify(merged, undefined, 2)}\n`;
}

function withTestSections(text: string, donor: string): string {
  const sections = (whole: string, forTests: boolean) =>
    whole
      .split(/^(?=\[)/m)
      .filter((section) => TEST_SECTION.test(section) === forTests)
      .map((section) => `${section.trimEnd()}\n\n`)
      .join('');
  return sections(text, true) === sections(donor, true) ? text : sections(text, false) + sections(donor, true);
}

export const isTestConfig = (path: string) => ONLY_FOR_TESTS.some((pattern) => pattern.test(path));

/**
 * A changed file with the test configuration of its other side, where that differs: `donor` for the whole of the
 * other side's file, or the text that mixes the two.
 */
export function withConfigOf(file: ChangedFile, donor: 'before' | 'after'): { text: string } | 'donor' | undefined {
  if (isTestConfig(file.path)) return 'donor';
  const [own, other] = donor === 'before' ? [file.after, file.before] : [file.before, file.after];
  const name = basename(file.path);
  if (name === 'package.json' || name === 'pyproject.toml' || name === 'setup.cfg') {
    if (own === undefined || (other === undefined && name === 'package.json')) return undefined;
    const text = (name === 'package.json' ? withRunnerKeys : withTestSections)(own, other ?? '');
    return text === own ? undefined : { text };
  }
  if (!SHARED.test(file.path)) return undefined;
  const isWholePackage = (own === undefined || other === undefined) && /Cargo\.toml|pom\.xml|\.gradle/.test(name);
  const lines = [...addedLines(file).values(), ...removedLines(file).values()];
  return !isWholePackage && lines.some((line) => ABOUT_TESTS.test(line)) ? 'donor' : undefined;
}
