import { once } from 'node:events';
import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import type { EditorOptions } from '../editor/host-editor.ts';
import { SERVER } from '../editor/names.ts';
import { KairosError, messageOf } from '../lib/errors.ts';
import { agentToolDefinitions, forward } from './agent-tools.ts';
import type { Ask } from './forms.ts';
import type { Turn } from './relay.ts';
import type { Runs } from './runs.ts';
import { relayTools } from './tools.ts';

/** The longest delay that a timer accepts. A gate's form has no time limit. */
const FOREVER_MS = 2 ** 31 - 1;
const HEARTBEAT_MS = 10_000;

const asResult = (text: string, isError = false): CallToolResult => ({ content: [{ type: 'text', text }], isError });

function turnOf(server: McpServer, { mcpReq }: ServerContext): Turn {
  const { signal, _meta: { progressToken } = {} } = mcpReq;
  const ask: Ask = async (form, closed = signal) => {
    // A form that fails or is withdrawn counts as unanswered.
    const reply = await mcpReq.elicitInput(form, { signal: closed, timeout: FOREVER_MS }).catch(() => undefined);
    return reply?.action === 'accept' ? reply.content : undefined;
  };
  let progress = 0;
  let message = 'Working';
  return {
    signal,
    ask: server.server.getClientCapabilities()?.elicitation?.form ? ask : undefined,
    progress(line = message) {
      message = line;
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
    },
  };
}

/** Serves the engine to the editor that started this process, until it leaves. */
export async function serve(options: EditorOptions): Promise<void> {
  const server = new McpServer({ name: SERVER, version });
  // An editor waits only so long for a server, and most sessions start no run, so the engine loads when it is needed.
  let opened: Promise<Runs> | undefined;
  const runs = () => (opened ??= import('./runs.ts').then(({ openRuns }) => openRuns(options)));

  const answering =
    (answer: (input: Record<string, unknown>, turn: Turn) => Promise<CallToolResult>) =>
    async (input: Record<string, unknown>, context: ServerContext) => {
      const turn = turnOf(server, context);
      // Some editors time a call out unless it reports progress.
      const heartbeat = setInterval(turn.progress, HEARTBEAT_MS);
      try {
        return await answer(input, turn);
      } catch (error) {
        return asResult(
          [messageOf(error), error instanceof KairosError && error.hint].filter(Boolean).join('\n'),
          true,
        );
      } finally {
        clearInterval(heartbeat);
      }
    };

  for (const tool of relayTools(runs, options.host === 'claude')) {
    const handler = answering(async (input, turn) => asResult(await tool.call(input, turn)));
    const _meta = tool.isHidden ? { ui: { visibility: ['app'] } } : undefined;
    server.registerTool(tool.name, { description: tool.description, inputSchema: tool.input, _meta }, handler);
  }
  for (const { name, description, input: inputSchema } of agentToolDefinitions()) {
    const handler = answering((input) => forward(name, input));
    server.registerTool(name, { description, inputSchema }, handler);
  }

  await server.connect(new StdioServerTransport());
  await Promise.race([
    once(process.stdin, 'end'),
    ...['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => once(process, name)),
  ]);
  await (await opened)?.close();
  await server.close();
}
