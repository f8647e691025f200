import { expect, test } from 'vitest';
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
  expect((await project.kairos('verify', BRANCH)).code).toBe(0);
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
