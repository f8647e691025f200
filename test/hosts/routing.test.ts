import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { admit } from '../../src/hosts/admission.ts';
import { PROFILE_MIXES, writeProfile } from '../../src/hosts/profile/mixes.ts';
import { routeFor } from '../../src/hosts/routing.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { PROFILE, profile, row } from './profiles.ts';
import { replaceEnv } from './rig.ts';

const ROLE = 'code-reviewer';
const DEFAULTS = { model: 'sonnet', effort: 'medium' };
const ON_CODEX = profile({
  [ROLE]: row('codex', 'gpt-5.5', { fast_model: 'gpt-6-luna', fast_reasoning_effort: 'low' }),
});

/** A repo's files, a home folder, and a PATH that holds only the home's `bin`. */
function given(files, homeFiles = {}) {
  const [root, home] = [scratch(), scratch()];
  writeFiles(root, files);
  writeFiles(home, homeFiles);
  for (const path of Object.keys(homeFiles)) chmodSync(join(home, path), 0o755);
  onTestFinished(replaceEnv({ HOME: home, PATH: join(home, 'bin') }));
  const repo = { root, gitDirectory: join(root, '.git') };
  const context = { repo, settings: loadSettings(repo) };
  const route = (more = {}, role = ROLE) => routeFor(role, DEFAULTS, { ...context, ...more });
  return {
    repo,
    route,
    admit: async (needs = { writes: false }, role = ROLE) => admit(route({}, role), needs, context),
  };
}

describe('precedence', () => {
  const line = (model) => ({ '.kairos-cfg/config': `model.${ROLE}: ${model}` });

  test.each([
    ["the role's own", {}, {}, {}, 'claude sonnet medium default'],
    ['a home line', {}, line('opus'), {}, 'claude opus medium ~/.kairos-cfg/config:1'],
    ['the profile, over a home line', ON_CODEX, line('opus'), {}, `codex gpt-5.5 high ${PROFILE}`],
    ['its fast tier', ON_CODEX, {}, { tier: 'fast' }, `codex gpt-6-luna low ${PROFILE}`],
    [
      "a repo's line with a Claude model",
      { ...ON_CODEX, ...line('opus') },
      {},
      {},
      'claude opus medium .kairos-cfg/config:1',
    ],
    [
      "a repo's line with another",
      { ...ON_CODEX, ...line('gpt-6-sol') },
      {},
      {},
      'codex gpt-6-sol high .kairos-cfg/config:1',
    ],
    [
      'a line that names a provider',
      line('opencode:ollama/qwen3:8b'),
      {},
      {},
      'opencode ollama/qwen3:8b medium .kairos-cfg/config:1',
    ],
    ['a Bedrock name', line('arn:aws:bedrock:x/y'), {}, {}, 'claude arn:aws:bedrock:x/y medium .kairos-cfg/config:1'],
    ['a flag, over all', { ...ON_CODEX, ...line('opus') }, {}, { model: 'haiku' }, 'claude haiku medium this run'],
  ])('%s', (_, files, homeFiles, more, expected) => {
    const { provider, model, effort, source } = given(files, homeFiles).route(more);
    expect([provider, model, effort, source].join(' ')).toBe(expected);
  });
});

describe('a profile', () => {
  const other = (fields) => profile({ researcher: row('codex', 'gpt-5.5', fields) });

  test.each([
    [{ [PROFILE]: '{\n"schema_version": 1,\n}' }, `${PROFILE}:3: this is not valid JSON`],
    [profile({}, { schema_version: 2, extra: 1 }), /^\S+ schema_version: Kairos reads only version 1, as a number\.$/],
    [{ [PROFILE]: '{\n"schema_version": 1,\n"providers": codex\n}' }, `${PROFILE}:3: this is not valid JSON`],
    [
      { [PROFILE]: profile({ pm: row('codex', 'a'), qa: row('claude', 'b') })[PROFILE].replace('"qa"', '"pm"') },
      'capabilities.pm: this key is there twice',
    ],
    [other({ modle: 'x' }), 'capabilities.researcher: unknown key "modle". Did you mean "model"?'],
    [other({ reasoning_effort: 'hihg' }), 'Did you mean "high"?'],
    [other({ execution_mode: undefined }), 'capabilities.researcher.execution_mode: this key is missing.'],
    [other({ model: undefined }), 'add "model"'],
    [other({ model: '--yolo' }), 'capabilities.researcher.model: give a name'],
    [other({ provider: 'codx' }), 'unknown provider "codx". Did you mean "codex"?'],
    [other({ fast_model: 'gpt-6-luna' }), 'a fast tier needs "fast_reasoning_effort"'],
    [profile({ researcher: row('codex', 'm1') }, { providers: {} }), 'add "codex" to "providers"'],
    [
      profile({ researcher: row('codex', 'm1') }, { providers: { codex: { supported_reasoning_efforts: ['low'] } } }),
      'without the effort "high"',
    ],
    [profile({ 'code-reveiwer': row('codex', 'm1') }), 'unknown capability. Did you mean "code-reviewer"?'],
  ])('is refused whole, whichever role is asked for: %#', (files, message) => {
    expect(given(files).route).toThrow(message);
  });

  test('is read as Windows saves it, with the spellings of SoTOHE and KAIROS', () => {
    const rows = {
      'code-reviewer-agent': row('codex', 'gpt-5.5', { reasoning_effort: undefined, final_reasoning_effort: 'xhigh' }),
      'pr-reviewer': { provider: 'codex', execution_mode: 'typed-pipeline' },
    };
    const { route } = given({ [PROFILE]: `\ufeff${profile(rows)[PROFILE].replaceAll('\n', '\r\n')}` });
    expect(route()).toMatchObject({ provider: 'codex', effort: 'xhigh' });
  });

  test('is neither read nor written through a link', () => {
    const { repo, route } = given({});
    const outside = scratch();
    writeFiles(outside, ON_CODEX);
    symlinkSync(join(outside, '.harness'), join(repo.root, '.harness'));
    expect(route).toThrow('outside the repo');
    expect(() => writeProfile(repo, 'default', { replace: true })).toThrow('behind a link');
  });

  test.each(Object.keys(PROFILE_MIXES))('from the %s mix loads, and is not overwritten unasked', (mix) => {
    const { repo, route } = given({});
    writeProfile(repo, mix);
    expect([route().provider, route({}, 'architect').provider]).toEqual([
      'codex',
      mix === 'codex-heavy' ? 'codex' : 'claude',
    ]);
    expect(() => writeProfile(repo, 'default')).toThrow('exists already');
  });
});

