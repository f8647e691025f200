import type { Run } from '../../engine/flow.ts';
import { type Checked, mendEnvironment, settleBaseline, startBaseline } from '../shared/baseline.ts';
import { proveAsItIs } from '../shared/prove.ts';
import { recordProof } from '../shared/work.ts';
import { type Feature, isFromFirstRelease, runs } from './feature.ts';
import { learn, recordBaseline } from './progress.ts';
import { failuresAskedFor } from './rules/failing-tests.ts';

/** Starts the project's checks on the base, to run beside the analysis. Call `settle` before any agent writes. */
export function checkBase(run: Run, feature: Feature): { settle(): Promise<void> } {
  const { work, input } = feature;
  const started = runs(feature, 'implementer') ? startBaseline(run, work) : undefined;
  void started?.then((baseline) => recordBaseline(feature, baseline));
  const request = `${input.request}\n${input.issue?.text ?? ''}`;
  const asked = (failures: string[]) => {
    const criteria = work.criteria.map(({ text }) => text);
    return isFromFirstRelease(feature) ? [] : failuresAskedFor(request, criteria, failures);
  };
  return {
    async settle() {
      if (runs(feature, 'implementer')) {
        const baseline = await settleBaseline(run, work, (feature.baseline as Checked | undefined) ?? started, asked);
        recordBaseline(feature, baseline);
        learn(feature, { testSuite: baseline.checks.some(({ name }) => name === 'test') });
      } else if (feature.facts.written.length > 0)
        recordProof(work, await proveAsItIs(run, feature.reviewBase, work.base), work.base);
    },
  };
}

/** Called between agents, so that nothing more is paid for once the suite is known not to run. */
export async function stopIfBroken(run: Run, feature: Feature): Promise<void> {
  if (feature.baseline?.state !== 'broken' || isFromFirstRelease(feature) || !runs(feature, 'implementer')) return;
  recordBaseline(feature, await mendEnvironment(run.scope('baseline'), feature.work, feature.baseline as Checked));
}
