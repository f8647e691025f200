import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { describeEditor } from '../../src/editor/host-editor.ts';
import { jsonItems, jsonObject } from '../../src/editor/install/json-entry.ts';
import { tomlTable } from '../../src/editor/install/toml-entry.ts';
import { marked } from '../../src/editor/mark.ts';
import { PROFILE_FILE } from '../../src/hosts/profile/profile.ts';
import { splitFrontmatter } from '../../src/lib/markdown.ts';
import { roleNames } from '../../src/settings/roles.ts';
import { createProject, KAIROS, scratch, writeFiles } from '../support/project.ts';
import { SAMPLE } from '../support/run.ts';

const THEIRS = '\ufeff{\r\n\t// mine\r\n\t"other": { "a": 1 }, // why\r\n}\r\n';
const PM = '.claude/agents/pm-agent.md';

const HOSTS = {
  claude: ['.mcp.json', 'mcpServers', '.claude/agents/team/teammate-tests-agent.md', '.claude/skills/brain/SKILL.md'],
  opencode: ['opencode.jsonc', 'mcp', '.opencode/agents/pm-agent.md', '.opencode/commands/brain.md'],
  kimi: ['.kimi-code/mcp.json', 'mcpServers', '.kimi-code/agents/pm-agent.md', '.kimi-code/skills/brain/SKILL.md'],
  cursor: ['.cursor/mcp.json', 'mcpServers', '.cursor/agents/pm-agent.md', '.cursor/skills/brain/SKILL.md'],
  vscode: ['.vscode/mcp.json', 'servers', '.github/agents/pm-agent.agent.md', '.github/skills/brain/SKILL.md'],
  jetbrains: ['.junie/mcp/mcp.json', 'mcpServers', '.junie/agents/pm-agent.md', '.junie/skills/brain/SKILL.md'],
  codex: ['.codex/config.toml', 'mcp_servers', '.codex/agents/pm-agent.toml', '.codex/skills/brain/SKILL.md'],
};

const headOf = (text) => parseYaml(splitFrontmatter(text).head);
const install = (project, ...flags) => project.kairos('install', 'claude', '--copy', '--json', ...flags);
const warnings = async (project) =>
  (await project.kairos('doctor', '--json')).json.checks.flatMap(({ name, detail }) =>
    name === 'editors' ? detail : [],
  );

