import type { Criterion } from '../../engine/evidence.ts';
import { isLarger, sizeOf } from './rules/size.ts';
import type { Terms } from '../shared/terms.ts';
import { union } from '../shared/work.ts';
import { type Feature, factsOf } from './feature.ts';

/** A bug's fix needs a test that fails without it, whatever the agents proposed. */
export function setCriteria(feature: Feature, criteria: Criterion[]): void {
  const needsTest = feature.isBug && !criteria.some(({ kind }) => kind === 'new');
  const number = Math.max(0, ...criteria.map(({ id }) => Number(id.slice('AC-'.length)))) + 1;
  const regression: Criterion = {
    id: `AC-${number}`,
    text: 'The reported bug no longer occurs',
    kind: 'new',
    tests: [],
  };
  feature.work.criteria = needsTest ? [...criteria, regression] : criteria;
}

/** Only for terms that a gate has approved. */
export function allow({ work }: Feature, { paths, testChanges, packages }: Terms): void {
  work.allow = union(work.allow, paths);
  work.mayChangeTests = union(work.mayChangeTests, testChanges);
  work.packages = union(work.packages, packages);
}

/** Raises the estimated size where these paths exceed it, so that the rules derive again. Gives the line that says so. */
export function outgrow(feature: Feature, what: 'plan' | 'diff', paths: string[]): string[] {
  const estimated = feature.pipeline.size ?? feature.estimates.size;
  const size = sizeOf(paths);
  if (!estimated || !isLarger(size, estimated)) return [];
  feature.estimates.size = size;
  if (feature.pipeline.size) feature.pipeline.size = size;
  return [
    `The ${what} has outgrown size ${estimated}: it is ${size}. The pipeline is derived again, for effort ${factsOf(feature).effort}.`,
  ];
}
