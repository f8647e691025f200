import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRun } from '../../src/engine/flow.ts';
import { schedule } from '../../src/flows/shared/schedule.ts';
import { newWork } from '../../src/flows/shared/work.ts';
import { matcher } from '../../src/lib/writable-paths.ts';
import { sharedPaths, taskProblems, wavesOf } from '../../src/flows/shared/tasks.ts';

const task = (id, needs = [], paths = [`src/${id}.js`]) => ({ id, needs, paths });

test.each([
  [[task('a'), task('a')], 'Two tasks are named a.'],
  [[task('a', ['z'])], 'a needs z, which is no task.'],
  [[task('a', ['b']), task('b', ['a']), task('c')], 'These tasks can never start, as their needs form a cycle: a, b.'],
  [[task('a', [], ['src/']), task('b')], 'a and b could run together, and both own src/b.js.'],
])('a plan that cannot be scheduled says why: %#', (tasks, problem) => {
  expect(taskProblems(tasks)).toEqual([problem]);
});

test('tasks may own the same file when one waits for the other, however indirectly', () => {
  const tasks = [task('c', ['b'], ['src/a.js']), task('b', ['a']), task('a'), task('d')];
  expect(taskProblems(tasks)).toEqual([]);
  expect(wavesOf(tasks).map((wave) => wave.map(({ id }) => id))).toEqual([['a', 'd'], ['b'], ['c']]);
});

test.each([
  ['src/*.js', 'src/*.css'],
  ['src/api/', 'src/api-docs/'],
  ['app/(shop)/page.tsx', 'app/(admin)/page.tsx'],
  ['app/[id]/page.tsx', 'app/[id]/layout.tsx'],
])('%s and %s do not meet', (a, b) => {
  expect(sharedPaths([a], [b])).toEqual([]);
});

test('two owners of one file are always seen to meet', () => {
  const files = ['a', 'a.js', 'b.js', 'a/a.js', 'a/b.js', 'b/a.js', 'a/b/a.js', 'a/b/b.css', 'b/b/b.js'];
  const segment = fc.constantFrom('a', 'b', '*', '**', 'a.js', '*.js', 'a*', '{a,b}', '?.css', '[ab].js');
  const path = fc.tuple(fc.array(segment, { minLength: 1, maxLength: 3 }), fc.constantFrom('', '/'));
  const glob = path.map(([segments, end]) => segments.join('/') + end).filter((each) => /[*?{]|^[^[]*$/.test(each));
  const property = fc.property(glob, glob, (a, b) => {
    const isShared = files.filter(matcher([a])).some(matcher([b]));
    return !isShared || sharedPaths([a], [b]).length === 1;
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});

/** A commit here is the list of the tasks that it holds. */
function runWith(parallel, conflictsOnce: string[] = [], edit = '') {
  return createRun('run', async ({ kind, input: { onto, commit } }) => {
    await turn();
    if (kind === 'snapshot') return edit ? { commit: `${commit} ${edit}`, changes: [{ path: edit }] } : { commit };
    if (kind !== 'join') return parallel;
    if (commit.endsWith(` ${conflictsOnce[0]}`)) return { conflicts: [`${conflictsOnce.pop()}.lock`] };
    return { snapshot: { commit: [...new Set(`${onto} ${commit}`.split(' '))].join(' ') } };
  });
}

test('every task starts once, on top of what it needs, with a worktree to itself', async () => {
  const plans = fc.array(fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), turns: fc.nat(6) }), {
    maxLength: 14,
  });
  const property = fc.asyncProperty(plans, fc.integer({ min: 1, max: 4 }), async (plan, parallel) => {
    const tasks = plan.map(({ needs, turns }, index) => ({
      ...task(`t${index}`, index > 0 ? needs.map((need) => `t${need % index}`) : []),
      turns,
    }));
    const work = newWork('base');
    const busy = new Set();
    await schedule(runWith(parallel), work, tasks, {
      async perform({ id, needs, turns }, { fork }) {
        expect(fork.head.split(' ')).toEqual(expect.arrayContaining(needs));
        expect(busy).not.toContain(fork.worktree);
        expect(busy.add(fork.worktree).size).toBeLessThanOrEqual(parallel);
        for (let left = turns; left > 0; left--) await turn();
        fork.head += ` ${id}`;
        busy.delete(fork.worktree);
      },
    });
    expect(new Set(work.head.split(' '))).toEqual(new Set(['base', ...tasks.map(({ id }) => id)]));
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});

test('a task does not wait for the rest of the wave before it', async () => {
  let release;
  const lastStarted = new Promise((resolve) => (release = resolve));
  const ended = [];
  await schedule(runWith(2), newWork('base'), [task('slow'), task('quick'), task('last', ['quick'])], {
    async perform({ id }) {
      if (id === 'slow') await lastStarted;
      ended.push(id);
      if (id === 'last') release();
    },
  });
  expect(ended).toEqual(['quick', 'last', 'slow']);
});

test('a halt lets running tasks finish, and hands back the others', async () => {
  const work = newWork('base');
  const left = await schedule(runWith(2), work, [task('a'), task('b'), task('c', ['a'])], {
    perform: async ({ id }, { fork }) => (fork.head += ` ${id}`),
    halted: () => work.head !== 'base',
  });
  expect([work.head, left.map(({ id }) => id)]).toEqual(['base a b', ['c']]);
});

test('a task whose work conflicts is done again on top of the joined work', async () => {
  const work = newWork('base');
  const starts = [];
  await schedule(runWith(2, ['b']), work, [task('a'), task('b')], {
    async perform({ id }, { fork, redo }) {
      starts.push([id, fork.head, redo[0]?.say]);
      fork.head += ` ${id}`;
    },
  });
  expect(starts.at(-1)).toEqual(['b', 'base a', expect.stringContaining('b.lock')]);
  expect(work.head).toBe('base a b');
});

test('what a person changed on the branch meanwhile is joined too', async () => {
  const work = newWork('base');
  await schedule(runWith(2, [], 'mine'), work, [task('a')], {
    perform: async ({ id }, { fork }) => (fork.head += ` ${id}`),
  });
  expect([work.head, work.allow]).toEqual(['base a mine', ['src/a.js', 'mine']]);
});
