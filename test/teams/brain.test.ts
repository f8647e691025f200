import fc from 'fast-check';
import { expect, test } from 'vitest';
import { brainFlow } from '../../src/flows/brain/flow.ts';
import { brainResults } from '../../src/flows/brain/results.ts';
import { advisorProblem, splitJob } from '../../src/flows/brain/rules.ts';
import { changes, inTurn } from '../flows/world.ts';
import { createProject } from '../support/project.ts';
import { briefText, simulateTeam } from './world.ts';

const part = (id, needs = []) => ({ id, goal: `Build ${id}`, paths: [`src/${id}.js`], needs, check: `check ${id}` });
const PLAN = { summary: 'Split.', contract: 'a gives b a list', parts: [part('a'), part('b')] };
const HOLDS = { summary: 'It works.', cases: [{ tried: 'an empty list', saw: '[]', holds: true }], findings: [] };
const FAILS = { passed: false, output: 'expected 2, got 1' };

/** By default the done command fails until there is a change, and every other command passes. */
const doneAfterWork = (command, _, { commit }) => command === 'done' && commit === 'base' && FAILS;

function brain(hooks = {}, input = {}, options = {}) {
  const world = {
    'brain-plan': PLAN,
    'brain-replan': { summary: 'Mend.', parts: [part('a')] },
    part: { summary: 'Build it' },
    'check-job': HOLDS,
    advice: { summary: 'Fine.' },
    command: doneAfterWork,
    ...hooks,
  };
  return simulateTeam(
    world,
    { job: 'Port it', done: 'done', maxRounds: 30, plansFirst: true, ...input },
    { flow: brainFlow, ...options },
  );
}
const writers = ({ calls }, id) =>
  calls
    .filter((call) => call.task === 'part' && briefText(call).includes(`Your part, ${id}`))
    .map(({ role, model }) => [role, model].filter(Boolean).join(' on '));

test('builders work to the contract, and done needs the command, the proof and the checker', async () => {
  const run = await brain();
  expect([run.tasks, run.asked]).toEqual([['brain-plan', 'part', 'part', 'check-job'], []]);
  expect(briefText(run.call('brain-plan'))).toContain('expected 2, got 1');
  expect(briefText(run.call('part'))).toContain('a gives b a list');
  const sealed = run.steps.find(({ kind }) => kind === 'seal').input;
  expect(sealed.proof.checks.map(({ command }) => command)).toEqual(['done', 'npm test']);
  expect(run.call('check-job').commit).toBe(sealed.commit);
});

test('parts that are built side by side need a contract', () => {
  const { error } = brainResults['brain-plan'].safeParse({ ...PLAN, contract: '' });
  expect(error.message).toContain('write the contract');
});

test('one chain of steps is done by the brain, in one sitting', async () => {
  const run = await brain({ 'brain-plan': { ...PLAN, parts: [part('b', ['a']), part('a')] } }, { brainModel: 'fable' });
  expect(run.calls.filter(({ task }) => task === 'part')).toMatchObject([
    { role: 'brain', model: 'fable', paths: { allow: ['src/a.js', 'src/b.js'] } },
  ]);
});

test('a part that fails twice goes to Opus and then to the brain, and what needs it is not started', async () => {
  const run = await brain({
    'brain-plan': { ...PLAN, parts: [...PLAN.parts, part('c', ['a'])] },
    'brain-replan': { summary: 'Mend.', parts: [part('d')] },
    command: (command, count) => (command === 'check a' || (command === 'done' && count < 2)) && FAILS,
  });
  expect(writers(run, 'a')).toEqual(['brain-builder', 'brain-builder', 'brain-builder on opus', 'brain']);
  expect([writers(run, 'b'), writers(run, 'c')]).toEqual([['brain-builder'], []]);
  expect(briefText(run.call('brain-replan'))).toMatch(/a FAILED.*expected 2, got 1.*c FAILED: Not started/);
});

test('a builder that lacks a path reports to the brain, not to a person', async () => {
  const reply = { status: 'blocked', blocked: { reason: 'No route table', paths: ['src/routes.js'] } };
  const run = await brain({
    part: (_, count) => ({ summary: 'Build it', ...(count === 0 && { reply }) }),
    command: (command, count) => command === 'done' && count < 2 && FAILS,
  });
  expect(run.asked).toEqual([]);
  expect(briefText(run.call('brain-replan'))).toContain('It asks to write src/routes.js');
});

const neverDone = (command, count) => command === 'done' && { passed: false, output: 'x'.repeat(count + 1) };

