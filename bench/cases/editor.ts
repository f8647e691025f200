import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approveEveryForm, claudeHost, claudeProject, ORCHESTRATOR, removeMod } from '../../test/editor/claude.ts';
import { AN_AGENT, choose, openEditor } from '../../test/editor/client.ts';
import { runHook } from '../../test/editor/hook.ts';
import { agentsIn, isSpecialist, obedient, tokenIn } from '../../test/editor/obedient.ts';
import { WHOLE_PIPELINE } from '../../test/support/pipeline.ts';
import { createProject } from '../../test/support/project.ts';
import { closeModels, QUICK_FIX, REQUEST, SAMPLE } from '../../test/support/run.ts';
import { timesBareNode } from '../timing.ts';

const text = `${REQUEST}\n\n## KAIROS Pipeline\nSize: XL`;

/** The whole pipeline in the real Claude Code. A step is an agent call, or a gate that a person answers. */
async function contextRows(measure, env) {
  const project = await claudeProject(obedient(WHOLE_PIPELINE, claudeHost(), { text }));
  Object.assign(project.env, env);
  const { json } = await project.kairos('install', 'claude', '--json');
  approveEveryForm(project);
  await project.claude(...ORCHESTRATOR, '-p', text);
  const journal = project.journal();
  if (!journal.some(({ type }) => type === 'done')) throw new Error('The run did not finish.');
  const relayed = project.model.requests.filter((request) => !isSpecialist(request));
  const growth = (relayed.at(-1).bytes - relayed[0].bytes) / 1000;
  const count = (type) => journal.filter((event) => event.type === type).length;
  const [calls, gates] = [count('agent-started'), count('gate-opened')];
  const file = readFileSync(join(json.marketplace.folder, 'kairos/agents/orchestrator-agent.md'));
  return {
    size: file.length / 1000,
    rows: [
      {
        measure: `orchestrator's growth a step, ${measure} (${calls} calls, ${gates} gates)`,
        value: growth / (calls + gates),
        unit: 'KB',
        atMost: 1.5,
      },
      { measure: '  the same, over the agent calls alone', value: growth / calls, unit: 'KB' },
    ],
  };
}

/** The kilobytes that a small fix with one gate sends from the real Claude Code. */
async function smallFix(prepare = (_project) => {}) {
  const project = await claudeProject(obedient(QUICK_FIX, claudeHost(), { text: REQUEST }), SAMPLE, { gates: 'few' });
  await project.kairos('install', 'claude');
  approveEveryForm(project);
  prepare(project);
  await project.claude(...ORCHESTRATOR, '-p', REQUEST);
  if (!project.journal().some(({ type }) => type === 'done')) throw new Error('The small fix did not finish.');
  return [true, false].map((wanted) =>
    project.model.requests.reduce(
      (sum, request) => sum + (isSpecialist(request) === wanted ? request.bytes / 1000 : 0),
      0,
    ),
  );
}

async function relayRows() {
  const [agents, relay] = await smallFix();
  const [agentsWithout, relayWithout] = await smallFix(removeMod);
  return [
    { measure: 'a small fix: what the agents send', value: agents, unit: 'KB' },
    { measure: '  what the relay sends', value: relay, unit: 'KB' },
    { measure: '  the relay, against the agents', value: relay / agents, unit: 'x', atMost: 0.5 },
    { measure: '  the same where Claude Code loads no mods', value: relayWithout / agentsWithout, unit: 'x' },
  ];
}

async function costRows() {
  const project = createProject(SAMPLE);
  const options = { person: choose('Approve'), args: ['--plugin', project.home] };
  const editor = await openEditor(project, options);
  try {
    const [{ agent, file }] = agentsIn(await editor.follow(editor.call('start', { text }), {}, AN_AGENT));
    const token = tokenIn(await editor.call('briefing', { file }));
    const inRun = {
      agent_type: agent,
      agent_id: 'a',
      tool_name: 'mcp__plugin_kairos_kairos__read',
      tool_input: { token },
    };
    const costs = {
      "an agent's MCP call that reads a file": () => editor.call('read', { token, path: 'src/math.js' }),
      'an MCP call for the status': () => editor.call('show', { what: 'status' }),
      "the hook, on an agent's call": () => runHook(project, inRun),
      'the hook, outside a run': () => runHook(project, { tool_name: 'Edit', tool_input: {} }),
    };
    const rows = [];
    for (const [measure, work] of Object.entries(costs))
      rows.push({ measure, value: await timesBareNode(work), unit: 'x node', atMost: 2 });
    const startAndEnd = async () => (await openEditor(project, options)).close();
    return [
      ...rows,
      { measure: 'starting and ending the server', value: await timesBareNode(startAndEnd, 7), unit: 'x node' },
    ];
  } finally {
    await editor.close();
  }
}

export default async function measure() {
  try {
    const waited = await contextRows('agents waited for', {});
    // As the terminal interface runs them.
    const background = await contextRows('in the background', { CLAUDE_CODE_FORK_SUBAGENT: '1' });
    return [
      { measure: "the orchestrator's file", value: waited.size, unit: 'KB', atMost: 4 },
      ...(await relayRows()),
      ...waited.rows,
      ...background.rows,
      ...(await costRows()),
    ];
  } finally {
    await closeModels();
  }
}
