import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { transcriptMeter } from '../../src/mcp/transcript.ts';
import { createProject, scratch } from '../support/project.ts';
import { REQUEST, SAMPLE } from '../support/run.ts';
import { choose, openEditor } from './client.ts';
import { runHook } from './hook.ts';
import { agentsIn } from './obedient.ts';

const TOOL = 'mcp__plugin_kairos_kairos__';
const IMPACT_AGENT = { agent_type: 'kairos:impact-assessment-agent', agent_id: 'a1' };
const WRITE = { tool_name: 'Write', tool_input: { file_path: 'src/math.js' } };

test("the hook does nothing outside a run, and inside one holds each agent to its briefing and Kairos's tools", async () => {
  const project = createProject(SAMPLE);
  const decision = (event) => runHook(project, event)?.hookSpecificOutput.permissionDecision;
  expect(decision({ ...WRITE, ...IMPACT_AGENT })).toBeUndefined();
  expect(decision({ tool_name: 'Agent', tool_input: { prompt: 'Read 0123abcd.md' } })).toBeUndefined();
  expect(decision({ tool_name: `${TOOL}start`, tool_input: {} })).toBeUndefined();

  const editor = await openEditor(project, { person: choose('Approve'), args: ['--plugin', scratch()] });
  onTestFinished(editor.close);
  const shown = {
    hook_event_name: 'PostToolUse',
    tool_response: [{ text: await editor.call('start', { text: REQUEST }) }],
  };
  expect(runHook(project, shown).systemMessage).toContain('Which areas does this run cover?');
  const [{ file }] = agentsIn(await editor.call('next'));
  const opening = { tool_name: `${TOOL}briefing`, tool_input: { file } };
  expect(decision(opening)).toBe('deny');
  expect(decision({ ...opening, ...IMPACT_AGENT })).toBe('allow');
  expect(decision({ ...opening, ...IMPACT_AGENT, agent_id: 'a2' })).toBe('deny');
  expect([decision({ ...WRITE, ...IMPACT_AGENT }), decision(WRITE)]).toEqual(['deny', undefined]);

  await editor.call('briefing', { file });
  runHook(project, { hook_event_name: 'SubagentStop', ...IMPACT_AGENT });
  const [again] = agentsIn(await editor.call('next'));
  expect(await editor.call('briefing', { file: again.file })).toContain('ended without giving a result');
});

test('a transcript is counted once, however it is split, and only from the call on', async () => {
  const path = join(scratch(), 'agent.jsonl');
  const line = (id, output_tokens, timestamp = '2') =>
    `${JSON.stringify({ type: 'assistant', timestamp, message: { id, model: 'm', usage: { input_tokens: 10, output_tokens } } })}\n`;
  const meter = transcriptMeter('2');
  expect(await meter(path)).toEqual([]);
  appendFileSync(path, `${line('old', 9, '1')}{"type":"user"}\n${line('a', 1)}${line('a', 5).slice(0, 20)}`);
  expect(await meter(path)).toMatchObject([{ model: 'm', input: 10, output: 1 }]);
  appendFileSync(path, line('a', 5).slice(20) + line('a', 5));
  expect(await meter(path)).toMatchObject([{ input: 0, output: 4 }]);
});
