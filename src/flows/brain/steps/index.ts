import type { StepContext } from '../../../engine/context.ts';
import { carriedBy, type RunRecord } from '../../../engine/record.ts';
import { UsageError } from '../../../lib/errors.ts';
import { matcher } from '../../../lib/writable-paths.ts';
import { type GivenCommand, runGiven } from '../../../proof/checks/given.ts';
import { describeCheck } from '../../../proof/describe.ts';
import { sharedSteps } from '../../../steps/index.ts';
import { proofContext } from '../../../steps/proof.ts';
import { listFiles } from '../../../workspace/changes.ts';
import { snapshotOf } from '../../../workspace/commits.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import type { BrainInput, CarriedJob } from '../job.ts';
import { brainResults } from '../results.ts';
import { filesNamedBy } from './done-files.ts';
import { portSteps } from './port.ts';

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
