import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { responses } from '../hosts/formats/responses.ts';
import { QUICK_FIX, REQUEST, RUN } from '../support/run.ts';
import { isSpecialist, obedient } from './obedient.ts';
import { editorProject } from './others.ts';

const text = `${REQUEST}\n\n## KAIROS Pipeline\nAreas: all`;

/** Neither program shows a form without its own screen, so the person answers each gate in a terminal. */
function withTerminalAnswers(script, project) {
  return async (request) => {
    if (!/gate is shut/.test(request.toolResults.join())) return script(request);
    expect((await project().kairos('approve')).stderr).toBe('');
    return script({ ...request, toolResults: ['Answered.'] });
  };
}

async function expectVerified(project) {
  const { json: run } = await project.kairos('status', RUN, '--json');
  expect(run).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(project.git('show', `kairos/${RUN}:src/math.js`)).toContain('a + b');
  expect(project.read('src/math.js')).toContain('a - b');
  expect(project.read(`.kairos/${RUN}/_usage.md`)).toContain('not reported by the host');
}

test('a run completes inside the real OpenCode, where each agent has only its tools', async () => {
  const host = {
    tool: (name, input) => ({ name: `kairos_${name}`, input }),
    agent: ({ agent, prompt }) => ({ name: 'task', input: { description: 'Step', subagent_type: agent, prompt } }),
  };
  const project = await editorProject(
    'opencode',
    withTerminalAnswers(obedient(QUICK_FIX, host, { text }), () => project),
  );
  const output = await project.program('run', '-m', 'local/m1', '--command', 'kairos-run', REQUEST);
  expect(output).toContain('Verified');
  await expectVerified(project);
  const toolsOf = (request) =>
    request.tools
      .map((tool) => tool.replace('kairos_', ''))
      .sort()
      .join(' ');
  const { requests } = project.model;
  expect(toolsOf(requests.find(({ system }) => system.includes('You are the relay')))).toBe(
    'next setup show start task',
  );
  expect(toolsOf(requests.findLast(isSpecialist))).toBe('begin briefing list more read run search submit_result');
});

test('a run completes inside the real Codex, whose subagents each start a server', async () => {
  const host = {
    tool: (name, input) => ({ name: `mcp__kairos.${name}`, input }),
    agent: ({ agent, prompt }) => ({
      name: 'multi_agent_v1.spawn_agent',
      input: { agent_type: agent, message: prompt },
    }),
  };
  const inNamespace = ({ name = '', ...item }) => ({
    ...item,
    namespace: name.split('.')[0],
    name: name.split('.')[1],
  });
  const namespaced = {
    ...responses,
    events: (...answer) =>
      responses
        .events(...answer)
        .map((event) => (event.item?.name ? { ...event, item: inNamespace(event.item) } : event)),
  };
  const script = withTerminalAnswers(obedient(QUICK_FIX, host, { text }), () => project);
  const project = await editorProject('codex', script, [namespaced]);
  appendFileSync(join(project.home, '.codex/config.toml'), `[projects."${project.root}"]\ntrust_level = "trusted"\n`);
  expect(
    await project.program(
      'exec',
      '-m',
      'gpt-5.5',
      '-c',
      'mcp_optional_startup_grace_ms=60000',
      `$kairos-run ${REQUEST}`,
    ),
  ).toContain('Verified');
  await expectVerified(project);
  expect(project.model.requests[0].text).toContain('You are the relay');
  expect(project.model.requests.findLast(isSpecialist).system).toContain('the role `code-reviewer`');
});
