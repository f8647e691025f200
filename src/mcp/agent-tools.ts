import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { BRIEFING, briefingIdIn, openCallOf } from '../editor/briefings.ts';
import { hasCode, KairosError } from '../lib/errors.ts';
import { asBase64 } from '../hosts/attachments.ts';
import { fileTools } from '../hosts/tools/files.ts';
import type { AgentCall, AgentTool } from '../engine/host.ts';
import { packagesTool, runTool } from '../steps/agent/tools.ts';
import { MORE } from './parts.ts';

type Definition = Omit<AgentTool, 'call'>;

const NO_CALL = 'No call waits for this: it has ended, or the file or token is wrong. Stop now.';

/** An editor lists its tools once, before any call exists. Each call then serves those that its role has. */
export function agentToolDefinitions(): Definition[] {
  const unbound = undefined as never;
  const anyObject = z.looseObject({}).nullish();
  const withToken: Definition[] = [
    ...fileTools({ mayWrite: () => false } as unknown as AgentCall),
    runTool(unbound, unbound),
    packagesTool(unbound, undefined, unbound),
    { name: MORE, description: 'Gives the rest of a long answer, or waits for a slow one.', input: z.object({}) },
    {
      name: 'submit_result',
      description: 'Gives your result, in the form that your briefing sets, and ends your work.',
      input: z.object({ result: anyObject, blocked: anyObject }),
    },
  ];
  return [
    {
      name: BRIEFING,
      description: 'Opens the briefing file of a Kairos agent.',
      input: z.object({ file: z.string(), token: z.string().optional().describe('Your last token, if you have one') }),
    },
    ...withToken.map((tool) => ({ ...tool, input: z.object({ token: z.string(), ...tool.input.shape }) })),
  ];
}

/** Passes a tool call to the run's holder. Some editors start a server of its own for each subagent. */
export async function forward(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
  const id = briefingIdIn(name === BRIEFING ? input.file : input.token);
  const openCall = id && openCallOf(id);
  if (!openCall) throw new KairosError(NO_CALL);
  try {
    const body = JSON.stringify({ id: 1, method: 'tools/call', params: { name, arguments: input } });
    const [response] = await once(request(openCall.url, { method: 'POST', agent: false }).end(body), 'response');
    const { result } = (await json(response)) as { result: CallToolResult };
    for (const image of name === BRIEFING && !result.isError ? openCall.images : [])
      result.content.push({ type: 'image', mimeType: image.mediaType, data: asBase64(image) });
    return result;
  } catch (error) {
    throw hasCode(error, 'ECONNREFUSED', 'ECONNRESET') ? new KairosError(NO_CALL) : error;
  }
}
