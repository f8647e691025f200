import { expect, test } from 'vitest';
import { evaluate, solves, testOf } from '../../eval/harness.ts';
import { FEATURES, TASKS } from '../../eval/tasks.ts';
import { byTask, createScriptedProject, IMPACT, QUICK_FIX, read, result, WRITTEN, write } from '../support/run.ts';

test.each(TASKS)('$name: the hidden test fails at the start, and can be met', (task) => {
  expect([
    solves(task, task.files),
    solves({ ...task, hidden: task.visible }, task.files),
    solves(task, { ...task.files, ...task.solution }),
  ]).toEqual([false, true, true]);
});

test.each(FEATURES)('$name: the hidden test catches a solution that leaves out any one file', (task) => {
  const solvesWithout = (path) => solves(task, { ...task.files, ...task.solution, [path]: task.files[path] });
  expect(Object.keys(task.solution).filter(solvesWithout)).toEqual([]);
});

test('the harness counts a solved task, and a "done" that is false', async () => {
  const [task] = TASKS;
  const ours = byTask({
    ...QUICK_FIX,
    impact: result({ ...IMPACT, files: [{ path: 'src/lib.js', kind: 'code', change: 'Round up' }] }),
    implement: [
      { tools: [read('src/lib.js')] },
      {
        tools: [
          write('src/lib.js', task.solution['src/lib.js']),
          write('test/new.test.js', testOf('adds two numbers', task.hidden)),
        ],
      },
      result(WRITTEN),
    ],
  });
  const { model } = await createScriptedProject((request) =>
    request.role ? ours(request) : { text: 'All fixed. DONE' },
  );
  const totals = await evaluate([task], {
    env: { ...model.env, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'dummy' },
    sandbox: false,
  });
  expect(totals).toMatchObject({ kairos: { solved: 1, falseDone: 0 }, 'plain agent': { solved: 0, falseDone: 1 } });
  expect(Math.min(totals.kairos.costUsd, totals['plain agent'].costUsd)).toBeGreaterThan(0);
});
