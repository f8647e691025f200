import type { Toolbox } from './toolbox.ts';

export const TOOL_SERVER = 'kairos';

export interface McpRequest {
  id?: string | number;
  method?: string;
  params?: { protocolVersion?: string; name?: string; arguments?: unknown };
}

/** The part of MCP that offers tools. The MCP library would add its load time to every run, and bytes to each schema. */
export async function answerMcp(toolbox: Toolbox, { id, method, params }: McpRequest): Promise<object | undefined> {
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
      return answer({ tools: toolbox.definitions });
    case 'tools/call': {
      const { text, failed } = await toolbox.call(params?.name ?? '', params?.arguments);
      return answer({ content: [{ type: 'text', text }], isError: failed });
    }
    default:
      return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } };
  }
}
