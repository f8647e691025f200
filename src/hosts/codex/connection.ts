import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { KairosError } from '../../lib/errors.ts';

interface Message {
  id?: number | string;
  method?: string;
  params?: never;
  result?: never;
  error?: { message: string };
}

/** A handler for each JSON-RPC method. For a request, its return value is sent as the response. */
export type Handlers = Record<string, (params: never) => unknown>;

export interface Connection {
  request<T>(method: string, params: object): Promise<T>;
  notify(method: string): void;
}

/** The app server's JSON-RPC, one message a line. A request with no handler, as for an approval, is refused. */
export function connect(
  child: ChildProcessWithoutNullStreams,
  handlers: Handlers,
  onFault: (error: unknown) => void,
): Connection {
  const waiting = new Map<Message['id'], (message: Message) => void>();
  const send = (message: object) => void child.stdin.write(`${JSON.stringify(message)}\n`);

  async function receive(line: string): Promise<void> {
    // A launcher in front of the program may print lines of its own.
    if (!line.startsWith('{')) return;
    const message: Message = JSON.parse(line);
    const { id, method, params } = message;
    if (method === undefined) return waiting.get(id)?.(message);
    const result = await handlers[method]?.(params as never);
    if (id !== undefined) send(result ? { id, result } : { id, error: { code: -32601, message: 'Not allowed' } });
  }
  createInterface({ input: child.stdout }).on('line', (line) => void receive(line).catch(onFault));

  return {
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const id = waiting.size;
        waiting.set(id, ({ result, error }) =>
          error ? reject(new KairosError(`Codex refused ${method}: ${error.message}`)) : resolve(result as never),
        );
        send({ id, method, params });
      }),
    notify: (method) => send({ method }),
  };
}
