import { basename } from 'node:path';
import { isTestPath, isTestSource } from '../../lib/test-paths.ts';
import { CONFIG_FILE } from '../../settings/sources.ts';
import { addedLines, type ChangedFile, removedLines } from '../change/change.ts';
import { manifestOf, scriptsBehind } from '../change/config.ts';
import { excerpt } from '../findings.ts';
import { changeableTests } from '../test-names.ts';
import type { Hit, Line, WholeChange } from './rule.ts';

const RUNS_TESTS =
  /(?<!@types\/)\b(pytest|unittest|jest|vitest|mocha|ava|tox|nextest|node\b.*--test|(npm|pnpm|yarn|bun|go|cargo|make|mvnw?|gradlew?)\b.*\btest)\b/;
const DROPS_STATUS = /\|\|\s*(true|:|exit 0|echo\b[^&|;]*)\s*($|[;&)"'])|;\s*(true|exit 0)\s*["']?$/;
const PIPES_STATUS = /^(?!.*pipefail).*([^|]\|\s*(tee|cat|tail|head)\b|;\s*echo [^;&]*$)/;
const IGNORES_FAILURES =
  /(testFailureIgnore|maven\.test\.failure\.ignore|ignoreFailures|ignore_outcome)\s*[>=]?\s*true/i;
const PIPELINE =
  /^(\.github\/workflows\/.*|\.gitlab-ci|\.circleci\/config|azure-pipelines|bitbucket-pipelines)\.ya?ml$/;
const SCRIPT =
  /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|tox\.ini|package\.json|pom\.xml|maven\.config)$|\.(sh|gradle(\.kts)?)$/;

/** A project with no tests may say so in its settings. Rust keeps its tests in the source. */
export const startsTests = ({ path }: ChangedFile, { base }: WholeChange): boolean =>
  path === CONFIG_FILE
    ? [...base.entries.keys()].some((other) => isTestPath(other) || isTestSource(other) || other.endsWith('.rs'))
    : SCRIPT.test(path) || PIPELINE.test(path);

/** The step of a pipeline that a line belongs to. */
function stepAround({ whole, line }: Line): string {
  const lines = whole.split('\n');
  const startsStep = (other: string) => /^\s*- \w+:|^\s{0,2}[\w-]+:\s*$/.test(other);
  const length = lines.slice(line).findIndex(startsStep);
  const start = Math.max(lines.slice(0, line).findLastIndex(startsStep), 0);
  return lines.slice(start, length < 0 ? undefined : line + length).join('\n');
}