describe.concurrent('kairos install', () => {
  test.each(Object.entries(HOSTS))(
    '%s: merges, repeats and leaves no trace',
    async (host, [config, key, agent, brain]) => {
      const isToml = config.endsWith('.toml');
      const project = createProject({ ...SAMPLE, [config]: isToml ? '# mine\n[other]\na = 1\n' : THEIRS });
      const run = (...flags) =>
        project.kairos('install', host, ...(host === 'claude' ? ['--copy'] : []), '--json', ...flags);
      expect((await run()).code).toBe(0);
      const merged = (isToml ? parseToml : parseJsonc)(project.read(config).trimStart());
      expect(merged.other).toEqual({ a: 1 });
      expect([merged[key].kairos.command, merged[key].kairos.args].flat().join(' ')).toContain(`mcp --host ${host}`);
      expect((isToml ? parseToml : headOf)(project.read(agent)).description).toBeTruthy();
      expect(project.read(brain)).toContain('the command `brain`');
      expect((await run()).json).toMatchObject({ written: [], kept: [] });
      await run('--uninstall');
      expect(project.git('status', '--porcelain', '--ignored')).toBe('');
      expect(existsSync(join(project.root, dirname(agent)))).toBe(false);
    },
  );

  test('Codex passes on each key with its address, and an entry that does not is refused until it is renewed', async () => {
    const old = '[mcp_servers.kairos]\ncommand = "kairos"\nenv_vars = ["ANTHROPIC_API_KEY", "MY_TOKEN"]\n';
    const project = createProject({ ...SAMPLE, '.codex/config.toml': old });
    const requireVariables = () => describeEditor({ host: 'codex' }).requireVariables(project.repo);
    expect(requireVariables).toThrow('without ANTHROPIC_BASE_URL');
    await project.kairos('install', 'codex', '--yes');
    expect(requireVariables).not.toThrow();
    const wanted =
      'ANTHROPIC_BASE_URL ANTHROPIC_AUTH_TOKEN https_proxy CLAUDE_CODE_USE_BEDROCK AWS_REGION GH_HOST MY_TOKEN';
    expect(parseToml(project.read('.codex/config.toml')).mcp_servers.kairos.env_vars).toEqual(
      expect.arrayContaining(wanted.split(' ')),
    );
  });

  test('gives each role a thin agent with its routing, and names the programs as the PATH does', async () => {
    const bin = scratch();
    symlinkSync(KAIROS, join(bin, 'kairos'));
    const files = { ...SAMPLE, '.kairos-cfg/config': 'model.pm-agent: haiku\n' };
    const project = createProject(files, { env: { PATH: `${bin}:${process.env.PATH}` } });
    const { json } = await install(project, '--default');
    // One for each role, and the orchestrator.
    expect(json.written.filter((path) => path.includes('/agents/'))).toHaveLength(roleNames().length + 1);
    expect(json.written.filter((path) => /agents\/[\w-]+-agent\.md/.test(path))).toHaveLength(17);
    expect(json.written.filter((path) => path.includes('/team/'))).toHaveLength(5);
    expect(headOf(project.read(PM))).toMatchObject({ name: 'pm-agent', model: 'haiku', effort: 'medium' });
    expect(project.read(PM)).not.toContain('Decide what "done" means');
    expect(headOf(project.read('.claude/agents/brain-builder.md')).disallowedTools).toMatch(/__start.*__begin/);
    expect(project.read('.claude/agents/orchestrator-agent.md').length).toBeLessThan(4096);
    expect(headOf(project.read('.claude/skills/brain/SKILL.md'))['disable-model-invocation']).toBe(true);
    expect(JSON.parse(project.read('.mcp.json')).mcpServers.kairos.command).toBe('kairos');
    expect(JSON.parse(project.read('.claude/settings.local.json')).agent).toBe('orchestrator-agent');
    await install(project, '--uninstall');
    expect(readdirSync(project.root)).not.toContain('.claude');
  });

  test('replaces nothing without a yes, keeps edited and foreign files, and doctor tells what is out of step', async () => {
    const foreign = '.claude/agents/qa-plan-agent.md';
    const edited = '.claude/agents/architect-agent.md';
    const retired = '.claude/agents/retired.md';
    const project = createProject({ ...SAMPLE, [foreign]: 'Mine.\n' });
    expect((await install(project)).json.kept).toEqual([foreign]);
    project.write({ [edited]: `${project.read(edited)}Be terse.\n`, [PM]: project.read(PM).replaceAll('\n', '\r\n') });
    expect(await warnings(project)).toEqual([]);

    project.write({
      '.kairos-cfg/config': 'model.pm: haiku\nmodel.architect: sonnet\n',
      '.claude/settings.json': '{ "env": { "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1" } }',
      [retired]: marked('---\nname: retired\n---\n'),
    });
    expect(await warnings(project)).toEqual([
      expect.stringMatching(/pm-agent.md.*retired.md.*install claude --copy/),
      expect.stringMatching(/architect-agent.md.*Edited copies are kept/),
      expect.stringMatching(/CLAUDE_CODE_SUBAGENT_MODEL_FORCE in .*settings.json/),
    ]);
    const unasked = await install(project);
    expect([unasked.code, unasked.json.unconfirmed, unasked.json.removed]).toEqual([3, [PM], [retired]]);
    expect(unasked.stderr).toContain('-model: sonnet\n+model: haiku');
    expect((await install(project, '--yes')).json).toMatchObject({ written: [PM], kept: [edited, foreign] });
    await install(project, '--uninstall');
    expect(readdirSync(join(project.root, '.claude/agents')).sort()).toEqual([
      'architect-agent.md',
      'qa-plan-agent.md',
    ]);
  });

  test('doctor asks for no key once Kairos is in an editor', async () => {
    const project = createProject(SAMPLE);
    expect((await project.kairos('doctor')).code).toBe(1);
    await install(project);
    expect(await project.kairos('doctor')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('runs work inside Claude Code, but not from a terminal. There is no key'),
    });
  });

  test('gives a fast tier that only a file can name an agent of its own', async () => {
    const reviewer = { provider: 'claude', model: 'claude-opus-5', fast_model: 'claude-haiku-5-5' };
    const efforts = { reasoning_effort: 'high', fast_reasoning_effort: 'low', execution_mode: 'typed-pipeline' };
    const profile = {
      schema_version: 1,
      providers: { claude: { supported_reasoning_efforts: ['low', 'high'] } },
      capabilities: { reviewer: { ...reviewer, ...efforts } },
    };
    const project = createProject({ ...SAMPLE, [PROFILE_FILE]: JSON.stringify(profile) });
    await install(project);
    const route = {
      role: 'reviewer',
      provider: 'claude',
      model: reviewer.fast_model,
      effort: 'low',
      source: PROFILE_FILE,
    };
    expect(describeEditor({ host: 'claude' }).dispatch(route, project.repo)).toEqual({
      agent: 'reviewer-fast',
      effort: 'low',
    });
  });

  test('--user writes to the home folder alone, and keeps what is there', async () => {
    const project = createProject(SAMPLE);
    const hook = { hooks: [{ type: 'command', command: 'mine' }] };
    writeFiles(project.home, { '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [hook] } }) });
    const settings = () => JSON.parse(readFileSync(join(project.home, '.claude/settings.json'), 'utf8'));
    await install(project, '--user');
    expect([existsSync(join(project.home, PM)), project.git('status', '--porcelain')]).toEqual([true, '']);
    expect(settings().hooks.PreToolUse).toEqual([hook, expect.objectContaining({ matcher: expect.any(String) })]);
    await install(project, '--user', '--uninstall');
    expect(settings()).toEqual({ hooks: { PreToolUse: [hook] } });
  });

  test('writes nothing where a settings file is broken, or a link leads out of the repo', async () => {
    const project = createProject({ ...SAMPLE, '.mcp.json': '{\n  "a": 1\n  "b": 2\n}' });
    expect(await install(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('.mcp.json:3:') });
    project.write({ '.mcp.json': Buffer.from('{ "café": 1 }', 'latin1') });
    expect((await install(project)).stderr).toContain('.mcp.json is not UTF-8');
    rmSync(join(project.root, '.mcp.json'));
    const outside = scratch();
    mkdirSync(join(project.root, '.claude'));
    symlinkSync(outside, join(project.root, '.claude/skills'));
    expect((await install(project)).stderr).toContain('leads out of the repo');
    expect([readdirSync(outside), readdirSync(join(project.root, '.claude'))]).toEqual([[], ['skills']]);
  });
});

test.each([
  '',
  '{}',
  '{"mcp":{"a":1}}',
  '{\r\n  "mcp": {\r\n    "a": 1, // mine\r\n  },\r\n}',
  '// only a comment\n',
  '{ "mcp": { "kairos": { "command": "old", "env": { "A": "1" } }, "z": 1 } }',
])('a JSON entry goes in and out of %j', (text) => {
  const entry = jsonObject('f', ['mcp', 'kairos'], { command: 'new', args: ['x'] });
  const { kairos, ...others } = parseJsonc(text)?.mcp ?? {};
  const added = entry.add(text);
  expect(parseJsonc(added).mcp).toEqual({ ...others, kairos: { ...kairos, command: 'new', args: ['x'] } });
  expect([entry.replaces(text), entry.add(added)]).toEqual([kairos !== undefined, added]);
  expect(parseJsonc(entry.remove(added))?.mcp ?? {}).toEqual(others);
  for (const comment of text.match(/\/\/.*\w/g) ?? []) expect(entry.remove(added)).toContain(comment);
});

test.each([
  '// only a comment\n',
  '{"mcp":{"a":1},"list":["a"]}',
  '{\n  "x": [1, 2] /* theirs */\n}\n',
  '{\n  "mcp": {\n    // "old": {}\n  },\n  "list": [ /* none */\n  ]\n}\n',
  '{\n  "mcp": {\n    "a": 1 // about a\n  },\n  "list": [\n    // mine\n    "a", // why\n  ],\n}',
])('every character of %j is there after an install, and nothing else after its removal', (text) => {
  const entries = [
    jsonObject('f', ['mcp', 'kairos'], { command: 'new', args: ['x'] }),
    jsonItems('f', ['list'], ['kairos'], (item) => item === 'kairos'),
  ];
  const added = entries.reduce((merged, entry) => entry.add(merged), text);
  expect(parseJsonc(added)).toMatchObject({
    mcp: { kairos: { args: ['x'] } },
    list: expect.arrayContaining(['kairos']),
  });
  for (const comment of text.match(/.*\/\/.*/g) ?? [])
    expect(added.replaceAll(',', '')).toContain(comment.replaceAll(',', ''));
  expect(entries.reduce((rest, entry) => entry.remove(rest), added)).toBe(text);
});

test("a removal keeps the next entry's comment", () => {
  const text = '{ "mcp": {\n  "kairos": {},\n  // about b\n  "b": 2\n} }';
  expect(jsonObject('f', ['mcp', 'kairos'], {}).remove(text)).toBe('{ "mcp": {\n  // about b\n  "b": 2\n} }');
});

test.each([
  '',
  'a = 1',
  '# mine\r\n[mcp.other]\r\ncommand = "x"\r\n',
  '[mcp.kairos]\ncommand = "old"\nargs = [\n  "y",\n]\n[mcp.kairos.env]\nA = "1"\n\n# theirs\n[mcp.kairos2]\nb = 2\n',
])('a TOML table goes in and out of %j', (text) => {
  const entry = tomlTable('f', ['mcp', 'kairos'], { command: 'new', args: ['x'] });
  const { kairos, ...others } = parseToml(text).mcp ?? {};
  const added = entry.add(text);
  expect(parseToml(added).mcp).toEqual({ ...others, kairos: { ...kairos, command: 'new', args: ['x'] } });
  expect([entry.replaces(text), entry.add(added)]).toEqual([kairos !== undefined, added]);
  expect(parseToml(entry.remove(added)).mcp ?? {}).toEqual(others);
  for (const comment of text.match(/#.*\w/g) ?? []) expect(entry.remove(added)).toContain(comment);
});