test.each([
  ['All 3 rounds are used.', 3, { command: neverDone }, 3],
  ['The last 2 rounds brought no change.', 2, { command: neverDone, part: { summary: 'No', writes: [] } }, 30],
  ['The last 4 rounds ended in the same failure.', 4, { command: (command) => command === 'done' && FAILS }, 30],
])('the goal loop waits for a person: %s', async (why, rounds, hooks, maxRounds) => {
  const run = await brain({ ...hooks, gate: 'wait' }, { maxRounds });
  expect([run.waiting.id, run.waiting.attention[0], run.waiting.choices.skip]).toEqual(['rounds', why, undefined]);
  expect(run.tasks.filter((task) => task.includes('plan'))).toHaveLength(rounds);
});

test("the checker's failed case and the proof's finding each bring another round", async () => {
  const finding = { id: 'f', kind: 'hardcoded', file: 'src/a.js', line: 1, evidence: 'Returns 2' };
  const run = await brain({
    prove: inTurn({ findings: [finding] }),
    'check-job': (_, count) => ({
      ...HOLDS,
      ...(count === 0 && { cases: [{ tried: '-1', saw: 'a crash', holds: false }] }),
    }),
  });
  expect(briefText(run.call('brain-replan', 0))).toContain('hardcoded at src/a.js:1');
  expect(briefText(run.call('brain-replan', 1))).toContain('Tried -1, and saw: a crash');
  expect(run.outcome.lines[0]).toBe('Done in 3 rounds.');
});

const CRASH = { ...HOLDS, cases: [{ tried: '-1', saw: 'a crash', holds: false }] };
const LESSER = { file: 'src/a.js', line: 1, impact: 'medium', description: 'Rounds down', fix: 'Round half up' };

test("a replan gets every finding, and the checker its earlier cases and the brain's answer", async () => {
  const run = await brain({ 'check-job': inTurn({ ...CRASH, findings: [LESSER] }, HOLDS) });
  expect(briefText(run.call('brain-replan'))).toMatch(/a crash.*Round half up/);
  expect(briefText(run.call('check-job', 1))).toMatch(/Failed: -1.*Rounds down.*The brain answered: Mend/);
});

test('a dispute goes to the person at once, and their ruling is followed', async () => {
  const disputing = { summary: 'A negative count is out of scope.', parts: [] };
  const hooks = {
    'check-job': inTurn(CRASH, HOLDS),
    'brain-replan': inTurn(disputing, { summary: 'Mend.', parts: [part('a')] }),
  };
  const upheld = await brain({ ...hooks, 'dispute gate': { option: 'brain' } });
  expect([upheld.asked, upheld.tasks.slice(3)]).toEqual([['dispute'], ['check-job', 'brain-replan']]);
  expect(upheld.gates.at(-1).attention).toEqual(['The brain: A negative count is out of scope.']);
  expect(upheld.outcome.lines.at(-1)).toMatch(/^Overruled by you/);
  const refused = await brain(hooks);
  expect(refused.tasks.slice(4)).toEqual(['brain-replan', 'brain-replan', 'part', 'check-job']);
  expect(briefText(refused.call('brain-replan', 1))).toContain('I side with the checker');
});

test('a scaffold is committed before the parts start, and a test that the team wrote needs no permission', async () => {
  const run = await brain({
    'brain-plan': { ...PLAN, scaffold: [{ path: 'go.mod', text: 'module a' }] },
    'check-job': inTurn(CRASH, HOLDS),
    'brain-replan': {
      summary: 'Mend.',
      parts: [part('a')],
      test_changes: ['src/a.js::adds'],
      done_files: ['src/a.js'],
    },
    recorded: ({ kind, input }) => (kind === 'files' && input.commit !== 'base' ? ['src/a.js'] : undefined),
  });
  const scaffold = run.steps.find(({ kind }) => kind === 'commit-files');
  expect([scaffold.input.texts, run.call('part').commit]).toEqual([{ 'go.mod': 'module a' }, scaffold.result.commit]);
  expect([run.asked, run.call('part', -1).paths.deny]).toEqual([[], []]);
});

test('a done command that passed before any work is sealed as such', async () => {
  const run = await brain({}, { done: 'true' });
  expect(run.steps.find(({ kind }) => kind === 'seal').input.proof.checks[0].passedBefore).toBe(true);
  expect(run.outcome.lines[1]).toContain('before any work');
  expect(run.steps.findLast(({ kind }) => kind === 'report').input.report.passedBefore).toBe('true');
});

const PORT = { old_files: ['old.py'], old_command: 'python3 old.py', new_command: './new' };

/** The done command needs the old program on the base only. The programs differ on this case. */
const comparing =
  (text?: string) =>
  ({ kind, input }) => {
    if (kind === 'compare') return [{ text, state: 'differs', old: '1', new: '2' }];
    if (kind === 'without-old') return { removed: ['old.py'], check: { passed: input.commit !== 'base' } };
  };

