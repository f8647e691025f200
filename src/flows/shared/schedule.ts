import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome } from '../../lib/format.ts';
import { addMissing } from './missing.ts';
import { byUrgency, type PlannedTask } from './tasks.ts';
import {
  addNotes,
  grant,
  newWork,
  recordTouched,
  setCriteria,
  setHead,
  takePersonsEdits,
  union,
  waive,
  type Work,
} from './work.ts';

export interface ScheduledTask extends PlannedTask {
  /** The ids of the criteria that its tests are to prove. */
  criteria?: string[];
}

/** Where one task is done. */
export interface Lane {
  run: Run;
  /** Starts at all that has been joined so far, in a worktree of its own. Whatever its head ends at is joined. */
  fork: Work;
  /** For the brief of a task that is done again, because its first result could not be joined. Otherwise empty. */
  redo: Section[];
}

export interface Scheduling<T> {
  perform: (task: T, lane: Lane) => Promise<unknown>;
  /** While it says yes, no further task starts. */
  halted?: () => boolean;
}

function forkOf(work: Work, { paths, criteria = [] }: ScheduledTask, worktree: string): Work {
  const { packages, mayChangeTests, waivedFailures } = work;
  return {
    ...newWork(work.head),
    ...structuredClone({ allow: paths, packages, mayChangeTests, waivedFailures }),
    criteria: work.criteria.filter(({ id }) => criteria.includes(id)).map((each) => ({ ...each, tests: [] })),
    worktree,
  };
}

function absorb(work: Work, fork: Work): void {
  grant(work, { paths: fork.allow, testChanges: fork.mayChangeTests, packages: fork.packages });
  recordTouched(work, fork.touched);
  addNotes(work, ...fork.notes.filter((note) => !work.notes.includes(note)));
  addMissing(work, ...(fork.missing ?? []));
  waive(work, { findings: fork.waivers });
  const named = (id: string) => fork.criteria.find((each) => each.id === id)?.tests;
  const criteria = work.criteria.map((each) => ({ ...each, tests: union(each.tests, named(each.id)) }));
  setCriteria(work, criteria);
}

/** Joins forks into the work, one at a time, and has the run's branch follow without holding up the next task. */
function joiner(run: Run, work: Work) {
  let joining: Promise<string[]> = Promise.resolve([]);
  let publishing: Promise<unknown> = Promise.resolve();
  let published = work.head;

  async function publish(): Promise<void> {
    if (published === work.head) return;
    // A person may have changed the branch while a task's gate waited.
    const theirs = newWork(published);
    const conflicts = (await takePersonsEdits(run, theirs)).length > 0 ? await inTurn('your edits', theirs) : [];
    const text = `Your edits conflict with a task's in ${listSome(conflicts)}. They are kept as ${theirs.head}.`;
    if (conflicts.length > 0) addMissing(work, { id: theirs.head, cause: 'set-aside', paths: conflicts, text });
    published = work.head;
    await run.step(run.next('publish'), 'publish', { commit: published });
  }

  /** Gives the paths that conflict, if any do. */
  async function join(id: string, fork: Work): Promise<string[]> {
    if (fork.head !== fork.base) {
      const joined =
        fork.base === work.head
          ? { snapshot: { commit: fork.head } }
          : await run.step(run.next('join'), 'join', { onto: work.head, commit: fork.head, message: `Join ${id}` });
      if ('conflicts' in joined) return joined.conflicts;
      setHead(work, joined.snapshot.commit, true);
      publishing = publishing.then(publish);
    }
    absorb(work, fork);
    return [];
  }

  const inTurn = (id: string, fork: Work) => (joining = joining.then(() => join(id, fork)));
  return { join: inTurn, settled: () => publishing };
}

function redoBrief({ base, head }: Work, conflicts: string[]): Section[] {
  return [
    { say: `Another task has changed ${listSome(conflicts)} meanwhile. Make your change again, on top of theirs.` },
    { title: 'Your change, which is no longer in the files', diff: { from: base, to: head } },
  ];
}

/**
 * Starts each task as soon as what it needs is joined, up to `parallel` at once, and moves `work` to the joined
 * result, which the caller must prove. The tasks must have passed `taskProblems`; a need that is not among them
 * counts as done. Gives the tasks that a halt kept from starting.
 */
export async function schedule<T extends ScheduledTask>(
  outer: Run,
  work: Work,
  tasks: T[],
  { perform, halted }: Scheduling<T>,
): Promise<T[]> {
  const run = outer.scope(outer.next('tasks'));
  const parallel = Math.min(await run.step('parallel', 'parallel', {}), tasks.length);
  const worktrees = Array.from({ length: parallel }, (_, index) => `team-${index + 1}`);
  const free = [...worktrees];
  const waiting = new Set(byUrgency(tasks));
  const unfinished = new Set(tasks.map(({ id }) => id));
  const running = new Set<Promise<void>>();
  const { join, settled } = joiner(run, work);

  async function complete(task: T, worktree: string): Promise<void> {
    // The loop ends, since a conflict arises only when another task has finished meanwhile.
    for (let redo: Section[] = []; ; ) {
      const fork = forkOf(work, task, worktree);
      await perform(task, { run: run.scope(run.next(`${task.id}.task`)), fork, redo });
      const conflicts = await join(task.id, fork);
      if (conflicts.length === 0) break;
      redo = redoBrief(fork, conflicts);
    }
    unfinished.delete(task.id);
    free.push(worktree);
  }

  for (;;) {
    for (const task of halted?.() ? [] : waiting) {
      const worktree = !task.needs.some((need) => unfinished.has(need)) && free.shift();
      if (!worktree) continue;
      waiting.delete(task);
      const started: Promise<void> = complete(task, worktree).then(() => void running.delete(started));
      running.add(started);
    }
    if (running.size === 0) break;
    await Promise.race(running);
  }
  await Promise.all([settled(), run.step('release', 'release', { worktrees })]);
  return tasks.filter((task) => waiting.has(task));
}
