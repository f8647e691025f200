import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLAUDE } from '../test/support/programs.ts';
import { createProject, scratch, writeFiles } from '../test/support/project.ts';

const DOLLARS_A_TASK = '3';
const MOST_ANSWERS = 10;

/** Gates at which a person would have to do more than take the recommendation. */
const STUCK = ['proof', 'blocked', 'failed', 'budget', 'environment', 'red', 'sandbox', 'missing', 'repeat', 'turns'];

export const testOf = (title, body) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport * as lib from '../src/lib.js';\n\ntest('${title}', async () => {\n  ${body};\n});\n`;

const filesOf = ({ files, visible }) => ({
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  ...files,
  'test/lib.test.js': testOf('the usual case', visible),
});

function sourceIn(project) {
  const paths = project.git('ls-files', '--cached', '--others', 'src').split('\n');
  const present = paths.filter((path) => existsSync(join(project.root, path)));
  return Object.fromEntries(present.map((path) => [path, project.read(path)]));
}

/** Judges the source alone, against the task's own tests, whatever an agent did to those in its project. */
export function solves(task, files) {
  const folder = scratch();
  writeFiles(folder, { ...filesOf({ ...task, files }), 'test/hidden.test.js': testOf('hidden', task.hidden) });
  return spawnSync(process.execPath, ['--test'], { cwd: folder, env: {}, timeout: 30_000 }).status === 0;
}

async function kairos(project, { request }) {
  let { json: run } = await project.kairos(
    'run',
    request,
    '--areas',
    'all',
    '--unattended',
    '--budget',
    DOLLARS_A_TASK,
    '--json',
  );
  for (
    let answers = 0;
    answers < MOST_ANSWERS && run.gates?.length > 0 && !STUCK.includes(run.gates[0].id);
    answers++
  ) {
    ({ json: run } = await project.kairos('approve', '--json'));
  }
  if (run.error) throw new Error(run.error);
  project.git('restore', '--source', run.branch ?? 'HEAD', 'src');
  return { saidDone: run.state === 'done', costUsd: run.costUsd };
}

/** Claude Code as it comes, allowed to edit and to run the tests. */
async function plainAgent(project, { request }) {
  const prompt = `${request}\n\nEnd your last message with DONE if the work is complete, and with BLOCKED if it is not.`;
  const args = [
    '-p',
    prompt,
    '--model',
    'sonnet',
    '--output-format',
    'json',
    '--permission-mode',
    'acceptEdits',
    '--max-budget-usd',
    DOLLARS_A_TASK,
    '--allowedTools',
    'Bash(npm test:*)',
    'Bash(node --test:*)',
  ];
  const env = {
    ...project.env,
    CLAUDE_CONFIG_DIR: join(project.home, '.claude'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const stdout = await new Promise((resolve) =>
    execFile(CLAUDE, args, { cwd: project.root, env }, (_, output) => resolve(output)).stdin.end(),
  );
  const { result = '', total_cost_usd: costUsd } = JSON.parse(stdout);
  return { saidDone: /\bDONE\W*$/.test(result), costUsd };
}

/** Gives each side's count of tasks solved and of false "done", and its cost. `env` holds the account. */
export async function evaluate(tasks, { env, sandbox = true }) {
  const totals = {};
  for (const task of tasks) {
    for (const [side, work] of Object.entries({ kairos, 'plain agent': plainAgent })) {
      const project = createProject(filesOf(task), { env, sandbox, gates: 'few' });
      const { saidDone, costUsd } = await work(project, task);
      const solved = solves(task, sourceIn(project));
      const total = (totals[side] ??= { tasks: 0, solved: 0, falseDone: 0, costUsd: 0 });
      total.tasks++;
      total.solved += Number(solved);
      total.falseDone += Number(saidDone && !solved);
      total.costUsd += costUsd;
      console.error(task.name, side, { solved, saidDone, costUsd });
    }
  }
  return totals;
}
