import { listSome } from '../../lib/format.ts';
import { asGlobs, matcher } from '../../lib/writable-paths.ts';

/** One piece of work that is split across agents. */
export interface PlannedTask {
  id: string;
  /** The paths and globs that it alone may write while it runs. */
  paths: string[];
  /** The ids of the tasks that must be done before it starts. */
  needs: string[];
}

const MOST_PROBLEMS = 20;

/** Each wave needs only the waves before it. Tasks in a cycle, or behind one, are left out; an unknown need counts as done. */
export function wavesOf<T extends PlannedTask>(tasks: T[]): T[][] {
  const waiting = new Set(tasks.map(({ id }) => id));
  const waves: T[][] = [];
  for (;;) {
    const wave = tasks.filter(({ id, needs }) => waiting.has(id) && !needs.some((need) => waiting.has(need)));
    if (wave.length === 0) return waves;
    for (const { id } of wave) waiting.delete(id);
    waves.push(wave);
  }
}

/** Tasks with the longest chain of others waiting on them come first, since they decide when the whole is done. */
export function byUrgency<T extends PlannedTask>(tasks: T[]): T[] {
  const chains = new Map<string, number>();
  const chainOf = ({ id }: T) => chains.get(id) ?? 0;
  for (const task of wavesOf(tasks).flat().reverse()) {
    for (const need of task.needs) chains.set(need, Math.max(chains.get(need) ?? 0, chainOf(task) + 1));
  }
  return tasks.toSorted((a, b) => chainOf(b) - chainOf(a));
}

function claimOf(path: string) {
  const [glob = ''] = asGlobs([path]);
  const parts = glob.split(/\/?\*\*\/?|[*?[\]()]|\{.*\}/);
  const [start = '', end = ''] = [glob.split(/[*?[({]/)[0], parts.at(-1)];
  return { path, isGlob: /[*?{]/.test(glob), start, end, matches: matcher([path]) };
}
type Claim = ReturnType<typeof claimOf>;

/** Whether two paths may name the same file. Two globs do, unless their starts or their ends rule it out. */
function meet(a: Claim, b: Claim): boolean {
  if (!a.isGlob || !b.isGlob) return a.matches(b.path) || b.matches(a.path);
  const mayShare = (x: Claim, y: Claim) => x.start.startsWith(y.start) || y.matches(x.start.replace(/\/$/, ''));
  return (mayShare(a, b) || mayShare(b, a)) && (a.end.endsWith(b.end) || b.end.endsWith(a.end));
}

/** The paths of `ours` that name a file which `theirs` may name too. */
export function sharedPaths(ours: string[], theirs: string[]): string[] {
  const claims = theirs.map(claimOf);
  return ours.map(claimOf).flatMap((claim) => (claims.some((other) => meet(claim, other)) ? claim.path : []));
}

function overlaps(ordered: PlannedTask[]): string[] {
  const earlier = new Map<string, { before: Set<string>; claims: Claim[] }>();
  return ordered.flatMap(({ id, paths, needs }) => {
    const before = new Set(needs.flatMap((need) => [need, ...(earlier.get(need)?.before ?? [])]));
    const claims = paths.map(claimOf);
    const found = [...earlier].flatMap(([otherId, other]) => {
      const shared = !before.has(otherId) && claims.find((claim) => other.claims.some((each) => meet(claim, each)));
      return shared ? `${otherId} and ${id} could run together, and both own ${shared.path}.` : [];
    });
    earlier.set(id, { before, claims });
    return found;
  });
}

/** Why these tasks can't be scheduled, in words for their planner. */
export function taskProblems(tasks: PlannedTask[]): string[] {
  const ids = tasks.map(({ id }) => id);
  const misnamed = tasks.flatMap(({ id, needs }, index) => [
    ...(ids.indexOf(id) < index ? [`Two tasks are named ${id}.`] : []),
    ...needs.filter((need) => !ids.includes(need)).map((need) => `${id} needs ${need}, which is no task.`),
  ]);
  if (misnamed.length > 0) return misnamed.slice(0, MOST_PROBLEMS);
  const ordered = wavesOf(tasks).flat();
  const stuck = tasks.filter((task) => !ordered.includes(task)).map(({ id }) => id);
  if (stuck.length > 0) return [`These tasks can never start, as their needs form a cycle: ${listSome(stuck, 20)}.`];
  return overlaps(ordered).slice(0, MOST_PROBLEMS);
}
