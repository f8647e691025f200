import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import type { RequestOptions } from 'node:http';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { programFolders, variablesMatching } from '../workspace/commands/environment.ts';
import { quote } from '../workspace/commands/quote.ts';
import type { Repo } from '../lib/repo.ts';
import { type SandboxServer, startSandboxServer } from '../workspace/sandbox/server.ts';
import { fileRules } from '../workspace/sandbox/files.ts';
import { forwardPorts } from '../workspace/sandbox/services.ts';
import type { HostSession } from './session.ts';

/** All that an agent program may reach: its provider, its own login and state, and nothing of the project. */
export interface Policy {
  hosts: string[];
  /** Local ports that it may connect to: a local model's, and that of our tools. */
  ports: number[];
  writable: string[];
  readable: string[];
  variables: string[];
  /** A port on which the program listens for us. */
  listens?: number;
  /** The program connects to nothing before its first input, so it can start while ports are being forwarded. */
  waitsForInput?: boolean;
}

const ORDINARY =
  /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|XDG_\w+_HOME|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_(offline|registry)|VOLTA_HOME|(ASDF|MISE)_\w*DIR)$/i;

/** Sorts needs as people write them: `api.example.com`, `localhost:11434`, a URL, `~/.agent`, `AGENT_KEY`, `AGENT_*`. */
export function policyOf(needs: string[], readable: string[] = []): Policy {
  const policy: Policy = { hosts: [], ports: [], writable: [], readable, variables: [] };
  for (const need of new Set(needs)) {
    const url = URL.parse(need.includes('://') ? need : `https://${need}`);
    if (/^~?\//.test(need)) policy.writable.push(need.replace(/^~/, homedir()));
    else if (/^[A-Z\d_*]+$/.test(need)) policy.variables.push(need.replaceAll('*', '\\w*'));
    else if (!url) continue;
    else if (/^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname))
      policy.ports.push(Number(url.port || (url.protocol === 'http:' ? 80 : 443)));
    else policy.hosts.push(decodeURIComponent(url.hostname));
  }
  return policy;
}

export const environmentUnder = ({ variables }: Policy) => ({
  ...variablesMatching(ORDINARY),
  ...variablesMatching(new RegExp(`^(${variables.join('|')})$`)),
});

const servers = new Map<string, SandboxServer>();
let temporary: string | undefined;

function temporaryRoot(): string {
  if (temporary) return temporary;
  // It holds sockets, whose paths must be short.
  const folder = realpathSync(mkdtempSync('/tmp/kairos-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return (temporary = folder);
}

/** Each list of hosts has its own server, so that no other program can reach a provider's address. */
export function serverFor({ hosts }: Policy): SandboxServer {
  const known = servers.get(hosts.join());
  const server = known?.isAlive() ? known : startSandboxServer(temporaryRoot(), hosts);
  servers.set(hosts.join(), server);
  return server;
}

export interface Confined {
  command: [string, ...string[]];
  /** Where to reach the port on which it listens. */
  address: RequestOptions;
  /** The hosts that the sandbox kept the program from. */
  refusedHosts: () => Promise<string[]>;
}

export function unconfined(command: Confined['command'], { listens }: Policy): Confined {
  return { command, address: { host: '127.0.0.1', port: listens }, refusedHosts: async () => [] };
}

/** A command that runs a program in the sandbox, under a policy. */
export async function confine(
  command: [string, ...string[]],
  policy: Policy,
  { scratch, over }: HostSession,
  repo?: Repo,
): Promise<Confined> {
  const server = serverFor(policy);
  const relays = mkdtempSync(join(temporaryRoot(), 'r'));
  const ports = await forwardPorts(relays, policy.ports);
  const id = randomUUID();
  let refused: Promise<string[]> | undefined;
  const finish = () => (refused ??= server.finish(id));
  const release = () => {
    ports.close();
    rmSync(relays, { recursive: true, force: true });
  };
  if (over.aborted) release();
  over.addEventListener('abort', () => void finish().then(release));

  const rules = fileRules(repo, {
    writable: [scratch, relays, ...policy.writable],
    readOnly: [],
    readable: [...policy.readable, server.folder],
    programs: programFolders(),
    // An argument may name the script that an interpreter is to run.
    otherPrograms: [process.execPath, ...command.filter(isAbsolute)],
  });
  // On Linux the program has a loopback of its own.
  const socketPath = policy.listens && process.platform === 'linux' ? join(relays, 'back') : undefined;
  const reverseRelay = socketPath
    ? [`(socat UNIX-LISTEN:${socketPath} TCP:127.0.0.1:${policy.listens},nodelay >/dev/null 2>&1 &)`]
    : [];
  const opensLater = policy.waitsForInput && ports.script.length > 0;
  const input = opensLater ? ` < <(${ports.script.join('; ')}; exec cat)` : '';
  const script = [
    ...reverseRelay,
    ...(opensLater ? [] : ports.script),
    // By default private addresses bypass the sandbox's proxy and are unreachable, but a team's model may be at one.
    'export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1',
    `cd ${quote(scratch)} && TMPDIR=${quote(scratch)} exec ${command.map(quote).join(' ')}${input}`,
  ];
  return {
    command: ['/bin/sh', '-c', await server.wrap(id, script.join('\n'), rules, [scratch])],
    address: socketPath ? { socketPath } : unconfined(command, policy).address,
    refusedHosts: async () => [
      ...new Set((await finish()).flatMap((line) => /network-outbound (\S+):\d+/.exec(line)?.[1] ?? [])),
    ],
  };
}