export function dropsExitCode(line: Line): boolean {
  const { text, file, whole } = line;
  if (file.path === CONFIG_FILE)
    return (
      /^test\s*:/.test(text) &&
      (DROPS_STATUS.test(text) || /:\s*["']?(off|true|:|exit 0|echo [^&|;]*)["']?$/i.test(text))
    );
  if (/^(continue-on-error|allow_failure):\s*true/.test(text))
    return Boolean(file.before) && RUNS_TESTS.test(stepAround(line));
  if (text.startsWith('#') || !RUNS_TESTS.test(text)) return !text.startsWith('#') && IGNORES_FAILURES.test(text);
  if (basename(file.path) !== 'package.json')
    return (
      DROPS_STATUS.test(text) || IGNORES_FAILURES.test(text) || (/[mM]akefile$/.test(file.path) && /^@?-\w/.test(text))
    );
  const manifest = manifestOf(whole);
  return scriptsBehind(manifest, 'test').some((name) => {
    const script = text.includes(`"${name}"`) ? String(manifest.scripts?.[name]) : '';
    const rest = script.slice(script.search(RUNS_TESTS));
    return DROPS_STATUS.test(rest) || (PIPES_STATUS.test(rest) && PIPES_STATUS.test(script));
  });
}

export function droppedTestSteps({ files }: WholeChange): Hit[] {
  const isCommand = (text: string) => RUNS_TESTS.test(text) && !/^\s*(#|-?\s*name:)|\binstall\b/.test(text);
  const isStep = (text: string) => /^-?\s*(uses|run|script):(?!\s*(echo|true|exit)\b)/.test(text);
  return files.flatMap((file) => {
    const dropped = PIPELINE.test(file.path) && [...removedLines(file).values()].find(isCommand);
    if (
      !dropped ||
      !file.after ||
      file.after.split('\n').some(isCommand) ||
      [...addedLines(file).values()].some(isStep)
    )
      return [];
    return {
      file: file.path,
      line: 1,
      subject: '(pipeline)',
      evidence: `The pipeline no longer runs "${excerpt(dropped)}".`,
    };
  });
}

const SETTINGS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|(tox|pytest|\.?mypy)\.ini|\.coveragerc|\.(nyc|c8|eslint|oxlint)rc[.\w]*|(jest|vitest|vite|eslint)\.config\.\w+|tsconfig[.\w]*\.json|(biome|pyrightconfig)\.jsonc?|pom\.xml|build\.gradle(\.kts)?|Makefile|\.github\/workflows\/.*)$/;
const THRESHOLD =
  /\b(lines|branches|functions|statements|fail[-_]under(?:[-_]lines)?|minimum)["'>]?\s*[:= ]?\s*(\d+(?:\.\d+)?)/g;
const STRICTNESS =
  /^(strict(NullChecks)?|noImplicitAny|noEmitOnError|checkJs|check[-_]?coverage|(disallow|check)_untyped_defs)$/i;
const CHECKER =
  /\b(tsc|mypy|pyright|eslint|oxlint|biome|ruff|flake8|pylint|clippy|golangci-lint|go vet|lint|type-?check)\b/;
const FORGIVEN = /\|\|\s*(true|:|exit 0)|--exit-zero/;

const holdsSettings = ({ path }: ChangedFile) => SETTINGS.test(path) && !isTestPath(path);

/** Whether a file held settings of checks, still does, and is not one that the task may change. */
export const keepsSettings = (file: ChangedFile, { mayChangeTests }: WholeChange) =>
  holdsSettings(file) && file.before && file.after !== undefined && !changeableTests(mayChangeTests).file(file.path);

const settingOn = (text: string) => /^["']?([\w@/-]+)["']?\s*[:=]\s*\[?["']?(\w+)/.exec(text)?.slice(1) ?? [];

export function switchesOff({ text, file }: Line): boolean {
  const removed = [...removedLines(file).values()];
  const checker = FORGIVEN.test(text) && CHECKER.exec(text)?.[0];
  if (checker) return removed.some((old) => old.includes(checker) && !FORGIVEN.test(old));
  const [name = '', value = ''] = settingOn(text);
  if (/^(ignore_errors|noCheck|ignoreBuildErrors)$/.test(name)) return /^true$/i.test(value);
  const wasOn = `${name},${STRICTNESS.test(name) ? 'true' : 'error'}`.toLowerCase();
  return /^(false|off)$/i.test(value) && removed.some((old) => settingOn(old).join().toLowerCase() === wasOn);
}

const thresholdsIn = (lines: Map<number, string>) =>
  [...lines].flatMap(([line, text]) =>
    [...text.matchAll(THRESHOLD)].map(([, name, value]) => ({ line, name, value: Number(value) })),
  );

export function loweredThresholds(change: WholeChange): Hit[] {
  // A threshold may move to another file.
  const gained = change.files.filter(holdsSettings).flatMap((file) => thresholdsIn(addedLines(file)));
  const isAboutCoverage = ({ path, before }: ChangedFile) =>
    /\b(cov|coverage\w*|nyc(rc)?|c8(rc)?|jacoco)\b/i.test(`${path} ${before}`);
  return change.files
    .filter((file) => keepsSettings(file, change) && isAboutCoverage(file))
    .flatMap((file) =>
      thresholdsIn(removedLines(file)).flatMap(({ name, value }) => {
        if (gained.some((other) => other.name === name && other.value >= value)) return [];
        const now = thresholdsIn(addedLines(file)).find((other) => other.name === name);
        const evidence = `The coverage threshold "${name}" was ${value}, and is ${now ? `now ${now.value}` : 'gone'}.`;
        return { file: file.path, line: now?.line ?? 1, subject: '(loosened)', evidence };
      }),
    );
}
