import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { writeFiles } from '../support/project.ts';
import { ACCOUNTS } from './accounts.ts';
import { inTurns, openRig } from './rig.ts';

const DONE = { result: { summary: 'Changed.' } };
const RESULT = { status: 'result', value: DONE.result };
const SERVER = join(import.meta.dirname, '../fixtures/hosts/mcp-server.js');

let rig;
afterEach(() => rig.close());

test('gives web look-up and MCP servers on Claude to the named role alone', async () => {
  const files = { '.claude.json': JSON.stringify({ mcpServers: { docs: { command: 'node', args: [SERVER] } } }) };
  rig = await openRig('claude', inTurns({ tools: [{ name: 'mcp__docs__lookup', input: {} }] }, DONE), {
    files,
    config: 'tools.architect: web, docs\n',
  });
  await rig.call({ route: { role: 'architect' } });
  await rig.call();
  const [named, answered, other] = rig.requests;
  expect(named.tools).toEqual(expect.arrayContaining(['WebSearch', 'WebFetch', 'mcp__docs__lookup']));
  expect(answered.toolResults.join()).toContain(`Found in ${rig.home}.`);
  expect(other.tools.filter((name) => /web|docs/i.test(name))).toEqual([]);
});

test('does the same on Codex, whose newer models call tools from code', async () => {
  ACCOUNTS.codex.install();
  const exec = (input) => ({ tools: [{ name: 'exec', input }] });
  const script = inTurns(
    exec('text(ALL_TOOLS.map(({ name }) => name).join())'),
    exec('await tools.submit_result({ summary: "Changed." })'),
  );
  rig = await openRig('codex', (request) => (request.model === 'gpt-5.5' ? DONE : script(request)), {
    config: 'tools.architect: web, docs\n',
  });
  const settings = ACCOUNTS.codex.home(rig.model.url)['.codex/config.toml'];
  writeFiles(rig.home, {
    '.codex/config.toml': `${settings}\n[mcp_servers.docs]\ncommand = "node"\nargs = ["${SERVER}"]\n`,
  });
  for (const role of ['architect', 'implementer'])
    expect(await rig.call({ route: { role, model: 'gpt-6.2-sol' } })).toEqual(RESULT);
  await rig.call({ route: { role: 'architect' } });
  expect(rig.requests[1].toolResults.join()).toContain('mcp__docs__lookup');
  expect(rig.requests[3].toolResults.join()).not.toMatch(/docs|exec_command/);
  expect(rig.requests[4].tools).toContain('web_search');
});
