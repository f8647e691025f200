import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { stateDirectory } from '../../lib/paths.ts';
import { quote } from '../commands/quote.ts';
import { safeName } from '../names.ts';
import { withLock } from '../lock.ts';

/** A port of this machine, or the path of a socket. */
export type Service = number | string;

/** Runs `work` while holding a lock on each service, so that two test suites never use one database at once. */
export function inTurn<T>(services: Service[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const [first, ...others] = [...new Set(services.map(String))].sort();
  if (first === undefined) return work();
  return withLock(join(stateDirectory(), 'services', safeName(first)), () => inTurn(others, signal, work), signal);
}

async function relay(socketPath: string, port: number): Promise<Server> {
  const server = createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ host: 'localhost', port, allowHalfOpen: true, autoSelectFamily: true, noDelay: true });
    pipeline(inside, outside, inside, () => {});
  });
  await once(server.listen(socketPath), 'listening');
  return server;
}

/**
 * On Linux a command has a loopback of its own. Gives the shell lines that make the machine's ports answer there,
 * through sockets in `folder`.
 */
export async function forwardPorts(folder: string, ports: number[]): Promise<{ script: string[]; close(): void }> {
  const forwarded = process.platform === 'linux' ? [...new Set(ports)] : [];
  const servers = await Promise.all(forwarded.map((port) => relay(join(folder, String(port)), port)));
  const script = forwarded.flatMap((port) => {
    const listen = (address: string) =>
      `(socat -t 60 ${address},fork,reuseaddr,nodelay,backlog=512 UNIX-CONNECT:${quote(join(folder, String(port)))} >/dev/null 2>&1 &)`;
    const listening = `:${port.toString(16).toUpperCase().padStart(4, '0')} 0*:0000 0A`;
    return [
      listen(`TCP6-LISTEN:${port},ipv6only=1`),
      listen(`TCP4-LISTEN:${port}`),
      `for _ in {1..500}; do grep -q '${listening}' /proc/net/tcp && break; sleep 0.01; done`,
    ];
  });
  return { script, close: () => servers.forEach((server) => server.close()) };
}
