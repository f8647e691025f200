import type { Section } from '../../roles/brief.ts';
import type { Run } from '../run.ts';
import { proveUntilSound } from '../shared/prove.ts';
import { type Written, write } from '../shared/write.ts';
import { briefOf, type Feature } from './feature.ts';

/** What the writers did, for the implementation's artifact and gate. */
export interface Build {
  passes: { kind: string; written: Written }[];
  /** What the new tests did before the code existed. */
  red?: { verified: boolean; failing: string[] };
  /** Whether a failed check or a finding had to be put to the person. */
  troubled: boolean;
}

/** A plan stands for all that came before it. A quick fix has none. */
export const writerBrief = (feature: Feature): Section[] =>
  feature.documents.plan
    ? briefOf(feature, 'context', 'triage', 'architecture', 'plan')
    : briefOf(feature, 'context', 'triage', 'impact');

/** One more call of the implementer, on work that exists. */
export function fix(run: Run, feature: Feature, what: Section[]): Promise<Written> {
  const { work, reviewBase } = feature;
  const brief = [
    ...writerBrief(feature),
    { title: 'The change so far', diff: { from: reviewBase, to: work.head } },
    ...what,
  ];
  return write(run, work, { role: feature.implementer ?? 'implementer-coder', task: 'fix', brief });
}

/** Proves the work as it stands, with the implementer repairing what does not hold. */
export async function proveFeature(
  run: Run,
  feature: Feature,
  scope: 'related' | 'full',
  build?: Build,
): Promise<void> {
  const { asked } = await proveUntilSound(run, feature.work, scope, async (problems) => {
    const written = await fix(run, feature, problems);
    build?.passes.push({ kind: 'repair', written });
  });
  if (build && asked) build.troubled = true;
}
