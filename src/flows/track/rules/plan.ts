import type { TaskResult } from '../../../contracts/results.ts';
import { wavesOf } from '../../shared/tasks.ts';
import { type Documents, entriesOf, itemsOf } from './documents.ts';
import type { Format } from './formats.ts';

type Planned = TaskResult<'impl-plan'>;
type Task = Planned['tasks'][number];

const linesOf = (task: Task) => task.production_lines + task.test_lines;

/** Tasks in an order that their dependencies allow, cut wherever a scope would pass the ceiling. */
export function packBatches(tasks: Task[], ceiling: number): string[][] {
  const batches: string[][] = [];
  let used = new Map<string, number>();
  for (const task of wavesOf(tasks.map((each) => ({ ...each, needs: each.depends_on }))).flat()) {
    const before = used.get(task.scope);
    if (batches.length === 0 || (before !== undefined && before + linesOf(task) > ceiling)) {
      batches.push([]);
      used = new Map();
    }
    batches.at(-1)?.push(task.id);
    used.set(task.scope, (used.get(task.scope) ?? 0) + linesOf(task));
  }
  return batches;
}

/** The tasks that are over the ceiling and don't say why. */
export function oversized({ batches }: Documents, ceiling: number): string[] {
  return (batches?.task_estimates ?? []).flatMap(({ task_id, scope_estimates, oversize_justification }) => {
    const isOver = scope_estimates.some((estimate) => estimate.production_lines + estimate.test_lines > ceiling);
    return isOver && !oversize_justification?.trim() ? task_id : [];
  });
}

function coverage(documents: Documents, tasks: Task[]): Format<'coverage'> {
  const sections = new Map(itemsOf(documents).map(({ id, section }) => [id, section]));
  const maps = { in_scope: {}, out_of_scope: {}, constraints: {}, acceptance_criteria: {} };
  const file: Format<'coverage'> = { schema_version: 1, ...maps };
  for (const item of new Set(tasks.flatMap(({ covers }) => covers))) {
    // An id that the spec lacks is kept, so that its signal names it.
    const section = sections.get(item) ?? 'in_scope';
    if (section !== 'goal') file[section][item] = tasks.flatMap(({ id, covers }) => (covers.includes(item) ? id : []));
  }
  return file;
}

function contract(documents: Documents, tasks: Task[]): Format<'contract'> {
  const entries = entriesOf(documents);
  const keyOf = (named: string, { scope }: Task) => {
    const entry = entries.find(({ id }) => id === named) ?? entries.find(({ name }) => name === named);
    return { layer: entry?.layer ?? scope, entry_key: entry?.name ?? named.replace(`${scope}/`, '') };
  };
  const owned = tasks.map((task) => [task.id, [...new Set(task.entries)].map((named) => keyOf(named, task))]);
  return { schema_version: 1, track_id: documents.id, entries: Object.fromEntries(owned) };
}

/** The four plan files, from the planner's one list. A task that was done keeps the record of what it was built from. */
export function derivePlan(documents: Documents, { summary, tasks, packages, test_changes }: Planned, ceiling: number) {
  const earlier = new Map(documents.plan?.tasks.map((task) => [task.id, task]));
  const plan: Format<'plan'> = {
    schema_version: 2,
    tasks: tasks.map(({ id, description, depends_on, scope, paths }) => {
      const { status = 'todo', built_from } = earlier.get(id) ?? {};
      return { id, description, status, depends_on, scope, paths, built_from };
    }),
    plan: { summary: [summary] },
    packages,
    test_changes,
  };
  const batches: Format<'batches'> = {
    schema_version: 1,
    track_id: documents.id,
    task_estimates: tasks.map(({ id, scope, production_lines, test_lines, oversize_justification }) => ({
      task_id: id,
      scope_estimates: [{ scope, production_lines, test_lines }],
      oversize_justification,
    })),
    batches: packBatches(tasks, ceiling).map((task_ids, index) => ({ id: `B${index + 1}`, task_ids })),
  };
  return { plan, coverage: coverage(documents, tasks), contract: contract(documents, tasks), batches };
}
