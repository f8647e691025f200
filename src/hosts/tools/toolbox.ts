import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { leanSchema } from '../json-schema.ts';
import type { AgentTool } from '../../engine/host.ts';

export interface ToolAnswer {
  text: string;
  failed: boolean;
}

/** Tools in the form that every host takes: JSON schemas, and answers that are text even for a failure. */
export interface Toolbox {
  definitions: { name: string; description: string; inputSchema: Record<string, unknown> }[];
  call(name: string, input: unknown): Promise<ToolAnswer>;
}

export function toolboxOf(tools: AgentTool[]): Toolbox {
  return {
    definitions: tools.map(({ name, description, input }) => ({ name, description, inputSchema: leanSchema(input) })),
    async call(name, input) {
      const tool = tools.find((candidate) => candidate.name === name);
      if (!tool) return { text: `There is no tool "${name}".`, failed: true };
      const parsed = tool.input.safeParse(input ?? {});
      if (!parsed.success) return { text: z.prettifyError(parsed.error), failed: true };
      try {
        return { text: await tool.call(parsed.data), failed: false };
      } catch (error) {
        return { text: messageOf(error), failed: true };
      }
    },
  };
}
