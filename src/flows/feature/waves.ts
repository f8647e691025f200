import type { Run } from '../../engine/flow.ts';
import { listSome, plural } from '../../lib/format.ts';
import { planFor, type WaveTask } from '../shared/plan.ts';
import { type Lane, schedule } from '../shared/schedule.ts';
import { wavesOf } from '../shared/tasks.ts';
import { bindTests, setCriteria, union } from '../shared/work.ts';
import { buildAlone } from './build.ts';
import { hasFewerTests, unplannedFiles } from './diff.ts';
import type { Feature } from './feature.ts';
import { type Build, newBuild, proveFeature, raisedBy } from './fix.ts';
import type { PhaseGate } from './gate-content.ts';
import { type Draft, draftOf } from './phase.ts';
import { gatePolicy, SIGNALS, type Signals } from './rules/gate-policy.ts';

/** The feature as one task sees it. Only new behaviour has tests that can be seen to fail first. */
function viewOf(feature: Feature, task: WaveTask, { fork, redo }: Lane): Feature {
  const { documents, tasks = [], implementer } = feature;
  return {
    ...feature,
    work: fork,
    reviewBase: fork.base,
    implementer: fork.criteria.some(({ kind }) => kind === 'new') ? implementer : 'implementer-coder',
    documents: { ...documents, plan: planFor(documents.plan ?? '', task, tasks) },
    assignment: [
      { say: `You do one task of the plan, ${task.id}. What it needs is done; other agents do the rest.` },
      { title: 'Your task', text: task.goal },
      ...redo,
    ],
  };
}

const policyFor = (feature: Feature, { troubled, strayed }: Build, signals: Signals) =>
  gatePolicy('wave', { ...signals, failingTest: troubled, fewerTests: hasFewerTests(feature), unplannedFile: strayed });

/** Builds and proves one task, and says whether it raised a signal. */
async function buildTask(feature: Feature, build: Build, task: WaveTask, lane: Lane): Promise<boolean> {
  const { run, fork } = lane;
  const view = viewOf(feature, task, lane);
  const own = newBuild();
  await buildAlone(run, view, own);
  const beyond = unplannedFiles({ ...view, facts: { ...view.facts, written: fork.touched } });
  own.strayed = fork.notes.length > 0 || beyond.length > 0;

  // A criterion that the plan gave to no task is bound by whichever task names tests for it.
  const isLoose = (id: string) => !feature.tasks?.some(({ criteria }) => criteria.includes(id));
  const loose = feature.work.criteria.filter(({ id }) => isLoose(id)).map((each) => ({ ...each, tests: [] }));
  setCriteria(fork, [...fork.criteria, ...loose]);
  for (const { written } of own.passes) bindTests(fork, written.tests);

  build.passes.push(...own.passes.map(({ kind, written }) => ({ kind, task: task.id, written })));
  build.troubled ||= own.troubled;
  build.strayed ||= own.strayed;
  if (own.red) {
    const failing = union(build.red?.failing, own.red.failing);
    build.red = { verified: own.red.verified && (build.red?.verified ?? true), failing };
  }
  // The ledger takes these in at the gate.
  const scratch = { ...feature, ...structuredClone({ ledger: feature.ledger, decisions: feature.decisions }) };
  const { signals } = draftOf(scratch, task.id, raisedBy(own.passes));
  return !policyFor(view, own, { ...signals, everyWave: false }).continues;
}

/**
 * Builds the tasks that are left, each as soon as it can start, until all are done or one raises a signal.
 * Ends with the joined tree proven.
 */
export async function buildWaves(run: Run, feature: Feature, build: Build): Promise<void> {
  const { everyWave } = feature.pipeline;
  const waves = wavesOf(feature.tasks ?? []);
  const due = everyWave ? (wavesOf(build.left)[0] ?? []) : build.left;
  const unbuilt = new Set(build.left);
  let signalled = false;
  await schedule(run, feature.work, due, {
    halted: () => signalled,
    async perform(task, lane) {
      if (await buildTask(feature, build, task, lane)) signalled = true;
      unbuilt.delete(task);
      const number = waves.findIndex((wave) => wave.includes(task)) + 1;
      const endsWave = number < waves.length && !waves[number - 1]?.some((each) => unbuilt.has(each));
      if (endsWave && !signalled && !everyWave)
        await lane.run.gate({ id: 'wave', title: `Wave ${number}`, choices: {}, ...gatePolicy('wave', {}) });
    },
  });
  build.left = [...unbuilt];
  await proveFeature(run.scope(run.next('joined')), feature, 'related', build);
}

export function waveGate(feature: Feature, build: Build, draft: Draft<object>, grown: string[]): PhaseGate {
  const { tasks = [] } = feature;
  const waves = wavesOf(tasks);
  const reached = waves.findLastIndex((wave) => wave.some((task) => !build.left.includes(task))) + 1;
  const unplanned = unplannedFiles(feature);
  return {
    id: 'wave',
    title: `Wave ${reached} of ${waves.length}`,
    decided: [
      `${tasks.length - build.left.length} of ${plural(tasks.length, 'task')} done, joined and checked`,
      ...build.passes
        .slice(build.disposed)
        .slice(-5)
        .map(({ written }) => written.summary),
    ],
    attention: [...grown, ...(unplanned.length > 0 ? [`Outside the plan: ${listSome(unplanned)}`] : [])],
    next: listSome(build.left.map(({ id }) => id)),
    choices: { approve: 'build the remaining tasks', skip: undefined },
    clear: !build.troubled && !build.strayed,
    ...(draft.signals.rerun ? { asksBecause: SIGNALS.rerun } : policyFor(feature, build, draft.signals)),
  };
}
