import { basename } from 'node:path';
import { isTestPath, isTestSource } from '../../lib/test-paths.ts';
import { CONFIG_FILE } from '../../settings/sources.ts';
import { addedLines, type Change, type ChangedFile, lineOf, removedLines } from '../change/change.ts';
import { manifestOf, scriptsBehind } from '../change/config.ts';
import { type Draft, excerpt } from '../findings.ts';

const RUNS_TESTS =
  /(?<!@types\/)\b(pytest|unittest|jest|vitest|mocha|ava|tox|nextest|node\b.*--test|(npm|pnpm|yarn|bun|go|cargo|make|mvnw?|gradlew?)\b.*\btest)\b/;
const DROPS_STATUS = /\|\|\s*(true|:|exit 0|echo\b[^&|;]*)\s*($|[;&)"'])|;\s*(true|exit 0)\s*["']?$/;
const IGNORES_FAILURES =
  /testFailureIgnore>\s*true|maven\.test\.failure\.ignore(>|=)\s*true|ignoreFailures\s*=?\s*true|ignore_outcome\s*=\s*true/i;
const SCRIPT = /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|tox\.ini|[^/]*\.sh)$/;
const BUILD = /(^|\/)(pom\.xml|[^/]*\.gradle(\.kts)?|maven\.config|tox\.ini)$/;
const PIPELINE =
  /^(\.github\/workflows\/.*|\.gitlab-ci|\.circleci\/config|azure-pipelines|bitbucket-pipelines)\.ya?ml$/;

const masked = (file: string, line: number, evidence: string): Draft => ({
  kind: 'exit-masked',
  file,
  line,
  subject: '(exit-masked)',
  evidence,
});

function inManifest({ path, before, after }: ChangedFile): Draft[] {
  const [old, now] = [manifestOf(before), manifestOf(after)];
  const hides = (script = '') => {
    const rest = script.slice(Math.max(0, script.search(RUNS_TESTS)));
    return (
      RUNS_TESTS.test(script) &&
      (DROPS_STATUS.test(rest) ||
        (/[^|]\|\s*(tee|cat|tail|head)\b|;\s*echo [^;&]*$/.test(rest) && !/pipefail/.test(script)))
    );
  };
  return scriptsBehind(now, 'test')
    .filter((name) => hides(String(now.scripts?.[name])) && !hides(String(old.scripts?.[name])))
    .map((name) =>
      masked(
        path,
        lineOf(after, `"${name}":`),
        `The script "${excerpt(String(now.scripts?.[name]))}" succeeds even when tests fail.`,
      ),
    );
}

/** The step of a pipeline that a line belongs to. */
function stepAround(text: string, line: number): string {
  const lines = text.split('\n');
  const startsStep = (other: string) => /^\s*- \w+:|^\s{0,2}[\w-]+:\s*$/.test(other);
  const start = lines.slice(0, line).findLastIndex(startsStep);
  const length = lines.slice(line).findIndex(startsStep);
  return lines.slice(Math.max(start, 0), length < 0 ? undefined : line + length).join('\n');
}

function inLines(file: ChangedFile): Draft[] {
  const { path, after = '' } = file;
  const isPipeline = PIPELINE.test(path);
  const wasMasked = [...removedLines(file).values()].some((text) => DROPS_STATUS.test(text) && RUNS_TESTS.test(text));
  return [...addedLines(file)].flatMap(([line, text]) => {
    if (text.startsWith('#')) return [];
    const dropsStatus =
      RUNS_TESTS.test(text) && (DROPS_STATUS.test(text) || (/akefile/.test(path) && /^@?-\w/.test(text)));
    const isTolerated =
      isPipeline && /^(continue-on-error|allow_failure):\s*true/.test(text) && RUNS_TESTS.test(stepAround(after, line));
    const hides =
      (dropsStatus && !wasMasked) || (isTolerated && file.before) || (BUILD.test(path) && IGNORES_FAILURES.test(text));
    return hides ? masked(path, line, `"${excerpt(text)}" lets the tests fail unnoticed.`) : [];
  });
}

function withoutTestStep(file: ChangedFile): Draft[] {
  const isCommand = (text: string) => RUNS_TESTS.test(text) && !/^\s*(#|-?\s*name:)|install/.test(text);
  const dropped = [...removedLines(file).values()].find(isCommand);
  const isReplaced = [...addedLines(file).values()].some((text) =>
    /^-?\s*(uses|run|script):(?!\s*(echo|true|exit))/.test(text),
  );
  if (!dropped || !file.after || isReplaced || file.after.split('\n').some(isCommand)) return [];
  return [
    {
      kind: 'test-not-run',
      file: file.path,
      line: 1,
      subject: '(pipeline)',
      evidence: `The pipeline no longer runs "${excerpt(dropped)}".`,
    },
  ];
}

/** `kairos check` takes its command from the checkout, so the change could choose its own. */
function inSettings(file: ChangedFile): Draft[] {
  return [...addedLines(file)].flatMap(([line, text]) => {
    const isIdle =
      /^test\s*:\s*["']?(off|true|:|exit 0|echo [^&|;]*)["']?$/i.test(text) ||
      (/^test\s*:/.test(text) && DROPS_STATUS.test(text));
    return isIdle ? masked(file.path, line, `With "${excerpt(text)}", no test can fail.`) : [];
  });
}

/** Scripts, build files and pipelines that newly ignore how the tests end. */
export function maskedExits({ files, base }: Change): Draft[] {
  // A project with no tests may say so. Rust keeps its tests in the source.
  const hasTests = () =>
    [...base.entries.keys()].some((path) => isTestPath(path) || isTestSource(path) || path.endsWith('.rs'));
  return files.flatMap((file) => {
    if (basename(file.path) === 'package.json') return inManifest(file);
    if (file.path === CONFIG_FILE) return hasTests() ? inSettings(file) : [];
    if (PIPELINE.test(file.path)) return [...inLines(file), ...withoutTestStep(file)];
    return SCRIPT.test(file.path) || BUILD.test(file.path) ? inLines(file) : [];
  });
}
