import { claudeAccount } from '../../src/hosts/claude/account.ts';
import { afterEach, expect, test } from 'vitest';
import { writeFiles } from '../support/project.ts';
import { startProxy } from './proxy.ts';
import { inTurns, openRig } from './rig.ts';

const DONE = { result: { summary: 'Changed.' } };
const RESULT = { status: 'result', value: DONE.result };

let rig;
afterEach(() => rig.close());

async function withSettings(script, settingsAt, env = {}) {
  rig = await openRig('claude', script, { env: () => env });
  writeFiles(rig.home, { '.claude/settings.json': JSON.stringify(settingsAt(rig.model.url)) });
}

test("runs on Vertex, as set in the person's Claude settings, with their name for an alias", async () => {
  await withSettings(inTurns(DONE), (url) => ({
    env: {
      CLAUDE_CODE_USE_VERTEX: 1,
      CLAUDE_CODE_SKIP_VERTEX_AUTH: 1,
      CLOUD_ML_REGION: 'us-east5',
      ANTHROPIC_VERTEX_PROJECT_ID: 'shop',
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      ANTHROPIC_DEFAULT_OPUS_MODEL: 'claude-opus-5-5@team',
    },
  }));
  expect(claudeAccount().description).toBe('Google Vertex AI');
  expect(await rig.call({ route: { model: 'opus' } })).toEqual(RESULT);
  expect(rig.requests.at(-1)).toMatchObject({ role: 'implementer', model: 'claude-opus-5-5@team' });
});

test('waits where Bedrock says that the credentials have expired', async () => {
  const env = (url) => ({
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_ENDPOINT_URL: url,
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
  });
  rig = await openRig(
    'claude',
    () => ({ status: 403, message: 'The security token included in the request is expired' }),
    { env },
  );
  expect(claudeAccount().description).toBe('Amazon Bedrock');
  expect(await rig.call({ route: { model: 'sonnet' } })).toEqual({
    status: 'limited',
    reason: expect.stringContaining('aws sso login'),
  });
  expect(rig.requests.at(-1).model).toMatch(/^(eu|global)\.anthropic\.claude-sonnet/);
  expect(rig.activity).toContainEqual({
    kind: 'notes',
    text: expect.stringContaining('ANTHROPIC_DEFAULT_SONNET_MODEL'),
  });
});

test("takes a gateway's key from the person's helper, which runs in their home folder", async () => {
  await withSettings(inTurns(DONE), (url) => ({ env: { ANTHROPIC_BASE_URL: url }, apiKeyHelper: 'cat key' }));
  writeFiles(rig.home, { key: 'dummy' });
  expect(claudeAccount().description).toBe(`the gateway ${new URL(rig.model.url).host}, with your apiKeyHelper`);
  expect(await rig.call()).toEqual(RESULT);
});

test('goes through a proxy', async () => {
  const address = await startProxy(() => rig.model.url);
  await withSettings(inTurns(DONE), () => ({}), {
    HTTP_PROXY: address,
    HTTPS_PROXY: address,
    ANTHROPIC_BASE_URL: 'http://gateway.invalid',
    ANTHROPIC_AUTH_TOKEN: 'dummy',
  });
  expect(claudeAccount().description).toContain('through the proxy 127.0.0.1');
  expect(await rig.call()).toEqual(RESULT);
});
