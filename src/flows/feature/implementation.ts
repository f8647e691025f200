import { describeRow, REVIEWER_ROLES } from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome, plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { describeCheck, describeEvidence } from '../../proof/describe.ts';
import type { FileChange } from '../../workspace/types.ts';
import { closeGaps } from '../shared/gaps.ts';
import { wavesOf } from '../shared/tasks.ts';
import { evidenceOf } from '../shared/work.ts';
import { buildAlone } from './build.ts';
import { dispose } from './decisions.ts';
import { hasFewerTests, measureDiff, unplannedFiles } from './diff.ts';
import { draftDocument } from './documents.ts';
import { type Feature, foldsGates, isFromFirstRelease, isRework, runs } from './feature.ts';
import { type Build, fix, newBuild, proveFeature, raisedBy, writerBrief } from './fix.ts';
import { describeFiles, type PhaseGate } from './gate-content.ts';
import { passGate } from './gate.ts';
import { buildLayers } from './layered/build.ts';
import { type Draft, draftOf, requestsIn } from './phase.ts';
import { describeChange, finishRole, outgrow, reach } from './progress.ts';
import { describeRoles, pipelineLines } from './report.ts';
import { gatePolicy } from './rules/gate-policy.ts';
import { buildWaves, waveGate } from './waves.ts';

const FILE = '03-implementation.md';

function implementationDocument(
  { work, implementer, tasks = [], layered }: Feature,
  { passes, red, left }: Build,
  changes: FileChange[],
  raised: Draft<object>,
  testsWritten: number | undefined,
): string {
  const verified = work.proof?.state === 'passed';
  const refactored = passes.some(({ kind }) => kind === 'refactor');
  const draft = { ...raised, result: { summary: passes.find(({ kind }) => kind !== 'red')?.written.summary ?? '' } };
  return draftDocument(draft, {
    head: {
      phase: 'implementer',
      status: left.length > 0 ? 'partial' : 'complete',
      total_waves: wavesOf(tasks).length || 1,
      implementation_type: layered && 'layered',
      implementer: `${implementer}-agent`,
      tests_written: testsWritten,
      tdd_verification: red && {
        red_phase_verified: red.verified,
        green_phase_verified: verified,
        refactor_completed: refactored,
      },
    },
    decision: `${plural(changes.length, 'file')} changed; ${verified ? 'the checks pass' : 'unverified'}`,
    body: {
      'Pass Log': table(
        ['Pass', 'Kind', 'What it did'],
        passes.map(({ kind, task, written }, index) => [index + 1, task ? `${kind} (${task})` : kind, written.summary]),
      ),
      'Files Written': table(
        ['Path', 'Kind', 'Lines'],
        changes.map(({ path, added, removed }) => [path, isTestPath(path) ? 'test' : 'code', `+${added} −${removed}`]),
      ),
      'Test Execution — RED': red && bullets(red.failing),
      'Test Execution — GREEN': bullets(work.proof?.checks.map(describeCheck) ?? []),
      'Acceptance Criteria': bullets(work.proof?.criteria.map(describeEvidence) ?? []),
    },
  });
}

function implementationGate(feature: Feature, build: Build, { signals }: Draft<object>, grown: string[]): PhaseGate {
  const unplanned = unplannedFiles(feature);
  const isReviewed = REVIEWER_ROLES.some((reviewer) => runs(feature, reviewer));
  return {
    id: 'implementation',
    title: 'Implementation',
    shownAt: isReviewed ? 'review' : undefined,
    decided:
      isReviewed && foldsGates(feature)
        ? []
        : [
            ...build.passes.slice(-5).map(({ written }) => written.summary),
            `Changed: ${describeFiles(feature.facts.changes ?? [])}`,
            ...describeRoles(feature),
          ],
    more: pipelineLines(feature, 'implementation gate'),
    attention: [
      ...grown,
      ...(hasFewerTests(feature) ? ['There are fewer tests than before.'] : []),
      ...(unplanned.length > 0 ? [`Outside the plan: ${listSome(unplanned)}`] : []),
    ],
    ...gatePolicy('implementation', {
      ...signals,
      rework: isRework(feature),
      failingTest: build.troubled,
      fewerTests: hasFewerTests(feature),
      unplannedFile: unplanned.length > 0 || build.strayed,
      outgrown: grown.length > 0,
      noReviewer: !isReviewed,
    }),
  };
}

