import { expect, test } from 'vitest';
import { readReceipt } from '../../src/proof/receipt.ts';
import {
  ADD_TEST,
  createScriptedProject,
  edit,
  NO_FINDINGS,
  QUICK_FIX,
  read,
  REQUEST,
  result,
  RUN,
  SAMPLE,
  shell,
  testFile,
  write,
  WRITTEN,
} from '../support/run.ts';
import { built, HOLDS } from '../teams/job.ts';
import { PYTHON, REQUEST as TRACK_REQUEST, smoothTrack } from '../track/samples.ts';
import { runUntilStruck } from '../faults/scenarios.ts';

const BRANCH = `kairos/${RUN}`;
const start = (project) => project.json('run', REQUEST, '--areas', 'all', '--unattended');

test('gaps go to the writer once, and what remains reaches the reviewer and the receipt', async () => {
  const clamped = edit(
    'src/math.js',
    '(a, b) => a - b',
    '(a, b, most = 99) => {\n  if (a < 0) return 0;\n  return Math.min(a + b, most);\n}',
  );
  const negative = write(
    'test/negative.test.js',
    testFile('negative', 'assert.equal(math.add(-1, 5), 0);\n  assert.equal(math.add(0, 5), 5)'),
  );
  const reasons = ({ message }) =>
    [...message.matchAll(/^(G\d) (default|boundary) at/gm)].map(([, gap]) => ({
      gap,
      reason: 'No caller gets near 99.',
    }));
  const project = await createScriptedProject(
    {
      ...QUICK_FIX,
      implement: [{ tools: [read('src/math.js')] }, { tools: [clamped, ADD_TEST] }, result(WRITTEN)],
      'close-gaps': (request) => [
        { tools: [negative] },
        result({ summary: 'Test a negative number', reasons: reasons(request) }),
      ],
    },
    SAMPLE,
    { gaps: true, gates: 'few' },
  );
  expect(await start(project)).toMatchObject({ state: 'done' });
  expect(project.tasks().filter((task) => task === 'close-gaps')).toHaveLength(1);
  expect(project.briefs('close-gaps')[0]).toContain('not-run at src/math.js:2');
  expect(project.briefs('review')[0]).toContain('No caller gets near 99.');
  expect(JSON.parse(project.artifact('receipt.json')).gaps).toMatchObject([
    { kind: 'default', line: 1, reason: 'No caller gets near 99.' },
    { kind: 'boundary', line: 3, reason: 'No caller gets near 99.' },
  ]);
  expect(await project.kairos('verify', BRANCH)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No caller gets near 99.'),
  });
});

const excusing = ({ message }) =>
  result({
    summary: 'Leave the gaps',
    reasons: [...message.matchAll(/^(G\d) [\w-]+ at/gm)].map(([, gap]) => ({ gap, reason: 'Nothing is negative.' })),
  });
const EXCUSED = expect.objectContaining({ kind: 'not-run', reason: 'Nothing is negative.' });

test("a brain job's gaps go to a builder, and then to the checker and the receipt", async () => {
  const source = 'export function add(a, b) {\n  if (a < 0) {\n    return 0;\n  }\n  return a + b;\n}\n';
  const parts = [{ id: 'add', goal: 'Add', paths: ['src/sum.js', 'test/sum.test.js'], check: 'npm test' }];
  const sumTest = testFile('sums', 'assert.equal(math.add(2, 3), 5)').replace('math.js', 'sum.js');
  const tasks = {
    'brain-plan': result({ summary: 'One part.', contract: 'None.', parts }),
    part: built(write('src/sum.js', source), write('test/sum.test.js', sumTest)),
    'close-gaps': excusing,
    'check-job': HOLDS,
  };
  const project = await createScriptedProject(tasks, SAMPLE, { gaps: true });
  await runUntilStruck(project, ['brain', 'Add numbers', '--done', 'test -f src/sum.js']);
  const [{ branch, outcome }] = (await project.json('status')).runs;
  expect(project.briefs('check-job')[0]).toContain('Nothing is negative.');
  expect(outcome.lines.join()).toContain('Nothing is negative.');
  expect((await readReceipt(project.repo, branch)).gaps).toContainEqual(EXCUSED);
});

test("a track's gaps go to the implementer once, and then to the receipt", async () => {
  const [total, show] = PYTHON.parts;
  const source = total.source.replace('    return', '    if len(prices) > 9:\n        return 0\n    return');
  const tasks = { ...smoothTrack({ ...PYTHON, parts: [{ ...total, source }, show] }), 'close-gaps': excusing };
  const project = await createScriptedProject(tasks, PYTHON.files, { gaps: true });
  await runUntilStruck(project, ['track', TRACK_REQUEST]);
  const [{ branch }] = (await project.json('status')).runs;
  expect(project.tasks().filter((task) => task === 'close-gaps')).toHaveLength(1);
  expect((await readReceipt(project.repo, branch)).gaps).toContainEqual(EXCUSED);
});

const finding = (line, assertion, path = 'test/text.test.js') => ({
  file: 'src/math.js',
  line,
  impact: 'medium',
  description: `It fails ${path}`,
  fix: 'Convert the input.',
  test: { path, content: testFile('adds text', assertion) },
});
const TEXT = "assert.equal(math.add('2', 3), 5)";
const reviewing =
  (...findings) =>
  ({ message }) =>
    message.includes('Your earlier findings')
      ? NO_FINDINGS
      : [{ tools: [shell('echo x > left.txt')] }, result({ summary: 'One bug.', findings })];

test("a reviewer's failing test sends its finding to the fix, and joins the branch once it passes", async () => {
  const fix = [
    { tools: [read('src/math.js')] },
    { tools: [edit('src/math.js', 'a + b', 'Number(a) + b')] },
    result(WRITTEN),
  ];
  const review = reviewing(
    finding(1, TEXT),
    { ...finding(1, "assert.equal(math.add('1', 1), 2)"), description: 'At the same path' },
    finding(1, 'assert.equal(math.add(1, 1), 2)', 'test/fine.test.js'),
  );
  const project = await createScriptedProject({ ...QUICK_FIX, review, fix }, SAMPLE, { gates: 'few' });
  expect(await start(project)).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(project.briefs('fix')[0]).toContain(TEXT);
  expect(project.briefs('fix')[0]).not.toContain('fine.test.js');
  expect(project.git('diff', '--name-only', 'main', BRANCH).split('\n')).toEqual([
    'src/math.js',
    'test/add.test.js',
    'test/text.test.js',
    'test/text2.test.js',
  ]);
});

test('the person decides on a reproduced finding that the implementer disputes', async () => {
  const fix = result({ ...WRITTEN, disputes: [{ id: 'I1', reason: 'Only numbers were asked for.' }] });
  const project = await createScriptedProject({ ...QUICK_FIX, review: reviewing(finding(1, TEXT)), fix }, SAMPLE, {
    gates: 'few',
  });
  const { gates } = await start(project);
  expect(gates).toMatchObject([
    { rows: [{ id: 'I1', reproduced: { path: 'test/text.test.js' }, dispute: 'Only numbers were asked for.' }] },
  ]);
  expect(project.git('diff', '--name-only', 'main', BRANCH)).not.toContain('text.test.js');
});
