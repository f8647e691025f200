import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { SAMPLE } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';

test('on a terminal, install shows a difference and asks, and offers the default agent', async () => {
  const theirs = '.claude/agents/pm-agent.md';
  const project = createProject({
    ...SAMPLE,
    [theirs]: 'Mine.\n',
    '.mcp.json': '{ "mcpServers": { "kairos": { "command": "old" } } }',
  });
  const terminal = inTerminal(project, ['install', 'claude', '--copy']);
  await terminal.shows(/"old"[^]*Make these changes\? \[y\/N]/);
  terminal.type('y');
  await terminal.shows(/-Mine\.[^]*Replace them\? \[y\/N]/);
  terminal.type('');
  await terminal.shows(/default agent.*\[y\/N]/);
  terminal.type('y');
  await terminal.shows(/Kept your own 1 file[^]*exit 0/);
  expect(project.read(theirs)).toBe('Mine.\n');
  expect(project.read('.mcp.json')).not.toContain('"old"');
  expect(JSON.parse(project.read('.claude/settings.local.json'))).toMatchObject({
    agent: 'orchestrator-agent',
    hooks: {},
  });
});
