import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeWithEngine } from '../../lib/processes.ts';
import { removePaths } from '../disk.ts';
import type { Repo } from '../../lib/repo.ts';
import { type SandboxServer, startSandboxServer } from '../sandbox/server.ts';
import { type FileAccess, type FileRules, fileRules } from '../sandbox/files.ts';
import { forwardPorts, type Service } from '../sandbox/services.ts';
import type { CommandResult } from '../types.ts';
import { programFolders, requireBash } from './environment.ts';
import { type Execution, execute } from './execute.ts';
import { quote } from './quote.ts';

export interface Access extends Omit<FileAccess, 'programs'> {
  hosts: string[];
  services: Service[];
}

export interface Job extends Execution {
  /** Its PATH. */
  programs: string[];
  temporary: string;
  /** What the sandbox lets it do. Without it, the command runs outside the sandbox. */
  access?: Access;
}

export interface Outcome extends CommandResult {
  refusedHosts: string[];
  /** What it could see. Absent outside the sandbox. */
  files?: FileRules;
}

/** Runs commands, and owns the processes and temporary folders that they need. */
export interface Shell {
  /** Aborts at `close`. */
  signal: AbortSignal;
  temporaryFolder(): string;
  /** Starts the sandbox ahead of the first command. */
  warmUp(hosts: string[]): void;
  run(job: Job): Promise<Outcome>;
  close(): Promise<void>;
}

function createTemporaryRoot(): { path: string; remove(): Promise<void> } {
  // Sockets are made here, and the path of one may be only about 100 bytes long.
  const parent = /^[\w/.-]{1,24}$/.test(tmpdir()) ? tmpdir() : '/tmp';
  const path = realpathSync(mkdtempSync(join(parent, 'kairos-')));
  const release = removeWithEngine(path);
  return { path, remove: () => removePaths([path]).then(release) };
}

export function openShell(repo: Repo | undefined): Shell {
  const closing = new AbortController();
  const servers = new Map<string, SandboxServer>();
  const running = new Set<Promise<Outcome>>();
  let root: ReturnType<typeof createTemporaryRoot> | undefined;
  const temporaryRoot = () => (root ??= createTemporaryRoot()).path;
  const temporaryFolder = () => mkdtempSync(join(temporaryRoot(), 't'));

  function serverFor(hosts: string[]): SandboxServer {
    closing.signal.throwIfAborted();
    const known = servers.get(hosts.join());
    const server = known?.isAlive() ? known : startSandboxServer(temporaryRoot(), hosts);
    servers.set(hosts.join(), server);
    return server;
  }

  async function run({ access, programs, temporary, ...job }: Job): Promise<Outcome> {
    requireBash();
    // The outer shell is not sandboxed, so only the inner one gets the checkout's folder and PATH.
    const script = [
      ...(access && process.platform === 'darwin'
        ? [`export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djava.io.tmpdir=${temporary}"`]
        : []),
      'command=$KAIROS_COMMAND PATH=$KAIROS_PATH; unset KAIROS_COMMAND KAIROS_PATH',
      `cd ${quote(job.cwd)} && export TMPDIR=${quote(temporary)} && eval "$command"`,
    ];
    const inner = { KAIROS_COMMAND: job.script, KAIROS_PATH: programs.join(':') };
    const env = { ...job.env, ...inner, KAIROS_AGENT: '1', PATH: programFolders().join(':') };
    const execution = { ...job, env, signal: AbortSignal.any([job.signal, closing.signal]) };
    if (!access) return { ...(await execute({ ...execution, script: script.join('\n') })), refusedHosts: [] };

    const server = serverFor(access.hosts);
    const relays = temporaryFolder();
    const sockets = access.services.filter((service) => typeof service === 'string');
    const ports = await forwardPorts(
      relays,
      access.services.filter((service) => typeof service === 'number'),
    );
    try {
      const id = randomUUID();
      const writable = [...access.writable, temporary];
      const readable = [...access.readable, ...sockets, server.folder, relays];
      const rules = fileRules(repo, { ...access, writable, readable, programs: [...programs, ...programFolders()] });
      const wrapped = await server.wrap(id, [...ports.script, ...script].join('\n'), rules, [...writable, ...sockets]);
      const result = await execute({ ...execution, script: wrapped });
      const refused = (await server.finish(id)).flatMap((line) => /network-outbound (\S+):\d+/.exec(line)?.[1] ?? []);
      return { ...result, refusedHosts: [...new Set(refused)], files: rules };
    } finally {
      ports.close();
      rmSync(relays, { recursive: true, force: true });
    }
  }

  return {
    signal: closing.signal,
    temporaryFolder,
    warmUp: serverFor,
    run(job) {
      const outcome = run(job).finally(() => running.delete(outcome));
      running.add(outcome);
      return outcome;
    },
    async close() {
      closing.abort();
      await Promise.allSettled(running);
      for (const server of servers.values()) server.close();
      await root?.remove();
    },
  };
}
