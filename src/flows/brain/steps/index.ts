import type { StepContext } from '../../../engine/context.ts';
import { carriedBy, type RunRecord } from '../../../engine/record.ts';
import { UsageError } from '../../../lib/errors.ts';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { matcher } from '../../../lib/writable-paths.ts';
import { manifestOf, scriptsBehind } from '../../../proof/change/config.ts';
import { type GivenCommand, runGiven } from '../../../proof/checks/given.ts';
import { describeCheck } from '../../../proof/describe.ts';
import { sharedSteps } from '../../../steps/index.ts';
import { proofContext } from '../../../steps/proof.ts';
import { listFiles, readFileAt } from '../../../workspace/changes.ts';
import { snapshotOf } from '../../../workspace/commits.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import type { BrainInput, CarriedJob } from '../job.ts';
import { brainResults } from '../results.ts';
import { portSteps } from './port.ts';

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+(?:-\S+\s+)*)?([\w:.-]+)/g;
const LONGEST_PATH = 4096;
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
]);

/** The words of a command that could name a file. */
const wordsOfCommand = (command: string): string[] =>
  (command.match(/"[^"]*"|'[^']*'|[^\s"';&|<>()=]+/g) ?? [])
    .flatMap((word) => (/^["']/.test(word) ? [word.slice(1, -1), ...wordsOfCommand(word.slice(1, -1))] : word))
    .map((word) => word.replace(/^(\.\/)+|\/+$/g, ''))
    .filter((word) => word && word.length < LONGEST_PATH);

/** The files that a command names, itself or through a package script. A folder or a glob counts only if it is of tests. */
async function filesNamedBy(repo: Repo, commit: string, command: string): Promise<string[]> {
  const manifest = manifestOf(await readFileAt(repo, commit, 'package.json'));
  const scripts = [...command.matchAll(RUNS_SCRIPT)]
    .flatMap(([, name = '']) => scriptsBehind(manifest, name))
    .filter((name) => manifest.scripts?.[name]);
  const words = [command, ...scripts.map((name) => String(manifest.scripts?.[name]))].flatMap(wordsOfCommand);
  const isNamed = matcher([
    ...words.filter((word) => !word.includes('*') || isTestPath(word)),
    ...words.flatMap((word) => (isTestPath(`${word}/`) ? `${word}/` : (RECIPES.get(word) ?? []))),
    // The proof itself guards the test script.
    ...(scripts.some((name) => !scriptsBehind(manifest, 'test').includes(name)) ? ['package.json'] : []),
  ]);
  return (await listFiles(repo, commit)).filter(isNamed);
}

type AtCommit<T> = T & { commit: string };

const steps = {
  ...portSteps,

  files: async ({ commit, globs }: AtCommit<{ globs: string[] }>, { session }: StepContext) =>
    (await listFiles(session.repo, commit)).filter(matcher(globs)),

  'done-files': (input: AtCommit<{ command: string }>, { session }: StepContext) =>
    filesNamedBy(session.repo, input.commit, input.command),

  async command({ commit, ...given }: AtCommit<GivenCommand>, context: StepContext) {
    const { repo, settings } = context.session;
    const [check, { tree }] = await Promise.all([
      runGiven(proofContext(context), commit, given),
      snapshotOf(repo, commit),
    ]);
    return { ...check, commit, tree, sandboxed: settings.get('sandbox') === 'on' && !given.outside };
  },
};

declare module '../../../engine/flow.ts' {
  interface CarriedByFlow {
    brain: CarriedJob;
  }
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof brainResults> {}
}

function doneCommand(record: RunRecord): GivenCommand | undefined {
  const job = carriedBy(record, 'brain');
  return job?.done ? { command: job.done, outside: job.outside } : undefined;
}

export const hooks: FlowHooks = {
  handlers: { ...sharedSteps(brainResults), ...steps },
  doneCommand,
  reopen(_repo, record) {
    const { flow } = record;
    const carried = carriedBy(record, 'brain');
    if (!carried) throw new UsageError(`${record.id} has not finished.`);
    const input = { ...(flow.input as BrainInput), carried };
    return { work: carried.work, reopening: (revision) => ({ flow: flow.flow, input: { ...input, revision } }) };
  },
  async problemsAt(context, record, commit, checks) {
    const done = doneCommand(record);
    if (!done || checks.some(({ command }) => command === done.command)) return [];
    const check = await runGiven(context, commit, done);
    return check.passed ? [] : [describeCheck(check)];
  },
};
