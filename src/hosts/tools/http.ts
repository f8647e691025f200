import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerMcp, type McpRequest } from './mcp.ts';
import type { Toolbox } from './toolbox.ts';

const KEEP_ALIVE_MS = 20_000;

/** Serves tools over MCP on loopback until `over` aborts. The address holds a secret, so nobody else can call them. */
export async function serveTools(toolbox: Toolbox, over: AbortSignal): Promise<URL> {
  const path = `/${randomUUID()}`;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.url !== path) return response.writeHead(404).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = (await json(request)) as McpRequest;
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json' });
    // Clients give up on a connection that is quiet for minutes, and JSON may start with spaces.
    const keepAlive = setInterval(() => response.write(' '), KEEP_ALIVE_MS).unref();
    response.once('close', () => clearInterval(keepAlive));
    const answer = await answerMcp(toolbox, message);
    clearInterval(keepAlive);
    return response.end(JSON.stringify(answer));
  }

  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen({ port: 0, host: '127.0.0.1', signal: over }), 'listening', { signal: over });
  over.addEventListener('abort', () => server.closeAllConnections());
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
}
