import { expect, test } from 'vitest';
import { planResults } from '../../src/flows/shared/plan-results.ts';
import { editedTasks, wavesSection } from '../../src/flows/shared/plan.ts';
import { files, PASSING, RESULTS } from '../flows/world.ts';
import { briefText, simulateTeam } from './world.ts';

const FILE = '03-implementation-plan.md';
const task = (id, file, needs = [], criteria = []) => ({
  id,
  goal: `Build ${id}`,
  paths: [`src/file${file}.js`],
  needs,
  criteria,
});
const TASKS = [task('a', 0), task('b', 1), task('c', 2, ['a'], ['AC-1'])];

const isTask = (id) => (input) => briefText(input).includes(`one task of the plan, ${id}.`);
const own = (input) => ({ writes: input.paths.allow });
const inWaves = (hooks = {}) =>
  simulateTeam({ impact: { files: files(3) }, plan: { tasks: TASKS }, implement: own, ...hooks });
const inA = (more) => (input) => ({ ...own(input), ...(isTask('a')(input) && more) });

test('waves with no signal continue by rule, and each task sees and writes only its own', async () => {
  const run = await inWaves();
  expect(run.asked).toEqual(['start', 'plan', 'review']);
  expect(run.gates.filter(({ id }) => id === 'wave')).toMatchObject([{ continues: expect.any(String) }]);
  expect(run.texts[FILE]).toContain('total_waves: 2');
  expect(run.calls.filter(isTask('c')).map(({ task }) => task)).toEqual(['red', 'green']);
  const [b] = run.calls.filter(isTask('b'));
  expect(b.paths).toEqual({ allow: ['src/file1.js'], tests: false });
  expect(briefText(b)).not.toContain('src/file2.js');
  expect(run.feature.facts.written).toEqual(expect.arrayContaining(files(3).map(({ path }) => path)));
});

const failsOnce = (input) =>
  input.allow.join() === 'src/file0.js' && { state: 'failed', checks: [{ ...PASSING, passed: false }] };

test.each([
  ['a risk', { implement: inA({ risks: [{ description: 'Slow', impact: 'medium', fix: 'Cache' }] }) }],
  ['constraint', { implement: inA({ constraints: [{ text: 'Keep v1', category: 'COMPATIBILITY' }] }) }],
  ['a check failed', { prove: failsOnce }],
  ['a file outside the plan', { implement: inA({ reply: { strayed: ['src/other.js'] } }) }],
])('the waves stop for %s, with running tasks finished and later ones not started', async (reason, hooks) => {
  const run = await inWaves({ ...hooks, 'wave gate': 'wait' });
  expect(run.waiting).toMatchObject({ id: 'wave', title: 'Wave 1 of 2', asksBecause: expect.stringContaining(reason) });
  expect(run.calls.some(isTask('c'))).toBe(false);
  expect(run.texts['03-implementation.md']).toContain('status: partial');
  const joined = run.steps.findLast(({ kind }) => kind === 'prove').input;
  expect([joined.commit, joined.criteria]).toEqual([run.waiting.diff.to, []]);

  const approved = await inWaves(hooks);
  expect(approved.asked).toEqual(['start', 'plan', 'wave', 'review']);
  expect(approved.outcome.result).toBe('verified');
});

test('a low risk does not stop the waves, and "every wave" does', async () => {
  const low = await inWaves({ implement: inA({ risks: [{ description: 'Naming', impact: 'low' }] }) });
  expect(low.asked).not.toContain('wave');
  const every = await inWaves({ 'plan gate': (_, count) => count === 0 && { choice: 'changes', text: 'every wave' } });
  expect(every.asked.filter((id) => id === 'wave')).toHaveLength(1);
});

test.each([
  [{ tasks: [task('a', 0, ['b']), task('b', 1, ['a']), task('c', 2)] }, 'form a cycle'],
  [{ tasks: [...TASKS, task('d', 1)] }, 'b and d could run together'],
  [{ tasks: TASKS.slice(0, 2) }, 'No task owns src/file2.js'],
  [{ files: files(13) }, 'Give tasks'],
])('a plan that cannot run is no valid result: %#', (plan, problem) => {
  const { error } = planResults.plan.safeParse({ ...RESULTS.plan, ...plan });
  expect(error.message).toContain(problem);
});

test('the plan gate names another open run that plans the same files', async () => {
  const others = [
    { id: 'feature_other', paths: ['src/file1.js'] },
    { id: 'feature_far', paths: ['lib/'] },
  ];
  const run = await inWaves({ 'other-plans': others, 'plan gate': 'wait' });
  expect(run.waiting.attention).toEqual(['The open run feature_other also plans to change src/file1.js']);
});

async function withEdit(change) {
  const { texts } = await inWaves({ 'plan gate': 'wait' });
  return inWaves({ 'plan gate': (_, count) => count === 0 && { edits: { [FILE]: change(texts[FILE]) } } });
}

test("a person's edit of the plan decides the tasks and what they may write", async () => {
  const run = await withEdit((text) =>
    text
      .replace('| src/file0.js | code | Edit |', '| `src/added.js` | code | New |')
      .replace('Build b', 'Build b gently'),
  );
  expect(run.feature.tasks.map(({ id, paths, needs }) => [id, paths, needs])).toEqual([
    ['b', ['src/file1.js'], []],
    ['c', ['src/file2.js'], []],
    ['remaining-files', ['src/added.js'], ['b', 'c']],
  ]);
  expect(run.feature.work.allow).not.toContain('src/file0.js');
  expect(briefText(run.calls.find(isTask('b')))).toContain('Build b gently');
});

test('an edit that makes two tasks overlap goes back to the planner', async () => {
  const run = await withEdit((text) => text.replace('Build b | src/file1.js', 'Build b | src/file1.js, src/file0.js'));
  expect(briefText(run.call('plan', 1))).toContain('a and b could run together');
  expect(run.asked.filter((id) => id === 'plan')).toHaveLength(2);
});

test('the waves table reads back as it was written', () => {
  const tasks = [
    { id: 'a', goal: 'Pipe | and comma, too', paths: ['src/{x,y}.js', 'my file.js'], needs: [], criteria: ['AC-1'] },
    { id: 'b', goal: 'Then', paths: ['app/[id]/page.tsx', 'a,b.txt'], needs: ['a'], criteria: [] },
  ];
  const paths = tasks.flatMap((each) => each.paths);
  expect(editedTasks(`## Waves\n\n${wavesSection(tasks).Waves}`, paths, paths)).toEqual({ paths, tasks });
});
