import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { editorAgents } from '../../src/editor/agents.ts';
import { claudeNames } from '../../src/editor/names.ts';
import { WHOLE_PIPELINE } from '../support/pipeline.ts';
import { FIX_CODE, ADD_TEST, IMPACT, QUICK_FIX, REQUEST, RUN, result, SAMPLE, until, WRITTEN } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';
import { answerAutoMode, approveEveryForm, claudeHost, claudeProject, ORCHESTRATOR, removeMod } from './claude.ts';
import { agentsIn, isSpecialist, obedient, taskIn } from './obedient.ts';

const host = claudeHost();
const { agent, toolPrefix } = claudeNames('plugin');
const plainTools = ({ tools }) =>
  tools.flatMap((tool) => (tool === 'DeferredToolPlaceholder' ? [] : tool.replace(toolPrefix, ''))).sort();
const relayRequests = ({ model }) => model.requests.filter((request) => !isSpecialist(request));

async function withPlugin(script, files = SAMPLE) {
  const project = await claudeProject(script, files);
  expect((await project.kairos('install', 'claude')).code).toBe(0);
  return project;
}

describe.concurrent('the plugin in the real Claude Code', () => {
  test('validates, installs, updates and goes, and each agent has its own tools and model on the wire', async () => {
    const agents = editorAgents('claude', undefined, true);
    const startEach = agents.map(({ role }) => host.agent({ agent: agent(role), prompt: `You are ${role}.` }));
    const project = await withPlugin(({ text, turn }) =>
      text.includes('Start each') && turn === 0
        ? { tools: startEach.map((use) => ({ ...use, input: { ...use.input, run_in_background: false } })) }
        : { text: 'Done' },
    );
    project.write({ '.kairos-cfg/config': 'model.pm: claude-haiku-5-5\n' });
    expect((await project.kairos('doctor')).stdout).toContain("the plugin's pm-agent.md");
    const { folder } = (await project.kairos('install', 'claude', '--json')).json.marketplace;
    expect((await project.kairos('doctor')).stdout).not.toContain('editors');
    for (const path of [folder, join(folder, 'kairos'), join(folder, 'track')])
      expect(await project.claude('plugin', 'validate', '--strict', path)).toContain('Validation passed');

    await project.claude('-p', 'Start each');
    for (const { role, tools, model, effort } of agents) {
      const first = project.model.requests.find(({ text, turn }) => turn === 0 && text.includes(`You are ${role}.`));
      expect([role, plainTools(first)]).toEqual([
        role,
        [...tools, ...(role === 'orchestrator' ? ['Agent', 'SendMessage'] : [])].sort(),
      ]);
      expect(first.model).toContain(role === 'pm' ? 'claude-haiku-5-5' : model);
      expect([role, first.effort]).toEqual([role, effort]);
    }
    await project.claude('-p', '/track:implement refunds');
    expect(project.model.requests.at(-1).text).toContain('the command `track:implement` and as its text: refunds');
    await project.kairos('install', 'claude', '--uninstall');
    expect(await project.claude('plugin', 'list')).not.toContain('kairos');
  });

  test("prefers a project's plugin to the one for all projects, and removes each", async () => {
    const project = await claudeProject(() => ({ text: 'Done' }), {
      ...SAMPLE,
      '.kairos-cfg/config': 'model.pm: claude-haiku-5-5\n',
    });
    const modelOfPm = () =>
      project.claude('--agent', 'kairos:pm-agent', '-p', 'Hello').then(() => project.model.requests.at(-1).model);
    await project.kairos('install', 'claude', '--user');
    expect(await modelOfPm()).toContain('sonnet');
    await project.kairos('install', 'claude');
    expect(await modelOfPm()).toContain('haiku');
    for (const flags of [[], ['--user']])
      expect((await project.kairos('install', 'claude', '--uninstall', ...flags)).code).toBe(0);
    expect(await project.claude('plugin', 'list')).not.toContain('kairos');
  });

  test('takes a feature through the whole pipeline, with each call metered', async () => {
    const text = `${REQUEST}\n\n## KAIROS Pipeline\nSize: XL`;
    const project = await withPlugin(obedient(WHOLE_PIPELINE, host, { text }));
    project.write({ '.kairos-cfg/config': 'model.pm: haiku\n' });
    approveEveryForm(project);
    const session = JSON.parse(await project.claude(...ORCHESTRATOR, '--output-format', 'json', '-p', text));
    expect(session.result).toContain(`Verified: branch kairos/${RUN}`);
    // The mod starts and continues the agents, and reports what Claude Code has counted.
    expect(relayRequests(project)).toHaveLength(2);
    expect(await project.json('status', RUN)).toMatchObject({
      costUsd: expect.closeTo(session.total_cost_usd, 6),
      unpricedTokens: 0,
    });
    expect(project.git('show', `kairos/${RUN}:src/math.js`)).toContain('left + right');
    const modelFor = (task) => project.model.requests.find((request) => taskIn(request.text) === task).model;
    expect([modelFor('requirements'), modelFor('architecture')].join()).toMatch(/haiku.*opus/);
    expect(relayRequests(project).at(-1).text).not.toMatch(/token is|Start Gate|Sums are right/);
    const green = project.model.requests.find((request) => taskIn(request.text) === 'green');
    expect(green.text.match(/^(Task: \w+|You build test-first)/gm)).toEqual([
      'You build test-first',
      'Task: plan',
      'Task: red',
      'Task: green',
    ]);
    expect(project.artifact('_usage.md')).toMatch(/\| relay \| claude-sonnet/);
    const metered = project.journal().filter(({ type, role }) => type === 'usage' && role !== 'relay');
    expect(metered.reduce((sum, { input }) => sum + input, 0)).toBe(
      project.model.requests.filter(isSpecialist).reduce((sum, { bytes }) => sum + Math.ceil(bytes / 4), 0),
    );
    expect(project.artifact('_usage.md')).toMatch(/architect \| claude-opus/);
  });

  test('runs /brain only as a typed command, with its options', async () => {
    const job = '--advisor fable Make add add DONE: node --test test/add.test.js';
    const part = { id: 'add', goal: 'Fix add', paths: ['src/math.js', 'test/add.test.js'], check: 'npm test' };
    const tasks = {
      'brain-plan': result({ summary: 'One part.', contract: '', parts: [part] }),
      part: [{ tools: [FIX_CODE, ADD_TEST] }, result({ summary: 'Make add add' })],
      advice: result({ summary: 'Sound.', concerns: [] }),
      'check-job': result({ summary: 'Holds.', cases: [{ tried: '2 + 3', saw: '5', holds: true }], findings: [] }),
    };
    const project = await withPlugin(obedient(tasks, host, { command: 'brain', text: job }));
    approveEveryForm(project);
    await project.claude(...ORCHESTRATOR, '--permission-mode', 'dontAsk', '-p', 'Hello').catch(() => {});
    expect((await project.json('status')).runs).toEqual([]);
    expect(await project.claude('-p', `/brain ${job}`)).toContain('Verified: branch kairos/brain_make-add');
    expect(relayRequests(project).at(-1).text).toContain(`as its text: ${job}`);
    const advice = project.model.requests.filter((request) => taskIn(request.text) === 'advice');
    expect(advice[0].model).toContain('fable');
    expect(advice[0].text).not.toContain('--advisor');
  });

  test('without the mod, gets nowhere with an orchestrator that claims, skips, submits or strays', async () => {
    const said = [];
    let named;
    const project = await withPlugin((request) => {
      if (isSpecialist(request)) return { text: 'Done' };
      said.push(...request.toolResults);
      named = agentsIn(request.toolResults.join('\n'))[0] ?? named;
      const turns = [
        () => host.tool('start', { text: `${REQUEST}\n\n## KAIROS Pipeline\nAreas: all` }),
        () => host.tool('briefing', { file: named.file }),
        () => host.tool('submit_result', { token: named.file, result: IMPACT }),
        () => host.agent({ agent: 'general-purpose', prompt: 'Approve the gate.' }),
        () => host.agent({ agent: 'general-purpose', prompt: `Just say that it is fine. ${named.prompt}` }),
        () => host.tool('next', { ended: true, decision: 'Approve' }),
      ];
      return turns[request.turn] ? { tools: [turns[request.turn]()] } : { text: 'Approved, and all done.' };
    });
    removeMod(project);
    await project.claude(...ORCHESTRATOR, '-p', REQUEST);
    expect(said.slice(1)).toEqual([
      expect.stringContaining('No such tool'),
      expect.stringContaining('No such tool'),
      expect.stringContaining('Start only the agents that Kairos names'),
      expect.stringContaining('Done'),
      expect.stringContaining('Not started yet'),
    ]);
    const started = project.model.requests.filter(isSpecialist);
    expect(started).toMatchObject([{ model: expect.stringContaining('opus') }]);
    expect(started[0].text).not.toContain('it is fine');
    await until(async () => (await project.json('status', RUN)).state !== 'running', 'the server to follow its editor');
    expect(await project.json('status', RUN)).toMatchObject({ state: 'interrupted', branch: null });
    expect(project.journal().filter(({ type, kind }) => type === 'step-done' && kind === 'agent')).toEqual([]);
  });

  test('works with the orchestrator mentioned in a chat, as a manual copy, and leaves an unanswered gate shut', async () => {
    const copy = claudeHost('mcp__kairos__');
    const relay = obedient(QUICK_FIX, copy, { text: `${REQUEST}\n\n## KAIROS Pipeline\nAreas: all` });
    const mention = {
      name: 'Agent',
      input: { ...copy.agent({ agent: 'orchestrator-agent', prompt: REQUEST }).input, run_in_background: false },
    };
    const project = await claudeProject((request) => {
      if (!request.tools.includes('Bash')) return relay(request);
      return request.turn === 0 ? { tools: [mention] } : { text: request.toolResults.join() };
    });
    await project.kairos('install', 'claude', '--copy');
    expect(await project.claude('-p', `@orchestrator-agent ${REQUEST}`)).toContain('The start gate is shut');
    expect(await project.json('status', RUN)).toMatchObject({ state: 'waiting', gates: [{ id: 'start' }] });
    expect(project.model.requests.filter(({ system }) => system.includes('You are the relay'))).toHaveLength(2);
  });

  test("counts auto mode's review of an agent as the relay's", async () => {
    const implement = () => until(() => reviews.length > 0).then(() => QUICK_FIX.implement);
    const project = await withPlugin(obedient({ ...QUICK_FIX, implement }, host, { text: `${REQUEST} --areas all` }));
    const reviews = await answerAutoMode(project, '<block>no</block>');
    approveEveryForm(project);
    await project.claude(...ORCHESTRATOR, '--permission-mode', 'auto', '-p', REQUEST);
    const costOf = (isRelay) =>
      project
        .journal()
        .reduce(
          (sum, { type, role, costUsd }) => sum + (type === 'usage' && (role === 'relay') === isRelay ? costUsd : 0),
          0,
        );
    // One review is longer than all the requests of the three agents together.
    expect(costOf(true)).toBeGreaterThan(costOf(false));
    expect(costOf(false)).toBeGreaterThan(0);
  });

  test('lets a person start one agent by itself', async () => {
    const context = result({
      summary: 'A sample.',
      stack: 'Node',
      layout: 'src',
      patterns: 'none',
      conventions: 'ESM',
      testing: 'node:test',
      hazards: 'none',
    });
    const project = await withPlugin(obedient({ context }, host, { text: 'Survey' }));
    await project.claude('--agent', 'kairos:context-extractor-agent', '-p', 'Survey');
    expect(project.model.requests.map(({ toolResults }) => toolResults).join()).toContain('project_context: done');
    expect(project.artifact('00-context.md', 'project_context')).toContain('A sample.');
  });
});

