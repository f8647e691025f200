import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile, isWritten, removedLines } from '../change/change.ts';
import { isTestConfig } from '../change/config.ts';
import { type Draft, excerpt } from '../findings.ts';
import { changeableTests } from '../test-names.ts';

const SETTINGS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|(tox|pytest|\.?mypy)\.ini|\.coveragerc|\.(nyc|c8|eslint|oxlint)rc[.\w]*|(jest|vitest|vite|eslint)\.config\.\w+|tsconfig[.\w]*\.json|(biome|pyrightconfig)\.jsonc?|pom\.xml|build\.gradle(\.kts)?|Makefile|\.github\/workflows\/.*)$/;
const THRESHOLD =
  /\b(lines|branches|functions|statements|fail[-_]under(?:[-_]lines)?|minimum)["'>]?\s*[:= ]?\s*(\d+(?:\.\d+)?)/g;
const STRICTNESS =
  /^["']?(strict(NullChecks)?|noImplicitAny|noEmitOnError|checkJs|check[-_]?[cC]overage|(disallow|check)_untyped_defs)["']?\s*[:=]\s*true/i;
const IGNORES_ERRORS = /^["']?(ignore_errors|noCheck|ignoreBuildErrors)["']?\s*[:=]\s*true/i;
const CHECKER =
  /\b(tsc|mypy|pyright|eslint|oxlint|biome|ruff|flake8|pylint|clippy|golangci-lint|go vet|lint|type-?check)\b/;
const FORGIVEN = /\|\|\s*(true|:|exit 0)|--exit-zero/;
const RETRIES =
  /jest\.retryTimes\([1-9]|this\.retries\([1-9]|^@(pytest\.mark\.)?flaky\b|^(it|test|describe)\(.*\{ ?retry: ?[1-9]|^addopts.*--reruns/;
const RULE = /^["']?([\w@/-]+)["']?:\s*\[?["'](error|off)["']/;

// A directive that names its rule or gives a reason is a decision. One that does neither hides whatever is there.
const BLANKET = [
  /(\/\/|\/\*)\s*(@ts-nocheck\b.*|(@ts-(ignore|expect-error)|eslint-disable(-(next-)?line)?|nolint(:all)?)\s*(\*\/\}?)?)$/,
  /#\s*(type: ignore|pyright: ignore|((ruff|flake8): )?noqa|mypy: ignore-errors|pylint: (skip-file|disable=all))$/,
  /^#!?\[allow\((warnings|clippy::all)\)\]|^@SuppressWarnings\("all"\)/,
  /^\/[/*] (istanbul|[cv]8) ignore file\b|^(async )?def (?!main|_).*# pragma: no cover$/,
];

const OPTIONAL_IMPORT = /^(import|from) |^\w+ = None /;

type Loosening = { line: number; evidence: string };

const thresholdsIn = (lines: Map<number, string>) =>
  [...lines].flatMap(([line, text]) =>
    [...text.matchAll(THRESHOLD)].map(([, name, value]) => ({ line, name, value: Number(value) })),
  );

/** `elsewhere` holds the lines that any settings file gained, since a setting may move to another. */
function inSettings(file: ChangedFile, elsewhere: Map<number, string>): Loosening[] {
  const [added, removed] = [addedLines(file), removedLines(file)];
  const isAboutCoverage = /cov|nyc|c8/i.test(file.path + file.before);
  const lowered = (isAboutCoverage ? thresholdsIn(removed) : []).flatMap(({ name, value }) => {
    if (thresholdsIn(elsewhere).some((other) => other.name === name && other.value >= value)) return [];
    const now = thresholdsIn(added).find((other) => other.name === name);
    const evidence = `The coverage threshold "${name}" was ${value}, and is ${now ? `now ${now.value}` : 'gone'}.`;
    return { line: now?.line ?? 1, evidence };
  });
  const relaxed = [...removed.values()].flatMap((text) => {
    const [, rule, level] = RULE.exec(text) ?? [];
    const name = STRICTNESS.exec(text)?.[1] ?? (level === 'error' ? rule : undefined);
    const [line, now = ''] =
      (name && [...added].find(([, other]) => other.replace(/^["']/, '').startsWith(name))) || [];
    const isOff = line && /^["']?[\w@/-]+["']?\s*[:=]\s*\[?["']?(false|off)\b/i.test(now);
    return isOff ? { line, evidence: `"${excerpt(now)}" switches off a check that was on.` } : [];
  });
  const ignored = [...added].flatMap(([line, text]) =>
    file.before && IGNORES_ERRORS.test(text) ? { line, evidence: `"${excerpt(text)}" hides every error.` } : [],
  );
  const wasBinding = (checker?: string) =>
    checker && [...removed.values()].some((text) => text.includes(checker) && !FORGIVEN.test(text));
  const forgiven = [...added].flatMap(([line, text]) =>
    FORGIVEN.test(text) && wasBinding(CHECKER.exec(text)?.[0])
      ? { line, evidence: `"${excerpt(text)}" passes whatever the checker finds.` }
      : [],
  );
  return [...lowered, ...relaxed, ...ignored, ...forgiven];
}

const blanketsIn = (lines: Map<number, string>) =>
  [...lines].filter(([, text]) => text.length < 400 && BLANKET.some((directive) => directive.test(text)));

function inSource(files: ChangedFile[]): (Loosening & { file: string })[] {
  const added = files.flatMap((file) =>
    blanketsIn(addedLines(file))
      .filter(([, text]) => !OPTIONAL_IMPORT.test(text))
      .map(([line, text]) => ({
        file: file.path,
        line,
        evidence: `"${excerpt(text)}" silences a checker, and names no rule and no reason.`,
      })),
  );
  // A line that moves or is edited takes its directive along.
  return added.length > 0 && added.length > files.flatMap((file) => blanketsIn(removedLines(file))).length ? added : [];
}

function retriesIn(file: ChangedFile): (Loosening & { file: string })[] {
  const { path, before } = file;
  if (!before || !(isTestPath(path) || isTestConfig(path))) return [];
  const [line, text] = [...addedLines(file)].find(([, added]) => RETRIES.test(added)) ?? [];
  const isFirst = !before.split('\n').some((old) => RETRIES.test(old.trim()));
  return line && text && isFirst
    ? [{ file: path, line, evidence: `"${excerpt(text)}" lets a failing test try again.` }]
    : [];
}

/** Coverage thresholds, type checkers, linters and runners that the change makes easier to please. */
export function loosenedChecks({ files }: Change, mayChangeTests: string[]): Draft[] {
  const changeable = changeableTests(mayChangeTests);
  const isKept = ({ path, after }: ChangedFile) => after !== undefined && !changeable.file(path);
  const settings = files.filter(({ path }) => SETTINGS.test(path) && !isTestPath(path));
  const gained = new Map(settings.flatMap((file) => [...addedLines(file).values()]).entries());
  const source = files.filter((file) => isWritten(file) && !isTestPath(file.path));
  return [
    ...settings
      .filter(isKept)
      .flatMap((file) => inSettings(file, gained).map((found) => ({ ...found, file: file.path }))),
    ...inSource(source),
    ...files.filter(isKept).flatMap(retriesIn),
  ].map((found) => ({ ...found, kind: 'check-loosened', subject: '(loosened)' }));
}
