import { homedir } from 'node:os';
import { join } from 'node:path';
import type { McpServerConfig } from '@anthropic-ai/claude-agent-sdk';
import * as z from 'zod';
import { UsageError } from '../../lib/errors.ts';
import { suggest } from '../../lib/nearest.ts';
import { readJsonFile } from '../json-file.ts';

const Server = z.looseObject({ command: z.string().optional(), args: z.array(z.string()).optional() });
const UserConfig = z.object({ mcpServers: z.record(z.string(), Server).default({}) });

/** The named servers from among those that the user has added to Claude Code for all projects. */
export function userServers(names: string[]): Record<string, McpServerConfig> {
  if (names.length === 0) return {};
  const known =
    readJsonFile(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'), UserConfig)?.mcpServers ?? {};
  const entries = names.map((name) => {
    const server = known[name];
    if (!server) {
      throw new UsageError(
        `Claude Code has no MCP server "${name}". ${suggest(name, ['web', ...Object.keys(known)])}`,
        `Add it: claude mcp add --scope user ${name} …`,
      );
    }
    if (!server.command) return [name, server];
    // Started in the worktree, `npx` and the like would run what an agent wrote, outside the sandbox.
    const args = ['-c', 'cd && exec "$@"', 'sh', server.command, ...(server.args ?? [])];
    return [name, { ...server, command: '/bin/sh', args }];
  });
  return Object.fromEntries(entries);
}
