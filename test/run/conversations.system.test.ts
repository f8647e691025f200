import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WHOLE_PIPELINE } from '../support/pipeline.ts';
import {
  ADD_TEST,
  byTask,
  createScriptedProject,
  edit,
  FIX_CODE,
  QUICK_FIX,
  REQUEST,
  RUN,
  result,
  SAMPLE,
  IMPACT,
  shell,
  until,
  WRITTEN,
} from '../support/run.ts';

const ARGS = ['run', REQUEST, '--areas', 'all', '--unattended'];
const conversationsOf = (project) => join(project.repo.gitDirectory, 'kairos/conversations', RUN);
const opening = ({ model }, task) => model.requests.filter((request) => request.task === task && request.turn === 0);
const WRONG = edit('src/math.js', 'a - b', 'a * b');
const FIRST_TURNS = [{ text: 'My first thought.', tools: [FIX_CODE] }];
const LAST_TURNS = [{ tools: [shell('cat src/math.js'), ADD_TEST] }, result(WRITTEN)];
const usage = { input: 1000, output: 10 };

const inputCounted = (project) =>
  project.journal().reduce((sum, { type, input }) => sum + (type === 'usage' ? input : 0), 0);

/** Claude Code writes its transcript in batches. */
const isKept = (project, text) =>
  readdirSync(conversationsOf(project), { recursive: true }).some(
    (path) => path.endsWith('.jsonl') && project.read(join('.git/kairos/conversations', RUN, path)).includes(text),
  );

/** The writer edits the code and then meets `trouble`. Its next call only adds the test, so it needs that edit. */
function troubled(trouble) {
  const script = byTask({
    ...QUICK_FIX,
    implement: ({ call }) => (call === 0 ? [...FIRST_TURNS, trouble] : LAST_TURNS),
  });
  return createScriptedProject(async (request) => ({ ...(await script(request)), usage }));
}

function expectContinued(project, { state, branch }) {
  expect(state).toBe('done');
  expect(project.git('show', `${branch}:src/math.js`)).toContain('a + b');
  const { text, message } = opening(project, 'implement').at(-1);
  expect([text.includes('My first thought.'), message.includes('a - b')]).toEqual([true, false]);
  // One reply each for the impact assessment and the review, and three for the writer.
  expect(inputCounted(project)).toBe(5 * usage.input);
}

async function interruptedWhileWriting(interrupt = ({ child }) => child.kill('SIGKILL')) {
  const project = await troubled({ hang: true });
  const engine = project.start(ARGS);
  const isCounted = () => project.journal().some(({ type, step }) => type === 'usage' && step.includes('implementer'));
  await until(() => project.model.requests.some(({ task, turn }) => task === 'implement' && turn === 1) && isCounted());
  await until(() => isKept(project, 'My first thought.'));
  await interrupt(engine, project);
  await engine.finished;
  return project;
}

test('after kill -9 the writer has its turns and its files, and clean removes the conversations', async () => {
  const project = await interruptedWhileWriting();
  expectContinued(project, await project.json('resume'));
  await project.json('clean');
  expect(existsSync(conversationsOf(project))).toBe(false);
});

test('with its conversation gone, the writer starts from its full brief and its files, and the run says so', async () => {
  const project = await interruptedWhileWriting();
  rmSync(conversationsOf(project), { recursive: true });
  expect(await project.json('resume')).toMatchObject({
    state: 'done',
    stderr: expect.stringContaining('could not be continued'),
  });
  expect(opening(project, 'implement').at(-1).text).not.toContain('My first thought.');
});

test.each([
  ['Ctrl-C', ({ child }) => child.kill('SIGINT')],
  ['stop', (_, project) => project.kairos('stop')],
])('after %s the writer has its turns and its files', async (_, interrupt) => {
  const project = await interruptedWhileWriting(interrupt);
  expectContinued(project, await project.json('resume'));
});

