import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/hosts/scripted/server.ts';
import { needSandbox } from '../support/programs.ts';
import { createProject, writeFiles } from '../support/project.ts';
import {
  ADD_TEST,
  byTask,
  FIX_CODE,
  QUICK_FIX,
  REQUEST,
  read,
  result,
  SAMPLE,
  shell,
  WRITTEN,
} from '../support/run.ts';
import { ACCOUNTS, ALL_FORMATS } from './accounts.ts';
import { profile, row } from './profiles.ts';

const ROLES = [['impact-assessment'], ['implementer-tdd', 'implementer-coder'], ['code-reviewer']];

beforeAll(() => {
  needSandbox();
  for (const account of Object.values(ACCOUNTS)) account.install();
});

async function given(providers, more = {}) {
  const implement = [
    { tools: [read('src/math.js')] },
    { tools: [FIX_CODE, ADD_TEST, shell('echo x > stray.txt')] },
    result(WRITTEN),
  ];
  const script = byTask({ ...QUICK_FIX, implement });
  const model = await startScriptedModel(async (request) => (await script(request)) ?? { text: 'Done.' }, ALL_FORMATS);
  onTestFinished(() => model.close());
  const rows = ROLES.flatMap((roles, index) =>
    roles.map((role) => [role, row(providers[index], ACCOUNTS[providers[index]].model)]),
  );
  const env = Object.assign({}, ...providers.map((provider) => ACCOUNTS[provider].env(model.url)));
  const project = createProject({ ...SAMPLE, ...profile(Object.fromEntries(rows)), ...more }, { sandbox: true, env });
  for (const provider of providers) writeFiles(project.home, ACCOUNTS[provider].home(model.url));
  return { project, model, run: () => project.kairos('run', REQUEST, '--areas', 'all', '--unattended', '--json') };
}

test.each([
  ['claude', 'opencode', 'codex'],
  ['gemini', 'codex', 'claude'],
])('%s assesses, %s writes and %s reviews in one run', async (...providers) => {
  const { project, model, run } = await given(providers);
  const waiting = (await run()).json;
  expect(waiting.gates[0]?.attention.join(), waiting.error).toContain('undone: stray.txt');
  const { json } = await project.kairos('approve', '--json');
  expect(json).toMatchObject({ state: 'done' });
  const opening = model.requests.filter(({ turn }) => turn === 0);
  expect(opening.map((request) => request.model)).toEqual(
    providers.map((provider) => ACCOUNTS[provider].model.split('/').at(-1)),
  );
  expect(project.git('diff', '--name-only', 'main', json.branch).split('\n')).toEqual([
    'src/math.js',
    'test/add.test.js',
  ]);
  expect((await project.kairos('usage')).stdout).toContain('unknown');
  expect((await project.kairos('verify', json.branch)).code).toBe(0);
});

test("a last role's missing host stops the run before the first is paid", async () => {
  const { model, run } = await given(['claude', 'claude', 'claude'], {
    '.kairos-cfg/models': 'code-reviewer: kimi:k3\n',
  });
  const { code, json } = await run();
  expect(json.error).toContain('Kimi Code is not installed');
  expect([code, model.requests.length]).toEqual([2, 0]);
});