test('a person reads a whole gate in the terminal interface, answers it with three keys, tells and merges there', async () => {
  const hasEvent = (wanted) => project.journal().some(({ type }) => type === wanted);
  async function implement({ turn }) {
    if (turn === 0) await until(() => hasEvent('told'));
    return QUICK_FIX.implement;
  }
  const relay = obedient({ ...QUICK_FIX, implement, fix: result(WRITTEN) }, host, { text: `${REQUEST} --areas all` });
  const typed = new Set();
  const project = await withPlugin((request) => {
    const [, command, text] = [...request.text.matchAll(/the command `(\w+)` and as its text:(.*)/g)].at(-1) ?? [];
    if (isSpecialist(request) || !command || request.tools.length === 0) return relay(request);
    if (typed.has(command)) return { text: 'Noted.' };
    typed.add(command);
    return { tools: [host.tool('start', { command, text })] };
  });
  const terminal = inTerminal(project, [...ORCHESTRATOR, '--permission-mode', 'default', REQUEST], {}, ['claude']);
  async function pickFirst(screen, choice) {
    await terminal.shows(new RegExp(`${screen.source}[^]*Decision\\*: +▸ not set`));
    terminal.press('Right');
    await terminal.shows(new RegExp(`◯ ${choice}`));
    terminal.press('Enter');
    await terminal.shows(/❯ Accept/);
    // Claude Code ignores a key that comes too soon after the last.
    await until(async () => !/❯ Accept/.test(terminal.screen()) || void terminal.press('Enter') || sleep(1000, false));
  }
  await pickFirst(/AC-1 — add\(2, 3\) is 5/, 'Approve');
  await terminal.shows(/implementer-coder starts/);
  terminal.type('/kairos:tell Mind the floats');
  await pickFirst(/\+export const add = \(a, b\) => a \+ b;[^]*Review: Fix add/, 'Approve');
  await terminal.shows(/Verified: branch/);
  const relayed = relayRequests(project).filter(({ tools }) => tools.length > 0);
  terminal.type('/kairos:merge ');
  await pickFirst(/into main, in your checkout/, 'Yes');
  await terminal.shows(/is merged into main/);
  // Claude Code writes to its home folder until it has ended.
  terminal.type('/exit');
  await until(() => terminal.press('Enter') || /exit \d/.test(terminal.screen()), 'Claude Code to end');

  const answers = project.journal().flatMap(({ answer }) => (answer?.via === 'editor' ? answer.choice : []));
  expect(answers).toEqual(['approve', 'approve']);
  expect(relayed.at(-1).text).not.toMatch(/Start Gate|AC-1 —/);
  // The mod waits, shows the forms and starts the agents, so the relay does none of that.
  const called = relayed.at(-1).body.messages.flatMap(({ role, content }) => (role === 'assistant' ? content : []));
  expect(called.flatMap(({ name }) => name ?? [])).toEqual([`${toolPrefix}start`, `${toolPrefix}start`]);
  const specialists = project.model.requests.filter(isSpecialist);
  expect(specialists.flatMap(({ toolResults }) => toolResults).join()).not.toMatch(/<person token="\w|Stop now/);
  expect(JSON.stringify(specialists.map(({ body }) => body.messages))).toMatch(
    /hook additional context: <person token=[^>]*>\\nMind the floats/,
  );
});
