import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { needConda } from '../support/programs.ts';
import { createProject, scratch } from '../support/project.ts';
import { until } from '../support/run.ts';

/** Bundling takes seconds, so the machines share what it makes. */
const bundles = scratch();

const children = new Set();

function owned(child) {
  children.add(child);
  child.once('exit', () => children.delete(child));
  return child;
}

export async function kill(child, signal = 'SIGKILL') {
  if (children.has(child) && child.kill(signal)) await once(child, 'exit');
}

export const closeFleets = () => Promise.all([...children].map((child) => kill(child)));

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A real Temporal server on loopback, whose database outlives it. */
export async function startTemporal() {
  const program = join(needConda('temporal', 'temporalio-cli'), 'temporal');
  const home = scratch();
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const options = { env: { HOME: home }, maxBuffer: Infinity };
  const args = ['--headless', '--ip', '127.0.0.1', '--port', `${port}`, '--db-filename', join(home, 'db')];
  // What is written still outlives the process, which is all that a restart needs.
  args.push('--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=OFF');
  const server = {
    address,
    child: undefined,
    cli: (...words) =>
      JSON.parse(execFileSync(program, [...words, '--address', address, '--output', 'json'], options).toString()),
    async start() {
      server.child = owned(spawn(program, ['server', 'start-dev', ...args], { ...options, stdio: 'ignore' }));
      const probe = ['operator', 'namespace', 'describe', '--namespace', 'default', '--address', address];
      await until(() => spawnSync(program, probe, options).status === 0, 'the Temporal server');
    },
  };
  await server.start();
  return server;
}

/** Gives a scripted project a private remote for its runs, and makes further machines with a clone each. */
export function fleetOf(project, { address }, settings = '') {
  const remote = scratch();
  project.git('init', '-q', '--bare', remote);
  project.git('remote', 'add', 'fleet', remote);
  project.git('push', '-q', 'fleet', 'main');
  project.write({ '.git/kairos/config': settings });

  /** It has its own home and state directory, and finds the fleet by its settings. */
  function machine(env = {}) {
    const { HOME: _home, ...shared } = project.env;
    const other = createProject({}, { commit: false, env: { ...shared, ...env } });
    mkdirSync(join(other.home, '.local/state/kairos'), { recursive: true });
    symlinkSync(bundles, join(other.home, '.local/state/kairos/workflows'));
    other.git('remote', 'add', 'fleet', remote);
    other.git('pull', '-q', 'fleet', 'main');
    other.write({ '.git/kairos/config': `temporal: ${address}\ntemporal-remote: fleet\n${settings}` });
    const json = (...args) => other.kairos(...args, '--json').then(({ code, json: value }) => ({ ...value, code }));
    return Object.assign(other, { json });
  }

  async function startWorker(slots, on = machine(), ...flags) {
    const worker = on.start(['worker', '--parallel', `${slots}`, ...flags]);
    owned(worker.child);
    const name = await until(() => {
      if (worker.child.exitCode !== null) throw new Error(worker.output());
      return /Worker (\S+) is ready/.exec(worker.output())?.[1];
    }, 'a worker');
    return { ...worker, name, machine: on };
  }

  return { remote, flags: ['--temporal', address, '--remote', 'fleet'], machine, startWorker };
}

/** Every event of every workflow, as text, with the payloads decoded. */
export function wholeHistory(server) {
  const decoded = (key, value) => (key === 'data' ? Buffer.from(value, 'base64').toString() : value);
  return server
    .cli('workflow', 'list')
    .map(({ execution }) => server.cli('workflow', 'show', '-w', execution.workflowId, '-r', execution.runId))
    .map((history) => JSON.stringify(history, decoded))
    .join('\n');
}
