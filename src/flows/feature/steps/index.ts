import { readArtifact } from '../../../engine/artifact-files.ts';
import type { Report } from '../../../artifacts/report.ts';
import type { StepContext } from '../../../engine/context.ts';
import { lastResult } from '../../../engine/record.ts';
import { openStore } from '../../../engine/store.ts';
import { UsageError } from '../../../lib/errors.ts';
import { splitFrontmatter } from '../../../lib/markdown.ts';
import { sharedSteps } from '../../../steps/index.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import { planResults } from '../../shared/plan-results.ts';
import type { Feature } from '../feature.ts';
import { layeredResults } from '../layered/results.ts';
import { featureResults } from '../results.ts';

const results = { ...featureResults, ...planResults, ...layeredResults };

const steps = {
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

  handoff: async ({ names }: { names: string[] }, { session: { repo, record } }: StepContext) =>
    names.map((name) => splitFrontmatter(readArtifact(repo, record.id, name).text).body),
};

declare module '../../../engine/flow.ts' {
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof results> {}
}

export const hooks: FlowHooks = {
  handlers: { ...sharedSteps(results), ...steps },
  reopen(_repo, { id, flow, outcome }) {
    if (flow.flow !== 'feature' && flow.flow !== 'revise')
      throw new UsageError(`${id} is a ${flow.flow} run, which writes no code to revise.`);
    const feature = outcome?.carried as Feature;
    return { work: feature.work, reopening: (revision) => ({ flow: 'revise', input: { feature, ...revision } }) };
  },
};