test('after a cap the writer has its turns and its files', async () => {
  const project = await troubled({ hang: true });
  // The impact assessment costs a little over 0.4 cents, so the writer's first reply passes the cap.
  expect(await project.json(...ARGS, '--budget', '0.005')).toMatchObject({ code: 3, gates: [{ id: 'budget' }] });
  expectContinued(project, await project.json('changes', '5'));
});

test('after a 25 s outage, a kill -9 and a failed proof, the writer has all its turns, each counted once', async () => {
  const answered = [];
  let outageEnds: number | undefined;
  let engine;
  const writer = ({ text, task, turn }) => {
    if (task === 'fix') return [{ tools: [edit('src/math.js', 'a * b', 'a + b')] }, result(WRITTEN)][turn];
    if (!text.includes('My first thought.')) return { text: 'My first thought.', tools: [WRONG] };
    if (Date.now() < (outageEnds ??= Date.now() + 25_000)) return { status: 529 };
    if (!text.includes('My second thought.')) return { text: 'My second thought.', tools: [ADD_TEST] };
    return engine.child.killed ? result(WRITTEN) : { hang: true };
  };
  const project = await createScriptedProject(async (request) => {
    const reply = request.role === 'implementer-coder' ? writer(request) : await byTask(QUICK_FIX)(request);
    if (!reply.status && !reply.hang) answered.push(request.task);
    return { ...reply, usage };
  });
  engine = project.start(ARGS);
  await until(() => project.model.requests.at(-1)?.text.includes('My second thought.') && isKept(project, 'My second'));
  engine.child.kill('SIGKILL');
  await engine.finished;

  expect(await project.json('resume')).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(answered).toEqual(['impact', 'implement', 'implement', 'implement', 'fix', 'fix', 'review']);
  expect(opening(project, 'fix')[0].text).toMatch(/My first thought[^]*My second thought/);
  expect(inputCounted(project)).toBe(answered.length * usage.input);
});

