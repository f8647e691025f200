import type { Section } from '../../../contracts/brief.ts';
import type { TaskResult } from '../../../contracts/results.ts';
import { LAYERS, type Layer, type Layered } from './rules.ts';
import { matcher } from '../../../lib/writable-paths.ts';
import { sharedPaths } from '../../shared/tasks.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { briefOf, type Feature } from '../feature.ts';
import type { Pass } from '../fix.ts';
import type { Run } from '../../../engine/flow.ts';
import { schedule } from '../../shared/schedule.ts';
import { union } from '../../shared/work.ts';
import { type Written, write } from '../../shared/write.ts';
import { CONTRACTS_FILE, type LayerTask, layerDocument, reportFile } from './documents.ts';

/** Files of the run's folder as they stand on disk, so that each agent reads what a person can read and correct. */
export async function handoff(run: Run, ...names: string[]): Promise<Section[]> {
  const texts = await run.step(run.next('handoff'), 'handoff', { names });
  return names.map((title, index) => ({ title, text: texts[index] ?? '' }));
}

/** A layer gets the contracts in place of the design. */
export async function layerBrief(run: Run, feature: Feature, ...names: string[]): Promise<Section[]> {
  return [...briefOf(feature, 'context', 'plan'), ...(await handoff(run, CONTRACTS_FILE, ...names))];
}

export function passOf(kind: string, task: string, result: Partial<Written> & { summary: string }): Pass {
  const { summary, tests = [], risks = [], questions = [], constraints = [] } = result;
  return { kind, task, written: { summary, tests, risks, questions, constraints } };
}

export async function writeReport(
  run: Run,
  layer: Layer,
  step: string,
  files: string[],
  result: Partial<TaskResult<'layer'>> & { summary: string },
): Promise<void> {
  const text = layerDocument(layer, step, files, { notes: '', requests: [], risks: [], questions: [], ...result });
  await run.step(run.next('report'), 'artifacts', { texts: { [reportFile(layer)]: text } });
}

/** Gives each task's layer the approved files that it names and no layer owns, and says which layers have a task. */
export function assign({ work }: Feature, { owned }: Layered, tasks: LayerTask[]): Layer[] {
  const isApproved = matcher(work.allow);
  for (const { layer, paths } of tasks) {
    const taken = sharedPaths(paths, union(...Object.values(owned)));
    const free = paths.filter((path) => isApproved(path) && !taken.includes(path) && !isTestPath(path));
    owned[layer] = union(owned[layer], free);
  }
  return LAYERS.filter((layer) => tasks.some((task) => task.layer === layer));
}

/** The tests layer is the only one that runs commands, so no other works at the same time. */
async function runTests(run: Run, feature: Feature, { owned }: Layered, step: string, brief: Section[]): Promise<Pass> {
  const { work } = feature;
  const paths = { allow: owned.tests ?? [], tests: true };
  const written = await write(run, work, { role: 'teammate-tests', task: 'fix', paths, brief });
  await writeReport(run, 'tests', step, work.touched.filter(isTestPath), written);
  return passOf(step, 'tests', written);
}

/** One stage: the tests layer if it is named, and then the other layers side by side. None of those may write a test. */
export async function runLayers(
  run: Run,
  feature: Feature,
  layered: Layered,
  { step, layers, brief }: { step: 'green' | 'fix' | 'refactor'; layers: Layer[]; brief: Section[] },
): Promise<Pass[]> {
  const { work, reviewBase } = feature;
  const { owned } = layered;
  const passes = layers.includes('tests') ? [await runTests(run.scope('tests'), feature, layered, step, brief)] : [];
  const tests = union(owned.tests, work.touched.filter(isTestPath));
  const tasks = layers.flatMap((id) => (id === 'tests' ? [] : { id, paths: owned[id] ?? [], needs: [] }));
  const soFar = { title: 'The change so far, with the tests to make pass', diff: { from: reviewBase, to: work.head } };
  await schedule(run, work, tasks, {
    async perform({ id, paths }, { run, fork, redo }) {
      const result = await write(run, fork, {
        role: `teammate-${id}`,
        task: 'layer',
        paths: { allow: paths, deny: sharedPaths(tests, paths) },
        brief: [...brief, soFar, { say: `The stage is ${step}, and your layer is ${id}.` }, ...redo],
      });
      // The layer now also owns the paths that a person allowed it at a gate.
      owned[id] = fork.allow.filter((path) => !isTestPath(path));
      await writeReport(run, id, step, fork.touched, result);
      passes.push(passOf(step, id, result));
    },
  });
  return passes;
}
