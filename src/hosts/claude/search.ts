import * as z from 'zod';
import type { AgentCall, AgentTool } from '../../engine/host.ts';
import { fileTools } from '../tools/files.ts';

/** Our search tools, under the names that Claude knows. The host's own would add about 900 tokens to every conversation. */
export function searchTools(call: AgentCall): AgentTool[] {
  return fileTools(call).flatMap((tool): AgentTool[] => {
    if (tool.name === 'search') return [{ ...tool, name: 'Grep' }];
    if (tool.name !== 'list') return [];
    const input = z.object({ pattern: z.string(), path: tool.input.shape.path });
    return [{ ...tool, name: 'Glob', input, call: ({ pattern, path }) => tool.call({ glob: pattern, path }) }];
  });
}
