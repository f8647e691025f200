import type { Report } from '../../../artifacts/report.ts';
import type { TaskResult } from '../../../contracts/results.ts';
import { readArtifact } from '../../../engine/artifact-files.ts';
import type { StepContext } from '../../../engine/context.ts';
import { carriedBy, lastResult } from '../../../engine/record.ts';
import { openStore } from '../../../engine/store.ts';
import { UsageError } from '../../../lib/errors.ts';
import { splitFrontmatter } from '../../../lib/markdown.ts';
import { sharedSteps } from '../../../steps/index.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import { planResults } from '../../shared/plan-results.ts';
import type { Feature } from '../feature.ts';
import { layeredResults } from '../layered/results.ts';
import { featureResults } from '../results.ts';
import { backgroundSteps } from './background.ts';

const results = { ...featureResults, ...planResults, ...layeredResults };

const steps = {
  ...backgroundSteps,

  /** The files that each other unfinished run of this repo plans to change. A damaged run is ignored. */
  async 'other-plans'(_input: object, { session: { repo, record } }: StepContext) {
    const store = openStore(repo);
    const open = (await store.list()).filter(
      ({ id, state }) => id !== record.id && state !== 'done' && state !== 'stopped',
    );
    const records = await Promise.all(open.map(({ id }) => store.record(id).catch(() => undefined)));
    return records.flatMap((other) =>
      other ? { id: other.id, paths: lastResult<Report>(other, ['report'])?.plannedFiles ?? [] } : [],
    );
  },

  /** How many more tests the changed files declare than they did. */
  async 'new-tests'({ from, to }: { from: string; to: string }, { session: { repo } }: StepContext) {
    const { countTests } = await import('../../../proof/syntax/count.ts');
    return countTests(repo, from, to);
  },

  handoff: async ({ names }: { names: string[] }, { session: { repo, record } }: StepContext) =>
    names.map((name) => splitFrontmatter(readArtifact(repo, record.id, name).text).body),
};

declare module '../../../engine/flow.ts' {
  interface CarriedByFlow {
    feature: Feature;
    revise: Feature;
    impact: TaskResult<'impact'>;
    triage: TaskResult<'triage'>;
  }
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof results> {}
}

export const hooks: FlowHooks = {
  handlers: { ...sharedSteps(results), ...steps },
  reopen(_repo, record) {
    const feature = carriedBy(record, 'feature', 'revise');
    if (!feature) throw new UsageError(`${record.id} is a ${record.flow.flow} run, which writes no code to revise.`);
    return { work: feature.work, reopening: (revision) => ({ flow: 'revise', input: { feature, ...revision } }) };
  },
};
