import { listSome } from '../../lib/format.ts';
import { bulletsIn, cellsOf, table, tableIn } from '../../lib/markdown.ts';
import { matcher } from '../../lib/writable-paths.ts';
import { type PlannedTask, taskProblems, wavesOf } from './tasks.ts';

/** More than one agent does well in one sitting. */
const MOST_FILES_IN_A_TASK = 12;

const WAVES = 'Waves';

export interface WaveTask extends PlannedTask {
  goal: string;
  criteria: string[];
}

function unowned(files: string[], tasks: PlannedTask[]): string[] {
  const owned = new Set(tasks.flatMap(({ paths }) => paths));
  const isOwned = matcher([...owned]);
  return files.filter((path) => !owned.has(path) && !isOwned(path));
}

/** Why a plan goes back to its planner. */
export function planProblems(files: string[], tasks: PlannedTask[]): string[] {
  const limit = `one task may hold ${MOST_FILES_IN_A_TASK}`;
  if (tasks.length === 0) {
    return files.length > MOST_FILES_IN_A_TASK ? [`The plan has ${files.length} files, and ${limit}. Give tasks.`] : [];
  }
  const orphans = unowned(files, tasks);
  const unlisted = tasks.flatMap(({ paths }) => paths).filter((path) => !files.includes(path));
  return [
    ...taskProblems(tasks),
    ...tasks.flatMap(({ id, paths }) =>
      paths.length > MOST_FILES_IN_A_TASK ? `${id} has ${paths.length} files, and ${limit}. Split it.` : [],
    ),
    ...(orphans.length > 0 ? [`No task owns ${listSome(orphans, 20)}.`] : []),
    ...(unlisted.length > 0 ? [`A task owns what is not under files: ${listSome(unlisted, 20)}.`] : []),
  ];
}

/** In backticks where a comma would otherwise split it, as in `src/{a,b}.js`. */
export const listCell = (items: string[]): string =>
  items.map((item) => (item.includes(',') ? `\`${item}\`` : item)).join(', ');

export function listIn(cell = ''): string[] {
  const items = cell.replace(/<br\s*\/?>/gi, ',').match(/\s*`[^`]*`|(?:\{[^}]*\}|[^,;])+/g) ?? [];
  return items
    .map((item) => item.replaceAll('`', '').trim().replace(/^\.\//, ''))
    .filter((item) => !/^([-–—]|none\.?|)$/i.test(item));
}

export function wavesSection(tasks: WaveTask[]): Record<string, string | undefined> {
  const rows = wavesOf(tasks).flatMap((wave, index) =>
    wave.map(({ id, goal, paths, needs, criteria }) => [
      index + 1,
      id,
      goal,
      ...[paths, needs, criteria].map(listCell),
    ]),
  );
  return { [WAVES]: table(['Wave', 'Task', 'Goal', 'Owns', 'Needs', 'Criteria'], rows) || undefined };
}

/**
 * The paths and tasks of a plan that a person edited. A path that they struck from the files is struck from its task,
 * a path that they gave to a task is allowed, and a file that they gave to none gets a last task of its own.
 */
export function editedTasks(text: string, files: string[], drafted: string[]): { paths: string[]; tasks: WaveTask[] } {
  const isKept = (path: string) => files.includes(path) || !drafted.includes(path);
  const listed = (tableIn(text, WAVES) ?? []).map(([, name, goal = '', paths, needs, criteria]) => ({
    id: listIn(name).join(' '),
    goal,
    paths: listIn(paths).filter(isKept),
    needs: listIn(needs).flatMap((need) => need.split(/\s+/)),
    criteria: listIn(criteria).flatMap((id) => id.toUpperCase().split(/\s+/)),
  }));
  const tasks = withoutEmpty(listed);
  const rest = tasks.length > 0 ? unowned(files, tasks) : [];
  if (rest.length > 0) {
    const goal = 'Make the planned changes to the files that no other task owns.';
    tasks.push({ id: 'remaining-files', goal, paths: rest, needs: tasks.map(({ id }) => id), criteria: [] });
  }
  return { paths: [...new Set([...files, ...tasks.flatMap(({ paths }) => paths)])], tasks };
}

/** Whoever needed a task with nothing left to write needs what it needed. */
function withoutEmpty(tasks: WaveTask[]): WaveTask[] {
  const empty = tasks.find(({ paths }) => paths.length === 0);
  if (!empty) return tasks;
  const bypass = (task: WaveTask) => ({
    ...task,
    needs: task.needs.flatMap((need) => (need === empty.id ? empty.needs : need)),
  });
  return withoutEmpty(tasks.filter((task) => task !== empty).map(bypass));
}

/** The plan without the table rows of tasks that this one neither is nor needs, so that briefs don't grow with it. */
export function planFor(text: string, task: PlannedTask, tasks: PlannedTask[]): string {
  const near = tasks.filter(({ id }) => id === task.id || task.needs.includes(id));
  const namesOf = (some: PlannedTask[]) => new Set(some.flatMap(({ id, paths }) => [id, ...paths]));
  const [all, wanted] = [namesOf(tasks), namesOf(near)];
  const isOthers = (line: string) => {
    const [first = '', second = ''] = cellsOf(line);
    const name = /^\d+$/.test(first) ? second : first;
    return all.has(name) && !wanted.has(name);
  };
  return text
    .split('\n')
    .filter((line) => !(line.startsWith('|') && isOthers(line)))
    .join('\n');
}

export const TEST_CHANGES = 'Changes to Existing Tests';
export const PACKAGES = 'New Dependencies';

/** What an approval allows a writer. */
export interface Terms {
  paths: string[];
  testChanges: string[];
  packages: string[];
}

/** The name that an item leads with, without the remark that a person may have put after it. */
const unquoted = (text: string) =>
  /^`([^`]+)`/.exec(text)?.[1] ?? (text.includes('::') ? text : text.replace(/( [—–-] |: ).*/, ''));

/** The terms of a document that a person edited. A section that they removed whole allows nothing. */
export function termsIn(text: string, fileSections: string[]): Terms {
  const paths = fileSections.flatMap((title) => [
    ...(tableIn(text, title) ?? []).map(([path = '']) => path),
    ...(bulletsIn(text, title) ?? []),
  ]);
  return {
    paths: paths.map((path) => unquoted(path).replace(/^\.\//, '')).filter(Boolean),
    testChanges: (bulletsIn(text, TEST_CHANGES) ?? []).map(unquoted),
    packages: (bulletsIn(text, PACKAGES) ?? []).map(unquoted),
  };
}

/** Terms for a gate: the paths are routine, and the rest needs a person. */
export function describeTerms({ paths, testChanges, packages }: Terms): { decided: string[]; attention: string[] } {
  return {
    decided: [`May write: ${paths.join(', ')}, and test files`],
    attention: [
      ...(testChanges.length > 0 ? [`May change what these tests expect: ${testChanges.join(', ')}`] : []),
      ...(packages.length > 0 ? [`May add these packages: ${packages.join(', ')}`] : []),
    ],
  };
}