test('the plan says whether a job is a port, whatever its words', async () => {
  const port = await brain(
    { 'brain-plan': { ...PLAN, port: PORT }, recorded: comparing() },
    { job: 'Goに移植', done: 'true' },
  );
  expect(port.asked).toEqual([]);
  const other = await brain({}, { job: 'Convert the prices to cents', done: 'true' });
  expect(other.asked).toEqual(['done-command']);
});

test('a plan that gives up its port waits for a person, if the done command passes already', async () => {
  const plans = inTurn({ ...PLAN, port: PORT }, PLAN);
  const hooks = { 'brain-plan': plans, advice: { summary: 'No.', concerns: ['It is no port.'] }, gate: 'wait' };
  const run = await brain(hooks, { done: 'true', advisor: 'opus' });
  expect(run.waiting.attention).toEqual([expect.stringContaining('passes before any work')]);
});

test('the checker sees the last commit, though a person overrules the rerun of its earlier cases', async () => {
  const run = await brain(
    {
      'brain-plan': { ...PLAN, port: PORT },
      'check-job': { ...HOLDS, comparisons: ['program 1'] },
      recorded: comparing('program 1'),
      'rounds gate': { choice: 'skip' },
    },
    { done: 'true', maxRounds: 2 },
  );
  expect([run.asked, run.tasks.slice(3)]).toEqual([['rounds'], ['check-job', 'brain-replan', 'part', 'check-job']]);
  expect(run.call('check-job', 1).commit).toBe(run.steps.find(({ kind }) => kind === 'seal').input.commit);
});

test('a proposed done command, and one that already passes, wait for a person before any work', async () => {
  const proposed = await brain({ 'brain-propose': { ...PLAN, done: 'done' }, gate: 'wait' }, { done: undefined });
  expect(proposed.waiting.attention).toEqual(['The brain proposes this done command: done']);
  expect([proposed.waiting.clear, proposed.tasks]).toEqual([undefined, ['brain-propose']]);

  const passing = await brain({ gate: 'wait' }, { done: 'true' });
  expect([passing.waiting.id, passing.tasks]).toEqual(['done-command', ['brain-plan']]);
  const replaced = await brain({ 'done-command gate': changes('`done`') }, { done: 'true' });
  expect(briefText(replaced.call('brain-plan', 1))).toContain('expected 2, got 1');
  expect(briefText(replaced.call('check-job'))).toContain('this command passes: done');
});

test('only the done command leaves the sandbox, and only after a yes', async () => {
  const need = { setting: 'docker', value: 'on', why: 'The command needs Docker.' };
  const command = (name, count, at) =>
    name === 'done' && !at.outside ? { ...FAILS, need } : doneAfterWork(name, count, at);
  const outside = ({ steps }) =>
    steps.filter(({ kind, input }) => kind === 'command' && input.outside).map(({ input }) => input.command);
  const allowed = await brain({ command });
  expect([allowed.asked, outside(allowed)]).toEqual([['outside'], ['done', 'done']]);
  const refused = await brain({ command, 'outside gate': { choice: 'skip' }, 'rounds gate': 'wait' });
  expect([refused.asked, outside(refused)]).toEqual([['outside', 'rounds'], []]);
});

test("the done check's files are denied to every writer, unless a person allows one", async () => {
  const doneFiles = ['check.sh', 'src/b.js'];
  const run = await brain({ doneFiles });
  expect(run.gates[0].attention).toEqual(['May change these files of the done check itself: src/b.js']);
  expect([run.asked, run.call('part').paths.deny]).toEqual([['plan'], ['check.sh']]);
});

test('deleted data needs a yes, and deleted source does not', async () => {
  const deleted = ['old/server.py', 'data/users.csv'].map((path) => ({ path, status: 'deleted' }));
  const run = await brain({ recorded: ({ kind }) => (kind === 'changes' ? deleted : undefined), gate: 'wait' });
  expect(run.waiting).toMatchObject({ id: 'deletion', attention: [expect.stringMatching(/: data\/users.csv$/)] });
});

