import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { leanSchema } from './json-schema.ts';
import type { AgentTool } from './types.ts';

export const TOOL_SERVER = 'kairos';

export interface McpRequest {
  id?: string | number;
  method?: string;
  params?: { protocolVersion?: string; name?: string; arguments?: unknown };
}

/** A tool's failure is the model's to deal with, so it comes back as text. */
export async function callTool(tools: AgentTool[], name: string | undefined, input: unknown) {
  try {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) return { text: `There is no tool "${name}".`, failed: true };
    const parsed = tool.input.safeParse(input ?? {});
    if (!parsed.success) return { text: z.prettifyError(parsed.error), failed: true };
    return { text: await tool.call(parsed.data), failed: false };
  } catch (error) {
    return { text: messageOf(error), failed: true };
  }
}

export function describeTools(tools: AgentTool[]) {
  return tools.map(({ name, description, input }) => ({ name, description, inputSchema: leanSchema(input) }));
}

/** The part of MCP that offers tools. The MCP library would add its load time to every run, and bytes to each schema. */
export async function answerMcp(tools: AgentTool[], { id, method, params }: McpRequest): Promise<object | undefined> {
  if (id === undefined) return undefined;
  const answer = (result: object) => ({ jsonrpc: '2.0', id, result });
  switch (method) {
    case 'initialize':
      return answer({
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: TOOL_SERVER, version: '1' },
      });
    case 'ping':
      return answer({});
    case 'tools/list':
      return answer({ tools: describeTools(tools) });
    case 'tools/call': {
      const { text, failed } = await callTool(tools, params?.name, params?.arguments);
      return answer({ content: [{ type: 'text', text }], isError: failed });
    }
    default:
      return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } };
  }
}
