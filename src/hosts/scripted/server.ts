import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../lib/errors.ts';
import { anthropic } from './anthropic.ts';
import type { Refusal, Script, ScriptedRequest, WireFormat } from './script.ts';

export type { Reply, Script, ScriptedRequest } from './script.ts';

export interface ScriptedModel {
  url: string;
  /** With this in its environment, Kairos talks to the script and looks for no account. */
  env: Record<string, string>;
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** No host tries this status again, or takes it as a reason to change the model. */
const SCRIPT_FAILED = 402;

function refuse(response: ServerResponse, { status, retryAfter, message }: Refusal): void {
  const type = ERROR_TYPES[status] ?? 'api_error';
  if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type, code: status, message: message ?? type } }));
}

function stream(response: ServerResponse, events: object[]): void {
  const name = (event: object) => ('type' in event ? `event: ${String(event.type)}\n` : '');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `${name(event)}data: ${JSON.stringify(event)}\n\n`).join(''));
}

/** A model on loopback whose replies come from a function, for the real agent programs to talk to. */
export async function startScriptedModel(script: Script, formats: WireFormat[] = [anthropic]): Promise<ScriptedModel> {
  const requests: ScriptedRequest[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split('?')[0] ?? '';
    const format = formats.find((candidate) => candidate.serves(path));
    if (!format) return refuse(response, { status: 404 });
    const raw = await buffer(incoming);
    const body: unknown = JSON.parse(raw.toString());
    const conversation = format.read(body as never, path);
    const role = [...`${conversation.system}\n${conversation.brief}`.matchAll(/^Role: (.*)$/gm)].at(-1)?.[1] ?? '';
    const task = [...conversation.message.matchAll(/^Task: ([\w-]+)$/gm)].at(-1)?.[1] ?? '';
    const opened = requests.filter((earlier) => earlier.role === role && earlier.task === task && earlier.turn === 0);
    const call = conversation.turn === 0 ? opened.length : opened.length - 1;
    const request = { ...conversation, role, task, call, bytes: raw.length, body };
    requests.push(request);

    const reply = await script(request);
    if (!reply) throw new Error(`no reply for role "${role}", task "${task}", turn ${request.turn}`);
    if ('hang' in reply) return;
    if ('status' in reply) return refuse(response, reply);
    if (reply.delayMs) await setTimeout(reply.delayMs, undefined, { ref: false });
    const estimate = { input: Math.ceil(raw.length / 4), output: Math.ceil(JSON.stringify(reply).length / 4) };
    stream(response, format.events(reply, { ...estimate, cacheWrite: 0, cacheRead: 0, ...reply.usage }, request));
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) =>
      refuse(response, { status: SCRIPT_FAILED, message: `The script failed: ${messageOf(error)}` }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: { KAIROS_SCRIPTED_MODEL: url },
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