test('workers take items in batches, and every item comes back as a result or as unclear', async () => {
  const listed = ({ brief }) => brief[1].text.split('\n').map((line) => line.split('. '));
  const run = await brain({
    files: Array.from({ length: 30 }, (_, index) => `doc${index}`),
    'brain-plan': {
      summary: 'Tag.',
      parts: [part('a', ['tags'])],
      chores: [{ id: 'tags', instructions: 'Tag it', files: 'doc*', output: 'tags.json' }],
    },
    items: (input) => ({
      results: listed(input).flatMap(([item, text]) =>
        /^doc[78]$/.test(text) ? [] : { item: Number(item), result: `tag of ${text}` },
      ),
      unclear: listed(input).flatMap(([item, text]) => (text === 'doc7' ? { item: Number(item), why: 'Empty' } : [])),
    }),
  });
  const calls = run.calls.filter(({ task }) => task === 'items');
  expect(calls.map((call) => [listed(call).length, call.paths])).toEqual([
    [25, undefined],
    [5, undefined],
    [1, undefined],
  ]);
  const output = JSON.parse(run.steps.find(({ kind }) => kind === 'commit-files').input.texts['tags.json']);
  expect(output).toHaveLength(30);
  expect(output.slice(7, 10)).toEqual([
    { item: 'doc7', unclear: 'Empty' },
    { item: 'doc8', unclear: 'The worker left it out, twice.' },
    { item: 'doc9', result: 'tag of doc9' },
  ]);
  expect(briefText(run.call('part'))).toContain('tag of doc29');
});

test("a chore whose output would replace one of the project's files needs a yes", async () => {
  const chores = [{ id: 'tags', instructions: 'Tag it', items: ['a'], output: 'package.json' }];
  const run = await brain({ files: ['package.json'], 'brain-plan': { ...PLAN, chores }, gate: 'wait' });
  expect(run.waiting.attention).toEqual(["The workers' results would replace package.json"]);
});

test('the advisor is consulted at three moments, and only the brain hears it', async () => {
  const run = await brain(
    {
      advice: (_, count) => ({ summary: 'Hm.', concerns: count < 2 ? ['Mind the encoding'] : [] }),
      command: (command, count) => command === 'done' && count < 3 && FAILS,
    },
    { advisor: 'fable' },
  );
  expect(
    run.calls.filter(({ task }) => task === 'advice').map(({ model, brief }) => `${model}: ${brief[0].say}`),
  ).toEqual([
    'fable: The approach is about to be fixed.',
    'fable: The same failure has come back.',
    'fable: The job is about to be called done.',
  ]);
  const told = run.calls.filter((call) => briefText(call).includes('Mind the encoding'));
  expect(told.map(({ task }) => task)).toEqual(['brain-plan', 'brain-replan']);
});

test('a job replays from any prefix of its journal, in whatever order its steps ended', async () => {
  const parts = [part('a'), part('b'), part('c'), part('d', ['a', 'b'])];
  const hooks = {
    'brain-plan': { ...PLAN, parts },
    command: (command) => /done|check b/.test(command) && FAILS,
    gate: 'wait',
  };
  const property = fc.asyncProperty(fc.infiniteStream(fc.nat()), fc.nat(), async (picks, cut) => {
    const whole = await brain(hooks, { maxRounds: 1 }, { pick: (count) => picks.next().value % count });
    const replayed = await brain(hooks, { maxRounds: 1 }, { results: [...whole.results] });
    expect([replayed.waiting, replayed.steps.length]).toEqual([whole.waiting, 1]);
    const unrecorded = { ...hooks, recorded: () => 'wait' };
    const results = whole.results.slice(0, cut % whole.results.length);
    expect((await brain(unrecorded, { maxRounds: 1 }, { results })).type).toBe('waiting');
  });
  await fc.assert(property, { seed: 6, numRuns: 12 });
});

test.each([
  ['Port it. DONE: docker compose up -d && ./api.sh exits 0', 'Port it.', 'docker compose up -d && ./api.sh'],
  ['Port it.\n\n**DONE:** `make test` passes\nKeep the logs.', 'Port it.\n\n\nKeep the logs.', 'make test'],
  ['Port it.\nDone:\n```sh\nmake\n./check\n```', 'Port it.', 'make\n./check'],
  ['Say when it is done: loudly', 'Say when it is done: loudly', undefined],
])('the done command is read from %j', (text, job, done) => {
  expect(splitJob(text)).toEqual({ job, done });
});

test('an advisor must rank at or above the brain', () => {
  expect([advisorProblem('claude-fable-5-2', 'opus'), advisorProblem('opus', 'claude-opus-5')]).toEqual([
    undefined,
    undefined,
  ]);
  expect(advisorProblem('opus', 'fable')).toContain('ranks below');
  expect(advisorProblem('gpt-5.5', 'opus')).toContain("can't tell");
});

test.each([
  [['DONE: true'], 'The job is empty'],
  [['Port it', '--advisor', 'sonnet'], 'sonnet ranks below'],
  [['Port it', '--max-rounds', '0'], '--max-rounds: "0" is not a whole number'],
  [['Port it DONE: a', '--done', 'b'], 'two done commands'],
])('kairos brain %j is refused before a run exists', async (args, message) => {
  const { code, stderr } = await createProject({ 'a.txt': '' }).kairos('brain', ...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
