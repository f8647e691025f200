import { basename, dirname } from 'node:path';
import { quote } from '../../workspace/commands/quote.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Change } from '../change/change.ts';
import { withConfigOf } from '../change/config.ts';
import { filesHolding } from '../change/trees.ts';
import { testsNamed } from '../criteria.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { withoutFlakes } from './flaky.ts';
import { isSuiteFile, runFiles } from './narrow.ts';
import {
  type Check,
  earlierRun,
  failures,
  measuredMs,
  passed,
  type CheckRun,
  type RunOptions,
  runCheck,
} from './run.ts';
import { foundNoTests } from './summary.ts';

/** Below this, a suite is mostly start-up, and one whole run that the final proof reuses costs least. */
const WORTH_NARROWING_MS = 5000;

function moduleName(path: string): string {
  const stem = basename(path).replace(/\.\w+$/, '');
  return /^(index|__init__|mod|lib)$/.test(stem) ? basename(dirname(path)) : stem;
}

/** The changed files, and the test files that name a changed module or hold one of these titles. */
export async function testsNear(repo: Repo, { files, head }: Change, titles: string[] = []): Promise<string[]> {
  const paths = files.map(({ path }) => path);
  const modules = paths.filter((path) => !isTestPath(path)).map(moduleName);
  return [...paths, ...(await filesHolding(repo, head, [...modules, ...titles])).filter(isSuiteFile)];
}

async function relatedFiles(
  context: ProofContext,
  check: Check,
  change: Change,
  request: ProofRequest,
): Promise<string[]> {
  const titles = request.criteria.flatMap(({ tests }) => tests.map((name) => name.split(/::| > /).at(-1) ?? ''));
  const before = await earlierRun(context, check, change.base);
  return [
    ...(await testsNear(context.repo, change, titles)),
    ...(before ? failures(before).map(({ file }) => file) : []),
  ];
}

function fillIn(template: string, { files }: Change): string {
  const present = files.filter(({ after }) => after !== undefined).map(({ path }) => path.replace(/^-/, './-'));
  return template.replaceAll('{files}', () => present.map(quote).join(' '));
}

/** The tests near the change, or undefined where the whole suite is the better choice. */
export async function runRelated(
  context: ProofContext,
  check: Check,
  change: Change,
  request: ProofRequest,
  options: RunOptions,
): Promise<CheckRun | undefined> {
  const template = context.settings.get('test-changed');
  if (template === 'off' || change.files.some((file) => withConfigOf(file, 'before'))) return undefined;
  if (!template && (measuredMs(context, check) ?? 0) < WORTH_NARROWING_MS) return undefined;
  const files = template ? [] : await relatedFiles(context, check, change, request);
  async function attempt(given: RunOptions): Promise<CheckRun> {
    if (!template) return runFiles(context, check, change.head, files, given);
    return {
      ...(await runCheck(context, { ...check, command: fillIn(template, change) }, change.head, given)),
      partial: true,
    };
  }
  const run = await attempt(options);
  const lacksBoundTest = request.criteria.some(({ tests }) => tests.some((name) => testsNamed(run, name).length === 0));
  if (foundNoTests(run) || (passed(run) && run.tests && lacksBoundTest)) return undefined;
  return options.reuse?.(run) ? run : withoutFlakes(context, run, change, () => attempt({ probe: true }));
}
