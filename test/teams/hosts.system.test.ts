import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/hosts/scripted/server.ts';
import { ACCOUNTS, ALL_FORMATS } from '../hosts/accounts.ts';
import { profile, row } from '../hosts/profiles.ts';
import { needSandbox } from '../support/programs.ts';
import { createProject, writeFiles } from '../support/project.ts';
import { byTask, result, shell, write } from '../support/run.ts';
import { built, filesJob, partOf } from './job.ts';

const ROLES = ['brain', 'brain-builder', 'brain-worker', 'brain-checker'];

test.each(['codex', 'opencode'])('a team works side by side on %s, with no Claude account', async (provider) => {
  const account = ACCOUNTS[provider];
  needSandbox();
  account.install();
  const { tasks, files, command } = filesJob(['a', 'b']);
  // Neither builder gets an answer until both are at work.
  const arrived = new Set();
  let release;
  const bothArrived = new Promise((resolve) => (release = resolve));
  async function part(request) {
    const id = partOf(request);
    if (arrived.add(id).size === 2) release();
    await bothArrived;
    if (id === 'a') return built(write('a', 'made\n'), write('b', 'stray\n'), shell('echo stray > c'));
    return request.role === 'brain' ? built(write('b', 'made\n')) : result({ summary: 'Nothing' });
  }
  const script = byTask({ ...tasks, part });
  const model = await startScriptedModel(async (request) => (await script(request)) ?? { text: 'Done.' }, ALL_FORMATS);
  onTestFinished(() => model.close());
  const routes = profile(Object.fromEntries(ROLES.map((role) => [role, row(provider, account.model)])));
  const project = createProject({ ...files, ...routes }, { sandbox: true, env: account.env(model.url) });
  writeFiles(project.home, account.home(model.url));

  const { json: run, stderr } = await project.kairos(...command, '--json');
  expect(run, stderr).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(project.git('diff', '--name-only', 'main', run.branch)).toBe('a\nb');
  expect(project.git('show', `${run.branch}:b`)).toBe('made');
  const triesOfB = model.requests.filter((request) => request.turn === 0 && partOf(request) === 'b');
  expect(triesOfB.map(({ role }) => role)).toEqual(['brain-builder', 'brain-builder', 'brain']);
});
