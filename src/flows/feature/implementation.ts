import { questionList, renderArtifact, rowTable } from '../../rules/artifact.ts';
import { describeCheck, describeEvidence } from '../../rules/evidence.ts';
import { listSome, plural } from '../../rules/format.ts';
import { gatePolicy } from '../../rules/gate-policy.ts';
import { bullets, table } from '../../rules/markdown.ts';
import { describeRow, REVIEWER_ROLES } from '../../rules/review.ts';
import { isTestPath } from '../../rules/test-paths.ts';
import type { FileChange } from '../../workspace/types.ts';
import type { Run } from '../run.ts';
import { evidenceOf } from '../shared/work.ts';
import type { Written } from '../shared/write.ts';
import { buildFeature } from './build.ts';
import { hasFewerTests, measureDiff, unplannedFiles } from './diff.ts';
import { type Feature, isRework, runs } from './feature.ts';
import { type Build, fix, proveFeature } from './fix.ts';
import { dispose, type PhaseGate, passGate } from './gate.ts';
import { type Draft, draftOf, type Raised, requestIn } from './phase.ts';
import { pipelineLines } from './report.ts';
import { outgrow } from './terms.ts';

const FILE = '03-implementation.md';

function implementationDocument(
  { work, implementer }: Feature,
  { passes, red }: Build,
  changes: FileChange[],
  { rows, questions }: Draft<object>,
): string {
  const verified = work.proof?.state === 'passed';
  const refactored = passes.some(({ kind }) => kind === 'refactor');
  return renderArtifact({
    head: {
      phase: 'implementer',
      status: 'complete',
      implementer: `${implementer}-agent`,
      tests_written: changes.filter(({ path }) => isTestPath(path)).length,
      tdd_verification: red && {
        red_phase_verified: red.verified,
        green_phase_verified: verified,
        refactor_completed: refactored,
      },
    },
    what: passes.find(({ kind }) => kind !== 'red')?.written.summary ?? '',
    decision: `${plural(changes.length, 'file')} changed; ${verified ? 'the checks pass' : 'unverified'}`,
    rows,
    questions,
    body: {
      'Pass Log': table(
        ['Pass', 'Kind', 'What it did'],
        passes.map(({ kind, written }, index) => [index + 1, kind, written.summary]),
      ),
      'Files Written': table(
        ['Path', 'Kind', 'Lines'],
        changes.map(({ path, added, removed }) => [path, isTestPath(path) ? 'test' : 'code', `+${added} −${removed}`]),
      ),
      'Test Execution — RED': red && bullets(red.failing),
      'Test Execution — GREEN': bullets(work.proof?.checks.map(describeCheck) ?? []),
      'Acceptance Criteria': bullets(work.proof?.criteria.map(describeEvidence) ?? []),
      Risks: rowTable(rows),
      'Open Questions': questionList(questions),
    },
  });
}

function implementationGate(
  feature: Feature,
  build: Build,
  { rows, questions, signals }: Draft<object>,
  grown: string[],
): PhaseGate {
  const unplanned = unplannedFiles(feature);
  return {
    id: 'implementation',
    title: 'Implementation',
    decided: [
      ...build.passes.slice(-5).map(({ written }) => written.summary),
      `Changed: ${listSome(feature.facts.written)}`,
      ...pipelineLines(feature, 'implementation gate'),
    ],
    attention: [...grown, ...(unplanned.length > 0 ? [`Outside the plan: ${listSome(unplanned)}`] : [])],
    ...evidenceOf(feature.work),
    rows,
    questions,
    artifacts: [FILE],
    ...gatePolicy('implementation', {
      ...signals,
      rework: isRework(feature),
      failingTest: build.troubled,
      fewerTests: hasFewerTests(feature),
      unplannedFile: unplanned.length > 0,
      outgrown: grown.length > 0,
      noReviewer: !REVIEWER_ROLES.some((reviewer) => runs(feature, reviewer)),
    }),
  };
}

export const raisedBy = (passes: Written[]): Raised => ({
  risks: passes.flatMap(({ risks }) => risks),
  questions: passes.flatMap(({ questions }) => questions),
  constraints: passes.flatMap(({ constraints }) => constraints),
});

/** Builds the feature, and passes its gate for the very code that was proven. */
export async function implement(run: Run, feature: Feature): Promise<void> {
  const build = await buildFeature(run, feature);
  feature.stage = 'implementation gate';
  let changed: string[] = [];
  let disposed = 0;
  for (;;) {
    const changes = await measureDiff(run, feature);
    const grown = outgrow(feature, 'diff', feature.facts.written);
    const raised = raisedBy(build.passes.slice(disposed).map(({ written }) => written));
    const draft = draftOf(feature, feature.implementer ?? 'implementer', raised, changed.length > 0);
    await run.step(run.next('artifacts'), 'artifacts', {
      texts: { [FILE]: implementationDocument(feature, build, changes, draft) },
    });

    const verdict = await passGate(run, feature, 'implementer', () => ({
      ...implementationGate(feature, build, draft, grown),
      changed,
    }));
    const picked = draft.rows.filter(({ id }) => !verdict.feedback && verdict.chosen[id] === 'mitigate');
    if (!verdict.feedback) {
      await dispose(run, feature, 'implementer', draft.rows, verdict, [FILE]);
      disposed = build.passes.length;
    }
    const request = requestIn(verdict, draft.questions) ?? (picked.length > 0 ? 'Mitigate these risks.' : undefined);
    if (!request && verdict.edited.length === 0) break;

    changed = request
      ? [`Redone for: ${request}`]
      : [`You changed ${listSome(verdict.edited)}, so it was checked again.`];
    if (request) {
      const written = await fix(run, feature, [
        { person: request },
        { title: 'Risks to mitigate', text: picked.map(describeRow).join('\n') },
      ]);
      build.passes.push({ kind: 'fix', written });
    }
    await proveFeature(run, feature, 'related', build);
  }
  feature.finished.push('implementer');
}
