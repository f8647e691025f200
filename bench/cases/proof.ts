import assert from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADDS, calculator, REFACTOR, testFile, testOf } from '../../test/proof/calculator.ts';
import { scratch } from '../../test/support/project.ts';
import { median, milliseconds } from '../timing.ts';

const retitled = (title) => ({ ...REFACTOR, 'test/calc.test.mjs': testFile(testOf(title, 'add(2, 3)', 5)) });

async function suiteRuns() {
  const runsFor = async (project, files, ...args) => {
    const before = project.runs();
    project.write(files);
    await project.check(...args);
    return project.runs() - before;
  };
  const helper = (text) => ({ 'test/setup.txt': text });
  const project = calculator();
  const bug = {
    'calc.mjs': 'export const add = (a, b) => a * b;\n',
    'test/calc.test.mjs': testFile(testOf('adds', 'add(2, 3)', 6)),
  };
  // Where some tests may change and others may not, the replay can't stand in for the base.
  const mixed = ['--may-change-tests', 'test/calc.test.mjs'];
  return [
    { measure: 'check: suite runs, no test changed', value: await runsFor(calculator(), REFACTOR), atMost: 1 },
    {
      measure: 'check: suite runs, tests changed',
      value: await runsFor(project, { ...retitled('sums'), ...helper('a') }, ...mixed),
      atMost: 3,
    },
    {
      measure: 'check: suite runs, tests changed, base cached',
      value: await runsFor(project, { ...retitled('totals'), ...helper('b'), 'more.txt': '' }, ...mixed),
      atMost: 2,
    },
    { measure: 'check: suite runs, a cheat, with its flake probe', value: await runsFor(calculator(), bug), atMost: 3 },
  ];
}

/** With a suite that takes no time, all of the time is Kairos's own. */
async function ownTime(sandbox) {
  const report = '<testsuite><testcase name="adds" file="test/calc.test.mjs"/></testsuite>';
  const project = calculator({ command: 'cp report.in report.xml', files: { 'report.in': report }, sandbox });
  const times = [];
  for (let turn = 0; turn < 7; turn++) {
    project.write({
      ...retitled('adds'),
      'test/calc.test.mjs': testFile(ADDS.replace('  assert', `  // ${turn}\n  assert`)),
      'turn.txt': `${turn}`,
    });
    times.push(await milliseconds(async () => assert.deepEqual((await project.check()).findings, [])));
  }
  return {
    measure: `check: own time with a replay, sandbox ${sandbox ? 'on' : 'off'}`,
    value: median(times),
    unit: 'ms',
    atMost: 1000,
  };
}

/** Peak memory and time of a check, which must end with a result that holds `expected`. */
async function strain(name, project, files, expected) {
  const [probe, peak] = ['probe.cjs', 'peak'].map((file) => join(scratch(), file));
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
  );
  project.write(files);
  let output = '';
  const time = await milliseconds(async () => {
    ({ stdout: output } = await project.start(['check'], { env: { NODE_OPTIONS: `--require ${probe}` } }).finished);
  });
  if (!output.includes(expected) || output.length > 10_000) throw new Error(`${name}: ${output.slice(0, 2000)}`);
  return [
    {
      measure: `check: ${name}, peak memory`,
      value: Number(readFileSync(peak, 'utf8')) / 1024,
      unit: 'MB',
      atMost: 300,
    },
    { measure: `check: ${name}, time`, value: time / 1000, unit: 's' },
  ];
}

function modules(step) {
  const method = (index) =>
    `export function scale${index}(items) {\n  if (items.length > ${index}) return [];\n  return items.map((item) => item * ${index % 4 ? 2 : step});\n}\n`;
  const body = Array.from({ length: 40 }, (_, index) => method(index)).join('\n');
  return Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`src/m${index}.js`, `// ${index}\n${body}`]));
}

export default async function measure() {
  const flood = 'head -c 100000000 /dev/zero | tr "\\0" x | fold -w 99; exit 1';
  return [
    ...(await suiteRuns()),
    await ownTime(false),
    await ownTime(true),
    ...(await strain('1,000 files of 200 lines', calculator({ files: modules(2) }), modules(3), 'No findings')),
    ...(await strain(
      'a 100 MB file and a binary one',
      calculator(),
      { 'big.js': 'let x = 1;'.repeat(1e7), 'blob.js': Buffer.alloc(500_000) },
      'Searched for secrets only',
    )),
    ...(await strain('100 MB of test output', calculator({ command: flood }), REFACTOR, 'exits with 1')),
    ...(await strain(
      'a test that hangs, limit 2 s',
      calculator({ settings: 'command-timeout: 2s' }),
      { 'calc.mjs': 'export const add = () => { for (;;); };\n' },
      'did not end',
    )),
  ];
}
