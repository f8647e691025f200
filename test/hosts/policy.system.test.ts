import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { needSandbox } from '../support/programs.ts';
import { ACCOUNTS } from './accounts.ts';
import { startProxy } from './proxy.ts';
import { openRig } from './rig.ts';

const AGENT = readFileSync(join(import.meta.dirname, '../fixtures/hosts/acp-agent.js'), 'utf8');

let rig;
beforeAll(needSandbox);
afterEach(() => rig.close());

async function callAgent(more = '', route = {}) {
  rig = await openRig('mine', () => ({ status: 500 }), {
    files: { '.agent/agent.mjs': AGENT, '.codex/auth.json': '{}' },
    config: `provider.mine: sh -c 'exec node ~/.agent/agent.mjs'\nprovider-needs.mine: ~/.agent, AGENT_*\n${more}`,
    env: () => ({ AGENT_KEY: 'dummy', GITHUB_TOKEN: 'dummy' }),
  });
  const { value } = await rig.call({
    route,
    brief: JSON.stringify({ project: rig.cwd, port: new URL(rig.model.url).port }),
  });
  return JSON.parse(value.summary);
}

test("a command from the person's settings reaches its own key and state, and nothing else", async () => {
  expect(await callAgent()).toEqual({
    model: 'm1',
    thought_level: 'high',
    instructed: true,
    ownKey: true,
    ownState: true,
    ourTool: true,
    otherKey: false,
    otherLogin: false,
    project: false,
    otherPort: false,
    ownShell: false,
  });
  expect(rig.usage).toMatchObject([{ input: 90, output: 10, costUsd: undefined }]);
});

test('a call that reports no usage is counted once, without figures', async () => {
  await callAgent('', { model: 'small' });
  expect(rig.usage).toEqual([{ model: 'small', input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }]);
});

test('it is the sandbox that confines it', async () => {
  expect(await callAgent('sandbox: off\n')).toMatchObject({
    otherLogin: true,
    project: true,
    otherPort: true,
    otherKey: false,
  });
});

test.each([
  [{ model: 'm2' }, 'offers no model "m2" here. Did you mean "m1"?'],
  [{ effort: 'max' }, 'offers no effort "max"'],
])("the agent's own default never stands in for %o", async (route, message) => {
  await expect(callAgent('', route)).rejects.toThrow(message);
});

test.each(['opencode', 'gemini'])(
  "%s reaches its provider through the sandbox and the person's proxy",
  async (provider) => {
    const { install, home, env } = ACCOUNTS[provider];
    install();
    const [address, proxy] = [`http://${provider}.invalid`, await startProxy(() => rig.model.url)];
    rig = await openRig(provider, () => ({ result: { summary: 'Changed.' } }), {
      files: home(address),
      env: () => ({ ...env(address), HTTP_PROXY: proxy, HTTPS_PROXY: proxy }),
    });
    expect(await rig.call()).toMatchObject({ status: 'result' });
  },
);
