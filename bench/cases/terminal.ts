import assert from 'node:assert';
import {
  createScriptedProject,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  result,
  SAMPLE,
  WRITTEN,
  write,
  FIX_CODE,
  ADD_TEST,
} from '../../test/support/run.ts';
import { milliseconds } from '../timing.ts';

const lines = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');

/** Functions of four lines, each with a test that leaves its boundary open. */
const feesOf = (count) => ({
  'src/fees.js': lines(
    count,
    (n) => `export function fee${n}(cents) {\n  if (cents >= ${n + 500}) return 0;\n  return cents * 2;\n}`,
  ),
  'test/fees.test.js': `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport * as fees from '../src/fees.js';\n${lines(
    count,
    (n) => `test('fee ${n}', () => {\n  assert.equal(fees.fee${n}(3), 6);\n  assert.equal(fees.fee${n}(900), 0);\n});`,
  )}`,
});

/** Each command's seconds, for a change of 20 lines in a repo of 200 files, times `scale`. */
async function secondsAt(scale) {
  const fees = feesOf(5 * scale);
  const others = Array.from({ length: 200 * scale }, (_, n) => [`lib/${n % 50}/file${n}.js`, `export default ${n};\n`]);
  const tasks = {
    ...QUICK_FIX,
    impact: result({ ...IMPACT, files: [...IMPACT.files, { path: 'src/fees.js', kind: 'code', change: 'New' }] }),
    implement: [
      QUICK_FIX.implement[0],
      { tools: [FIX_CODE, ADD_TEST, ...Object.entries(fees).map(([path, text]) => write(path, text))] },
      result(WRITTEN),
    ],
    'close-gaps': result({ summary: 'Left open' }),
    'test-verification': QUICK_FIX.review,
    ask: result({ answer: 'Because it subtracted.' }),
  };
  const project = await createScriptedProject(
    tasks,
    { ...SAMPLE, ...Object.fromEntries(others) },
    { sandbox: true, gaps: true, gates: 'few' },
  );
  const seconds = {};
  async function time(name, ...args) {
    let ended;
    seconds[name] = (await milliseconds(async () => (ended = await project.kairos(...args)))) / 1000;
    assert.ok([0, 3].includes(ended.code), `${name}: ${ended.stdout}${ended.stderr}`);
    return ended;
  }

  await time('doctor', 'doctor');
  project.write(fees);
  const { json } = await time('check, with gaps', 'check', '--json');
  assert.ok(json.gaps.length > 0);
  project.git('clean', '-qfd');
  let { code } = await time('run, with gaps', 'run', REQUEST, '--unattended');
  while (code === 3) ({ code } = await project.kairos('approve'));
  await time('ask', 'ask', '--run', RUN, 'Why?');
  await time('diff', 'diff');
  await time('verify --rerun', 'verify', '--rerun', `kairos/${RUN}`);
  await time('merge', 'merge');
  return seconds;
}

export default async function terminal() {
  const [small, large] = [await secondsAt(1), await secondsAt(10)];
  return Object.keys(small).flatMap((name) => [
    { measure: `${name}: a change of 20 lines in 200 files`, value: small[name], unit: 's' },
    { measure: '  ten times both, over that', value: large[name] / small[name], unit: 'x', atMost: 10 },
  ]);
}
