import type { TaskResult } from '../../../contracts/results.ts';
import { wavesOf } from '../../shared/tasks.ts';
import { type Documents, entriesOf, itemsOf, type SpecItem, tasksOf } from './documents.ts';
import type { Format, PlanTask } from './formats.ts';

export type Planned = Omit<TaskResult<'impl-plan'>, 'research' | 'tasks'> & { tasks: Omit<PlanTask, 'status'>[] };
export type SingleTask = NonNullable<TaskResult<'types'>['single_task']>;

type Sized = Pick<PlanTask, 'id' | 'scope' | 'depends_on' | 'production_lines' | 'test_lines'>;

const linesOf = (task: Sized) => task.production_lines + task.test_lines;
const unique = (list: string[]) => [...new Set(list)];

/** Tasks in an order that their dependencies allow, cut wherever a scope would pass the ceiling. */
export function packBatches(tasks: Sized[], ceiling: number): string[][] {
  const batches: string[][] = [];
  let used = new Map<string, number>();
  for (const task of wavesOf(tasks.map((each) => ({ ...each, paths: [], needs: each.depends_on }))).flat()) {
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
export const oversized = (documents: Documents, ceiling: number): string[] =>
  tasksOf(documents).flatMap((task) =>
    linesOf(task) > ceiling && !task.oversize_justification?.trim() ? task.id : [],
  );

/** The plan's file. A task that was done keeps the record of what it was built from. */
export function planFile(documents: Documents, { summary, tasks, packages, test_changes }: Planned): Format<'plan'> {
  const earlier = new Map(tasksOf(documents).map((task) => [task.id, task]));
  const entries = entriesOf(documents);
  const goals = new Set(documents.spec?.goal.map(({ id }) => id));
  const idOf = (named: string) =>
    (entries.find(({ id }) => id === named) ?? entries.find(({ name }) => name === named))?.id ?? named;
  return {
    schema_version: 3,
    tasks: tasks.map((task) => {
      const { status = 'todo', built_from } = earlier.get(task.id) ?? {};
      const covers = unique(task.covers).filter((id) => !goals.has(id));
      return { ...task, covers, entries: unique(task.entries.map(idOf)), status, built_from };
    }),
    plan: { summary: [summary] },
    packages,
    test_changes,
  };
}

export const needsTask = ({ section }: SpecItem): boolean => section !== 'goal' && section !== 'out_of_scope';

const SMALL = { files: 4, criteria: 15 };

/** The one task that a design needs, if one will do. Where the type designer does not say, the design's size decides. */
export function singleTaskOf({ spec }: Documents, types: TaskResult<'types'>): SingleTask | undefined {
  if (types.single_task || types.over_ceiling || !spec) return types.single_task;
  const changed = types.layers.flatMap(({ entries }) => entries).filter(({ action }) => action !== 'reference');
  const files = unique(changed.map(({ file }) => file));
  const isSmall = files.length > 0 && files.length <= SMALL.files && spec.acceptance_criteria.length <= SMALL.criteria;
  return isSmall ? { description: spec.title, paths: [], packages: [], test_changes: [] } : undefined;
}

/** A plan of one task that builds every item and entry. */
export function planOfOneTask(documents: Documents, single: SingleTask): Planned {
  const [earlier] = tasksOf(documents);
  const entries = entriesOf(documents).filter(({ action }) => action !== 'reference');
  const task = {
    id: earlier?.id ?? 'T1',
    description: earlier?.description ?? single.description,
    scope: entries[0]?.layer ?? 'all',
    paths: unique([...(earlier?.paths ?? []), ...entries.map(({ file }) => file), ...single.paths]),
    depends_on: [],
    covers: itemsOf(documents).flatMap((item) => (needsTask(item) ? item.id : [])),
    entries: entries.map(({ id }) => id),
    production_lines: 0,
    test_lines: 0,
  };
  return { summary: single.description, tasks: [task], packages: single.packages, test_changes: single.test_changes };
}

/**
 * The plan as it follows a changed spec, where that needs no planner: each new item goes to the only task, or to the
 * only one that builds on the same decisions. Undefined if some item has no such task.
 */
export function planWithNewItems(documents: Documents, reworded: string[]): Planned | undefined {
  const { plan, bindings } = documents;
  if (!plan) return undefined;
  const items = new Map(itemsOf(documents).map((item) => [item.id, item]));
  const decisionsOf = (id: string) => items.get(id)?.adr_refs.map(({ file, anchor }) => `${file}#${anchor}`) ?? [];
  const tasks = plan.tasks.map((task) => ({ ...task, covers: task.covers.filter((id) => items.has(id)) }));
  const covered = new Set(tasks.flatMap(({ covers }) => covers));
  for (const { id } of [...items.values()].filter((item) => needsTask(item) && !covered.has(item.id))) {
    const isRelated = (task: PlanTask) =>
      task.covers.flatMap(decisionsOf).some((each) => decisionsOf(id).includes(each));
    const [owner, ...others] = tasks.length === 1 ? tasks : tasks.filter(isRelated);
    if (!owner || others.length > 0) return undefined;
    owner.covers.push(id);
  }
  const outdated = Object.entries(bindings?.criteria ?? {}).filter(([id]) => reworded.includes(id) || !items.has(id));
  const outdatedTests = outdated.flatMap(([, { tests }]) => tests.map(({ file, name }) => `${file}::${name}`));
  // What a finished plan asked for was used up when it was built.
  const { packages = [], test_changes = [] } = tasks.every(({ status }) => status === 'done') ? {} : plan;
  return {
    summary: plan.plan.summary.join(' '),
    tasks,
    packages,
    test_changes: unique([...test_changes, ...outdatedTests]),
  };
}
