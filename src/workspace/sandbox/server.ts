import { mkdtempSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { KairosError } from '../../lib/errors.ts';
import { killGroup, spawnOwned } from '../../lib/processes.ts';
import { programFolders, variablesMatching } from '../commands/environment.ts';
import type { FileRules } from './files.ts';
import { withExtraMounts, libraryRules } from './platforms.ts';

/**
 * Runs the sandbox library in a child process. The library allows one network policy per process, writes to its working
 * folder, takes over SIGINT and leaves `socat` running after a crash; here all of that stays in one process group.
 */
export interface SandboxServer {
  /** Holds the socket of its proxy, which commands must be able to read. */
  folder: string;
  isAlive(): boolean;
  /** A shell command that runs `script` in the sandbox. */
  wrap(id: string, script: string, rules: FileRules, sockets: string[]): Promise<string>;
  /** Cleans up after a command, and gives the connections that the proxy refused it. */
  finish(id: string): Promise<string[]>;
  close(): void;
}

const PROGRAM = `
import { createInterface } from 'node:readline';
const { SandboxManager: sandbox } = await import(process.argv[1]);
const config = JSON.parse(process.argv[2]);
await sandbox.initialize(config);
const methods = {
  wrap(commandId, script, filesystem, allowUnixSockets) {
    sandbox.updateConfig({ ...config, network: { ...config.network, allowUnixSockets } });
    return sandbox.wrapWithSandbox(script, undefined, { filesystem }, undefined, { commandId });
  },
  finish(commandId) {
    sandbox.cleanupAfterCommand();
    return sandbox.getSandboxViolationStore().getViolationsForCommand(commandId).map(({ line }) => line);
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  console.log(JSON.stringify(await methods[method](...args)));
}`;

function configFor(hosts: string[]): SandboxRuntimeConfig {
  return {
    network: {
      allowedDomains: hosts,
      deniedDomains: [],
      allowLocalBinding: true,
      // Linux can't allow sockets by path, so there the machine's own are hidden from the file system instead.
      allowAllUnixSockets: process.platform === 'linux',
    },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    allowPty: true,
    // The library would search its working folder, which is empty.
    ripgrep: { command: 'true' },
  };
}

export function startSandboxServer(temporary: string, hosts: string[]): SandboxServer {
  const folder = mkdtempSync(join(temporary, 'net'));
  const library = pathToFileURL(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime')).href;
  const env = { ...variablesMatching(/^(HOME|(https?|no)_proxy)$/i), PATH: programFolders().join(':'), TMPDIR: folder };
  const args = ['--input-type=module', '--eval', PROGRAM, library, JSON.stringify(configFor(hosts))];
  const child = spawnOwned(process.execPath, args, { cwd: folder, env });

  // The child answers requests in order. It keeps our process alive only while a request is pending.
  const waiting: { resolve(answer: unknown): void; reject(error: Error): void }[] = [];
  const handles = [child, ...[child.stdin, child.stdout, child.stderr].map((pipe) => pipe as Socket)];
  const holdEngine = () => handles.forEach((handle) => (waiting.length > 0 ? handle.ref() : handle.unref()));
  let errors = '';
  let failure: Error | undefined;
  child.stdin.on('error', () => {});
  child.stderr.on('data', (chunk) => (errors += chunk));
  createInterface({ input: child.stdout }).on('line', (line) => {
    waiting.shift()?.resolve(JSON.parse(line));
    holdEngine();
  });
  child.on('error', (error) => (errors += error.message));
  child.on('close', () => {
    const cause = /^\w*Error: (.*)/m.exec(errors)?.[1] ?? (errors.trim() || 'its process ended');
    failure = new KairosError(`The sandbox failed: ${cause}`, 'Check this machine: kairos doctor');
    for (const request of waiting.splice(0)) request.reject(failure);
  });
  holdEngine();

  const ask = <T>(...request: unknown[]) =>
    new Promise<T>((resolve, reject) => {
      if (failure) return reject(failure);
      waiting.push({ resolve, reject });
      holdEngine();
      child.stdin.write(`${JSON.stringify(request)}\n`);
    });
  return {
    folder,
    isAlive: () => failure === undefined,
    wrap: async (id, script, rules, sockets) =>
      withExtraMounts(await ask('wrap', id, script, libraryRules(rules), sockets), rules, folder),
    finish: (id) => ask<string[]>('finish', id).catch(() => []),
    close: () => killGroup(child),
  };
}
