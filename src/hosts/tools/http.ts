import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerMcp, type McpRequest } from './mcp.ts';
import type { Toolbox } from './toolbox.ts';

/** Serves tools over MCP on loopback until `over` aborts. Only who is told the address can call them. */
export async function serveTools(toolbox: Toolbox, over: AbortSignal): Promise<URL> {
  const path = `/${randomUUID()}`;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.url !== path) return response.writeHead(404).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const answer = await answerMcp(toolbox, (await json(request)) as McpRequest);
    if (!answer) return response.writeHead(202).end();
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  }

  const server = createServer(
    (request, response) => void serve(request, response).catch(() => response.writeHead(400).end()),
  );
  await once(server.listen({ port: 0, host: '127.0.0.1', signal: over }), 'listening', { signal: over });
  over.addEventListener('abort', () => server.closeAllConnections());
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
}
