import type { Run } from '../../engine/flow.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { seeRed } from '../shared/red.ts';
import { bindTests } from '../shared/work.ts';
import { approvedPaths, write } from '../shared/write.ts';
import { type Feature, isFromFirstRelease } from './feature.ts';
import { type Build, proveFeature, writerBrief } from './fix.ts';

async function testFirst(run: Run, feature: Feature, build: Build): Promise<void> {
  const { work } = feature;
  const role = 'implementer-tdd';
  const brief = writerBrief(feature);
  const { written, ...red } = await seeRed(run.scope('red'), work, { role, brief });
  build.red = red;
  build.passes.push({ kind: 'red', written });

  // The writer may not change the tests that were seen to fail.
  const paths = () => ({ ...approvedPaths(work), deny: work.touched.filter(isTestPath) });
  const soFar = (title: string) => ({ title, diff: { from: work.base, to: work.head } });
  const seenToFail = work.criteria.flatMap(({ id, tests }) =>
    tests.length > 0 && tests.every((title) => red.failing.some((test) => test.endsWith(title)))
      ? { criterion: id, titles: tests }
      : [],
  );
  const green = await write(run.scope('green'), work, {
    role,
    task: 'green',
    paths: paths(),
    brief: [...brief, soFar('The tests to make pass')],
  });
  // The tests that were seen to fail are the evidence, whichever titles the writer gives now.
  if (!isFromFirstRelease(feature)) bindTests(work, seenToFail);
  build.passes.push({ kind: 'green', written: green });
  await proveFeature(run.scope('green'), feature, 'related', build);
  if (green.tidy.length === 0) return;

  const tidying = [...brief, soFar('The change so far'), { title: 'What to tidy', text: green.tidy.join('\n') }];
  const refactor = await write(run.scope('refactor'), work, { role, task: 'refactor', paths: paths(), brief: tidying });
  build.passes.push({ kind: 'refactor', written: refactor });
  await proveFeature(run.scope('refactor'), feature, 'related', build);
}

/** One implementer writes the code, which is then proven. */
export async function buildAlone(run: Run, feature: Feature, build: Build): Promise<void> {
  if (feature.implementer === 'implementer-tdd') return testFirst(run, feature, build);
  const written = await write(run, feature.work, {
    role: 'implementer-coder',
    task: 'implement',
    brief: writerBrief(feature),
  });
  build.passes.push({ kind: 'code', written });
  await proveFeature(run, feature, 'related', build);
}