test.each([
  [
    'an empty balance',
    { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
    'balance',
  ],
  ['a long retry-after', { status: 429, retryAfter: 3600 }, '429'],
])('%s makes the run wait, and the writer then goes on', async (_, refusal, reason) => {
  const project = await troubled(refusal);
  expect(await project.json(...ARGS)).toMatchObject({ code: 3, state: 'waiting' });
  const limited = project.journal().findLast(({ type }) => type === 'limited');
  expect(limited.reason).toContain(reason);
  expect(Date.parse(limited.until) - Date.parse(limited.at)).toBeGreaterThan((refusal.retryAfter ?? 200) * 990);
  expectContinued(project, await project.json('resume'));
});

test('a failed proof goes back into the conversation, and the reviewer sees none of it', async () => {
  const project = await createScriptedProject({
    ...QUICK_FIX,
    implement: [{ text: 'My first thought.', tools: [WRONG, ADD_TEST] }, result(WRITTEN)],
    fix: [{ tools: [edit('src/math.js', 'a * b', 'a + b')] }, result({ summary: 'Add, not multiply' })],
  });
  expect(await project.json(...ARGS)).toMatchObject({ state: 'done' });
  const [[implement], [fix], [review], [impact]] = ['implement', 'fix', 'review', 'impact'].map((task) =>
    opening(project, task),
  );
  expect(implement.message).toContain('export const add = (a, b) => a - b;');
  expect(fix.text).toContain('My first thought.');
  expect(fix.message).not.toMatch(/export const add|Work Breakdown/);
  expect([fix.body.system, fix.body.tools]).toEqual([implement.body.system, implement.body.tools]);
  expect(review.text).not.toContain('My first thought.');
  expect(review.body.tools).toEqual(impact.body.tools);
});

test('a role that is sent back continues only while the cache is warm', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  await project.json('changes', 'Look at subtraction too');
  for (const id of readdirSync(conversationsOf(project)))
    utimesSync(join(conversationsOf(project), id, 'state.json'), 0, 0);
  await project.json('changes', 'And at zero');
  const briefsHeld = opening(project, 'impact').map(({ text }) => text.match(/^Task: impact/gm).length);
  expect(briefsHeld).toEqual([1, 2, 1]);
  expect(opening(project, 'impact')[2].message).toMatch(/The project's files[^]*subtraction too[^]*And at zero/);
});

test('a large conversation is not handed to a new role', async () => {
  const files = ['math', 'b', 'c'].map((name) => ({ path: `src/${name}.js`, kind: 'code', change: 'Edit' }));
  const impact = { ...result({ ...IMPACT, kind: 'feature', files, domains: ['db'] }), usage: { input: 50_000 } };
  const project = await createScriptedProject({ ...WHOLE_PIPELINE, impact });
  await project.json('run', REQUEST, '--areas', 'analysis', '--unattended');
  const calls = ['requirements', 'architecture'].map((task) => opening(project, task)[0]);
  expect(calls.map(({ model, text }) => [/opus|sonnet/.exec(model)[0], text.match(/^Task: /gm).length])).toEqual([
    ['sonnet', 1],
    ['opus', 1],
  ]);
});

test('a refusal opens a gate that offers another model, and blank optional fields count as left out', async () => {
  const sound = { result: { result: { summary: 'Sound.', findings: [], checked: null }, blocked: { reason: '' } } };
  const project = await createScriptedProject({
    ...QUICK_FIX,
    impact: { result: { ...QUICK_FIX.impact.result, blocked: null } },
    review: ({ model }) => (model.includes('sonnet') ? Array(3).fill({ text: 'No.', stopReason: 'refusal' }) : sound),
  });
  expect(await project.json(...ARGS)).toMatchObject({ code: 3, gates: [{ id: 'refusal', options: [{ id: 'opus' }] }] });
  expect(await project.json('approve')).toMatchObject({ state: 'done' });
  expect(project.model.requests.filter(({ task }) => task === 'impact')).toHaveLength(1);
});

test('a monthly spend cap is shown in the words of the provider', async () => {
  const project = await createScriptedProject(() => ({
    status: 429,
    message: 'You have reached your API usage limits.',
  }));
  const engine = project.start(ARGS);
  await until(
    () =>
      project.model.requests.length > 0 && project.journal().some(({ reason }) => reason?.includes('API usage limits')),
  );
  engine.child.kill('SIGINT');
  await engine.finished;
});

test("the project's formatter runs on a writer's files before the checks, and on no others", async () => {
  const scripts = { test: 'node --test', lint: '! grep -q "a  +" src/math.js', format: "sed -i 's/  */ /g' src/*.js" };
  const project = await createScriptedProject(
    { ...QUICK_FIX, implement: [{ tools: [edit('src/math.js', 'a - b', 'a  +  b'), ADD_TEST] }, result(WRITTEN)] },
    {
      ...SAMPLE,
      'package.json': JSON.stringify({ type: 'module', scripts }),
      'src/other.js': 'export const  b = 1;\n',
    },
  );
  const { state, branch } = await project.json(...ARGS);
  expect([state, project.tasks()]).toEqual(['done', ['impact', 'implement', 'review']]);
  expect(project.git('diff', '--name-only', 'main', branch)).toBe('src/math.js\ntest/add.test.js');
});

test('the formatter leaves alone a file that the project did not keep formatted, even a moved one', async () => {
  const scripts = { test: 'node --test', format: "sed -i 's/  */ /g' *.md" };
  const docs = ['README.md', 'TIDY.md', 'OLD.md', 'MOVED.md'].map((path) => ({ path, kind: 'docs', change: 'Edit' }));
  const writeDocs = shell("echo 'New  line' | tee -a README.md TIDY.md; mv OLD.md MOVED.md");
  const project = await createScriptedProject(
    {
      ...QUICK_FIX,
      impact: result({ ...IMPACT, files: [...IMPACT.files, ...docs] }),
      implement: [{ tools: [FIX_CODE, ADD_TEST, writeDocs] }, result(WRITTEN)],
    },
    {
      ...SAMPLE,
      'package.json': JSON.stringify({ type: 'module', scripts }),
      'README.md': 'Old  line\n',
      'TIDY.md': 'Old line\n',
      'OLD.md': 'Moved  line\n',
    },
  );
  const { state, branch } = await project.json(...ARGS);
  expect(state).toBe('done');
  expect(['README.md', 'TIDY.md', 'MOVED.md'].map((path) => project.git('show', `${branch}:${path}`))).toEqual([
    'Old  line\nNew  line',
    'Old line\nNew line',
    'Moved  line',
  ]);
});

test('a long file is not handed to the conversation that named it, and the planner gets its tests', async () => {
  const files = ['math', 'long', 'c', 'd'].map((name) => ({ path: `src/${name}.js`, kind: 'code', change: 'Edit' }));
  const project = await createScriptedProject(
    { ...WHOLE_PIPELINE, impact: result({ ...IMPACT, kind: 'feature', files, contract_change: true }) },
    { ...SAMPLE, 'src/long.js': '// A line.\n'.repeat(1000), 'test/math.test.js': SAMPLE['test/zero.test.js'] },
    { gates: 'few' },
  );
  await project.run();
  await project.json('approve');
  const handed = (task) => opening(project, task)[0].message.match(/(?<=<data name="File )[^"]+/g);
  expect(handed('architecture')).toEqual(['src/math.js']);
  expect(handed('plan')).toEqual(['src/math.js', 'src/long.js', 'test/math.test.js']);
});

test('one conversation plans, writes tests and writes code, and each stage may write only its own files', async () => {
  const files = ['math', 'b', 'c', 'd'].map((name) => ({ path: `src/${name}.js`, kind: 'code', change: 'Edit' }));
  const project = await createScriptedProject({
    ...WHOLE_PIPELINE,
    impact: [{ tools: [shell('echo ran')] }, result({ ...IMPACT, kind: 'feature', files, contract_change: true })],
    plan: [{ tools: [FIX_CODE] }, WHOLE_PIPELINE.plan],
    red: [{ tools: [FIX_CODE, ADD_TEST] }, result(WRITTEN)],
    green: [{ tools: [FIX_CODE, edit('test/add.test.js', '5', '6')] }, result({ summary: 'Make add add' })],
  });
  expect(await project.json(...ARGS)).toMatchObject({ state: 'done' });
  const answers = (task) =>
    project.model.requests.find((request) => request.task === task && request.turn === 1).toolResults.join();
  expect(answers('impact')).toContain('may not run commands');
  for (const task of ['plan', 'red']) expect(answers(task)).toContain('may not write src/math.js');
  expect(answers('green')).toContain('may not write test/add.test.js');
  const tasksHeld = (task) => opening(project, task)[0].text.match(/(?<=^Task: ).*/gm);
  expect([tasksHeld('architecture'), tasksHeld('documentation')]).toEqual([
    ['impact', 'architecture'],
    ['plan', 'red', 'green', 'documentation'],
  ]);
  const [plan, red] = ['plan', 'red'].map((task) => opening(project, task)[0].text);
  expect([plan.includes('**red.**'), red.includes('**red.**')]).toEqual([false, true]);
  const reportsIn = (task) => [...new Set(opening(project, task)[0].text.match(/(?<=report a )\w+(?= that starts)/g))];
  expect(['plan', 'review'].map(reportsIn)).toEqual([['risk'], ['finding']]);
  expect(plan).toContain(String(new Date().getFullYear()));
  const [review, verification] = ['review', 'test-verification'].map((task) => opening(project, task)[0].body);
  const cached = ({ tools, system, messages }) => [
    tools,
    system,
    messages[0].content.find((block) => block.cache_control),
  ];
  expect(cached(review)).toEqual(cached(verification));
  expect(cached(review)[2].text).toContain('a + b');
  for (const { body } of project.model.requests)
    expect(JSON.stringify(body).match(/"cache_control"/g).length).toBeLessThanOrEqual(4);
});
