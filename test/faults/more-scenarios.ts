import {
  createScriptedProject,
  edit,
  NO_FINDINGS,
  ADD_TEST,
  QUICK_FIX,
  REQUEST,
  read,
  result,
  SAMPLE,
  shell,
  testFile,
  WRITTEN,
  write,
} from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { headings, projectOn } from '../trackers/runs.ts';

const READ = { tools: [read('src/math.js')] };
const FINDING = {
  file: 'src/math.js',
  line: 1,
  impact: 'medium',
  description: 'It joins text',
  fix: 'Convert the input.',
  test: { path: 'test/text.test.js', content: testFile('adds text', "assert.equal(math.add('2', 3), 5)") },
};

const PROVEN_FIX = {
  ...QUICK_FIX,
  implement: [
    READ,
    { tools: [edit('src/math.js', 'a - b', '{\n  if (b === undefined) return a;\n  return a + b;\n}'), ADD_TEST] },
    result(WRITTEN),
  ],
  'close-gaps': [
    { tools: [write('test/one.test.js', testFile('one number', 'assert.equal(math.add(2), 2)'))] },
    result({ summary: 'Test one number' }),
  ],
  review: ({ brief, message }) =>
    `${brief}${message}`.includes('Your earlier findings')
      ? NO_FINDINGS
      : result({ summary: 'One bug.', findings: [FINDING] }),
  fix: [READ, { tools: [edit('src/math.js', 'a + b', 'Number(a) + b')] }, result(WRITTEN)],
};

const PORT_FILES = {
  'sum.sh': 'echo $(($1 + $2))\n',
  run: 'exec sh sum.sh "$@"\n',
  'check.sh': '[ "$(sh run 2 3)" = 5 ]\n',
};
const PORT = {
  'brain-plan': result({
    summary: 'Port it.',
    parts: [{ id: 'sum', goal: 'Port it', paths: ['sum.*', 'run'], check: 'true' }],
    port: { old_files: ['sum.sh'], old_command: 'sh "$ROOT/sum.sh"', new_command: 'node "$ROOT/sum.js"' },
  }),
  part: [
    {
      tools: [
        write('sum.js', 'console.log(`${Number(process.argv[2]) + Number(process.argv[3])}`);\n'),
        shell(`rm -f sum.sh; echo 'exec node sum.js "$@"' > run`),
      ],
    },
    result({ summary: 'Port the sum' }),
  ],
  'check-job': result({ summary: 'Tried.', cases: [], findings: [], comparisons: ['program 1 2'] }),
};

/** Runs with steps that one run of each flow does not reach. `outside` gives what a run has left on other services. */
export const MORE_SCENARIOS = {
  'a gap and a reproduced finding': {
    command: ['run', REQUEST, '--areas', 'all'],
    create: () => createScriptedProject(PROVEN_FIX, SAMPLE, { gaps: true, gates: 'few' }),
  },
  'a port': {
    command: ['brain', 'Port sum.sh to JavaScript', '--done', 'sh check.sh'],
    create: () => createScriptedProject(PORT, PORT_FILES),
  },
  watch: {
    command: ['watch', '--once'],
    create: async () => {
      const { fake, project, issue } = await projectOn(github, { gates: 'few' });
      fake.label(issue, 'kairos');
      const outside = () => ({
        comments: headings(issue),
        pulls: fake.pulls.length,
        branches: fake.git('for-each-ref', '--format=%(refname) %(tree)'),
      });
      return Object.assign(project, { outside });
    },
  },
};