/** Shows the work so far until a gate approves it unchanged. After a fix or an edit, it is proven again first. */
async function passBuildGate(
  run: Run,
  feature: Feature,
  build: Build,
  describe: typeof implementationGate,
): Promise<void> {
  let changed: string[] = [];
  let redoneFor: string | undefined;
  let wasFixed = false;
  for (;;) {
    const changes = await measureDiff(run, feature);
    const grown = outgrow(feature, 'diff', feature.facts.written);
    const raised = raisedBy(build.passes.slice(build.disposed));
    const isRerun = redoneFor !== undefined || changed.length > 0;
    const draft = draftOf(feature, feature.implementer ?? 'implementer', raised, isRerun);
    const span = { from: feature.reviewBase, to: feature.work.head };
    const tests = isFromFirstRelease(feature) ? undefined : await run.step(run.next('new-tests'), 'new-tests', span);
    await run.step(run.next('artifacts'), 'artifacts', {
      texts: { [FILE]: implementationDocument(feature, build, changes, draft, tests) },
    });

    const verdict = await passGate(run, feature, 'implementer', () => ({
      ...evidenceOf(feature.work),
      rows: draft.rows,
      questions: draft.questions,
      artifacts: [FILE],
      ...describe(feature, build, draft, grown),
      changed,
      redoneFor,
      // An unattended run gets one fix pass.
      ...(wasFixed && draft.rows.length > 0 && { clear: false }),
    }));
    const picked = draft.rows.filter(
      ({ id }) => !verdict.feedback && !verdict.isPostponed && verdict.chosen[id] === 'mitigate',
    );
    if (!verdict.feedback) {
      await dispose(run, feature, 'implementer', draft.rows, verdict, [FILE]);
      build.disposed = build.passes.length;
    }
    const requests = requestsIn(verdict);
    redoneFor = requests.join(' ') || undefined;
    wasFixed = picked.length > 0;
    const request = redoneFor ?? (picked.length > 0 ? 'Mitigate these risks.' : undefined);
    if (!request && verdict.edited.length === 0) break;

    changed = request ? [] : [`You changed ${listSome(verdict.edited)}, so it was checked again.`];
    if (request) {
      const written = await fix(run, feature, [
        ...(requests.length > 0 ? requests : [request]).map((person) => ({ person })),
        { title: 'Risks to mitigate', text: picked.map(describeRow).join('\n') },
      ]);
      build.passes.push({ kind: 'fix', written });
    }
    await proveFeature(run, feature, 'related', build);
  }
}

/** Builds the feature: by one implementer, in waves or in layers. */
export async function implement(run: Run, feature: Feature): Promise<void> {
  const build = newBuild(feature.tasks);
  if (feature.layered) await buildLayers(run, feature, feature.layered, build);
  else if (build.left.length === 0) await buildAlone(run, feature, build);
  while (build.left.length > 0) {
    await buildWaves(run, feature, build);
    if (build.left.length === 0) break;
    await passBuildGate(run, feature, build, waveGate);
    Object.assign(build, { troubled: false, strayed: false });
  }
  const soFar = { title: 'The change so far', diff: { from: feature.reviewBase, to: feature.work.head } };
  const role = feature.implementer === 'implementer-tdd' ? feature.implementer : 'implementer-coder';
  const closing = run.scope('gaps');
  await closeGaps(closing, feature.work, { role, brief: [...writerBrief(feature), soFar] }, () =>
    proveFeature(closing, feature, 'related', build),
  );
  const subject = build.passes.find(({ kind }) => kind !== 'red')?.written.summary;
  describeChange(feature, { subject: feature.story?.subject ?? subject });
  reach(feature, 'implementation gate');
  await passBuildGate(run, feature, build, implementationGate);
  finishRole(feature, 'implementer');
}