describe('admission', () => {
  const codex = (version) => ({ 'bin/codex': `#!/bin/sh\necho codex-cli ${version}` });
  const refusal = (message, hint) => ({
    exitCode: 2,
    message: expect.stringContaining(message),
    hint: expect.stringContaining(hint),
  });

  test.each(
    [
      ['no key', {}, {}, refusal('no key for Claude', 'ANTHROPIC_API_KEY')],
      ['a missing host', ON_CODEX, {}, refusal('Codex is not installed', 'npm install -g @openai/codex')],
      ['an old host', ON_CODEX, codex('0.99.0'), refusal('Codex 0.99.0 is too old', 'npm install -g @openai/codex')],
      [
        'an unknown provider',
        { '.kairos-cfg/models': `${ROLE}: codx:m1` },
        {},
        refusal('unknown provider "codx"', '"codex"'),
      ],
      [
        "a repo's own command",
        { '.kairos-cfg/config': `provider.mine: sh\nmodel.${ROLE}: mine:m1` },
        {},
        refusal('unknown provider "mine"', ''),
      ],
      [
        'an effort that the provider lacks',
        profile({ [ROLE]: row('gemini', 'm1', { reasoning_effort: 'max' }) }),
        {},
        refusal('no effort "max"', 'low, medium, high'),
      ],
      [
        'tools that it lacks',
        profile({ [ROLE]: row('gemini', 'm1') }),
        { '.kairos-cfg/config': `tools.${ROLE}: web` },
        refusal("can't be given the tools", 'Claude or Codex'),
      ],
      [
        'no sandbox for a host without its own',
        profile({ [ROLE]: row('kimi', 'm1') }),
        { 'bin/kimi': '' },
        refusal('only inside the sandbox', 'sandbox: off'),
      ],
    ].slice(0, process.platform === 'linux' ? undefined : -1),
  )('refuses %s', async (_, files, homeFiles, expected) => {
    await expect(given(files, homeFiles).admit()).rejects.toMatchObject(expected);
  });

  test('takes a host that is new enough', async () => {
    await expect(given(ON_CODEX, codex('0.1000.0')).admit()).resolves.toBeUndefined();
  });

  test('keeps the duplication fixer off Claude where a profile routes it', async () => {
    const { admit } = given(profile({ 'dry-fix-lead': row('claude', 'opus') }));
    await expect(admit({ writes: true }, 'dry-fix-lead')).rejects.toThrow('only to codex or grok');
  });

  const onGrok = (head) =>
    given(
      {
        ...profile({ [ROLE]: row('grok', 'grok-4') }),
        [`.agents/skills/${ROLE}/SKILL.md`]: `---\nname: ${ROLE}\n${head}\n---\n`,
      },
      { 'bin/grok': '', '.kairos-cfg/config': 'sandbox: off' },
    ).admit({ writes: true });

  test.each([
    ['sandbox: workspace-write', 'declares no grok-sandbox'],
    ['description: |\n  grok-sandbox: workspace', 'declares no grok-sandbox'],
    ['grok-sandbox: "Off"', 'is not admitted'],
    ['grok-sandbox: workspace-write', 'is not admitted'],
    ['grok-sandbox: read-only', 'has to write'],
    ['grok-sandbox: workspace\nmodel: grok-3', 'has "model: grok-3"'],
  ])('refuses Grok with %j', async (head, message) => {
    await expect(onGrok(head)).rejects.toThrow(message);
  });

  test('takes Grok with an admitted sandbox', async () => {
    await expect(onGrok('grok-sandbox: workspace')).resolves.toBeUndefined();
  });
});
