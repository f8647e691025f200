import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLAUDE, needNpm, needSandbox } from '../../test/support/programs.ts';
import { writeFiles } from '../../test/support/project.ts';
import { createScriptedProject, QUICK_FIX, REQUEST, SAMPLE } from '../../test/support/run.ts';
import { median, milliseconds } from '../timing.ts';

const ROUNDS = 7;

const step = (name, persona, instruction, edit, next) => ({
  name,
  persona,
  instruction,
  edit,
  ...(edit && { required_permission_mode: 'edit' }),
  provider_options: { claude: { allowed_tools: ['Read', 'Glob', 'Grep', ...(edit ? ['Edit', 'Write', 'Bash'] : [])] } },
  rules: [
    { condition: 'Done', next },
    { condition: 'Cannot proceed', next: 'ABORT' },
  ],
});

/** Our three phases, with TAKT's own personas and instructions, and none of its optional policies or reports. */
const THREE_PHASES = {
  name: 'three',
  max_steps: 5,
  initial_step: 'plan',
  steps: [
    step('plan', 'planner', 'plan', false, 'implement'),
    step('implement', 'coder', 'implement', true, 'review'),
    step('review', 'architecture-reviewer', 'review-arch', false, 'COMPLETE'),
  ],
};

/** The same work as ours: the implementer reads, edits and answers, and every other step answers at once. */
function taktScript() {
  const work = QUICK_FIX.implement.slice(0, -1);
  return ({ tools, text, turn }) => {
    if (tools.includes('StructuredOutput'))
      return turn === 0 ? { result: { step: 1, reason: 'It is done.' } } : { text: 'Done.' };
    return (/Step: implement\b/.test(text) && tools.includes('Edit') && work.shift()) || { text: 'Done.' };
  };
}

async function measure(project, fix, fixed) {
  const ms = await milliseconds(fix);
  if (!fixed().includes('a + b')) throw new Error('The fix was not made.');
  const { requests } = project.model;
  return { ms, requests: requests.length, bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0) };
}

async function ours(settings = '') {
  const files = { ...SAMPLE, ...(settings && { '.kairos-cfg/config': settings }) };
  const project = await createScriptedProject(QUICK_FIX, files, { sandbox: true, gates: 'few', gaps: true });
  let run;
  const fix = async () => (run = await project.run(REQUEST, '--unattended'));
  return measure(project, fix, () => (run.state === 'done' ? project.git('show', `${run.branch}:src/math.js`) : ''));
}

async function theirs(modules, workflow) {
  const project = await createScriptedProject(taktScript(), { ...SAMPLE, 'three.yaml': JSON.stringify(THREE_PHASES) });
  writeFiles(project.home, {
    '.takt/config.yaml': 'language: en\nprovider: claude-sdk\nanalytics:\n  enabled: false\n',
  });
  const env = {
    ...project.env,
    ANTHROPIC_BASE_URL: project.model.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    NO_UPDATE_NOTIFIER: '1',
    TAKT_CLAUDE_CLI_PATH: CLAUDE,
  };
  const args = [
    join(modules, 'takt/bin/takt'),
    '--pipeline',
    '--skip-git',
    '--quiet',
    '--workflow',
    workflow,
    '--task',
    REQUEST,
  ];
  const fix = () => promisify(execFile)(process.execPath, args, { cwd: project.root, env });
  return measure(project, fix, () => project.read('src/math.js'));
}

export default async function peer() {
  needSandbox();
  const modules = needNpm('takt', 'takt@0.39.0');
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([
      await ours(),
      await ours('test: off\n'),
      await theirs(modules, 'default'),
      await theirs(modules, './three.yaml'),
    ]);
  const [kairos, untested, usual, same] = rounds[0].map((first, side) => ({
    ...first,
    ms: median(rounds.map((round) => round[side].ms)),
  }));
  const figures = (name, { bytes, requests, ms }, atMost?) => [
    { measure: `${name}: sent to the model, in ${requests} requests`, value: bytes / 1000, unit: 'KB', atMost },
    { measure: `${name}: wall time with an instant model`, value: ms / 1000, unit: 's' },
  ];
  return [
    ...figures('one-line fix', kairos, 100),
    ...figures("TAKT's default", usual),
    ...figures('TAKT with our three phases', same),
    { measure: "bytes: TAKT's default over ours", value: usual.bytes / kairos.bytes, unit: 'x', atLeast: 12 },
    { measure: 'bytes: TAKT with our phases over ours', value: same.bytes / kairos.bytes, unit: 'x', atLeast: 2 },
    { measure: "wall time: TAKT's default over ours", value: usual.ms / kairos.ms, unit: 'x', atLeast: 4 },
    { measure: "wall time: TAKT's default over ours with no tests run", value: usual.ms / untested.ms, unit: 'x' },
    { measure: 'wall time: TAKT with our phases over ours', value: same.ms / kairos.ms, unit: 'x' },
  ];
}
