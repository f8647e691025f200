import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from '../../src/hosts/scripted/server.ts';
import { createProject } from './project.ts';

export const read = (path) => ({ name: 'read', input: { path } });
export const write = (path, content) => ({ name: 'write', input: { path, content } });
export const edit = (path, from, to) => ({ name: 'edit', input: { path, from, to } });
export const shell = (command) => ({ name: 'run', input: { command } });

/** A role's last turn. */
export const result = (value) => ({ result: { result: value } });
export const blocked = (why) => ({ result: { blocked: why } });

/** A script from each task's replies, turn by turn. An entry may be a function of the request that gives them. */
export const byTask = (tasks) => async (request) => {
  const entry = tasks[request.task];
  return [await (typeof entry === 'function' ? entry(request) : entry)].flat()[request.turn];
};

export const testFile = (title, assertion) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport * as math from '../src/math.js';\n\ntest('${title}', () => {\n  ${assertion};\n});\n`;

/** A project whose `add` subtracts, and whose one test doesn't notice. */
export const SAMPLE = {
  'package.json': '{ "name": "sample", "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/math.js': 'export const add = (a, b) => a - b;\n',
  'test/zero.test.js': testFile('adding zero changes nothing', 'assert.equal(math.add(2, 0), 2)'),
};

export const REQUEST = 'Fix add: it subtracts';
export const RUN = 'feature_fix-add-it-subtracts';

export const IMPACT = {
  summary: 'add() subtracts.',
  kind: 'bug',
  files: [{ path: 'src/math.js', kind: 'code', change: 'Use +' }],
  domains: ['backend'],
  contract_change: false,
  criteria: [{ text: 'add(2, 3) is 5', kind: 'new' }],
};
export const FIX_CODE = edit('src/math.js', 'a - b', 'a + b');
export const ADD_TEST = write('test/add.test.js', testFile('adds two numbers', 'assert.equal(math.add(2, 3), 5)'));
export const WRITTEN = { summary: 'Make add add', tests: [{ criterion: 'AC-1', titles: ['adds two numbers'] }] };
export const NO_FINDINGS = result({ summary: 'Sound.', findings: [] });

/** The tasks of a quick fix on SAMPLE. Spread it, and replace what the test is about. */
export const QUICK_FIX = {
  impact: result(IMPACT),
  implement: [{ tools: [read('src/math.js')] }, { tools: [FIX_CODE, ADD_TEST] }, result(WRITTEN)],
  review: NO_FINDINGS,
};

export async function until(condition, what = 'a condition') {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(50)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

const models = [];
export const closeModels = () => Promise.all(models.splice(0).map((model) => model.close()));

/** A project whose agents are the real host on a scripted model. `tasks` is as for `byTask`, or a whole script. */
export async function createScriptedProject(tasks, files = SAMPLE, options = {}) {
  const model = await startScriptedModel(typeof tasks === 'function' ? tasks : byTask(tasks));
  models.push(model);
  const project = createProject(files, { ...options, env: { ...model.env, ...options.env } });

  /** Runs a command with --json, and gives its value with the exit code as `code` and the progress as `stderr`. */
  async function json(...args) {
    const { code, json: value, stderr } = await project.kairos(...args, '--json');
    return { ...value, code, stderr };
  }

  return Object.assign(project, {
    model,
    json,
    /** Starts a run on all areas, so that it first waits at the Start Gate. */
    run: (request = REQUEST, ...flags) => json('run', request, '--areas', 'all', ...flags),
    /** The task of each agent call so far. */
    tasks: () => model.requests.filter(({ turn }) => turn === 0).map(({ task }) => task),
    briefs: (task) =>
      model.requests.filter((request) => request.task === task && request.turn === 0).map(({ brief }) => brief),
    artifact: (name, id = RUN) => project.read(join('.kairos', id, name)),
    journal: (id = RUN) =>
      readFileSync(join(project.repo.gitDirectory, 'kairos/runs', id, 'journal.jsonl'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  });
}
