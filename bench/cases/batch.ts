import { readFileSync } from 'node:fs';
import { backlog, requestFor } from '../../test/batch/backlog.ts';
import { closeFleets, fleetOf, kill, startTemporal } from '../../test/batch/fleet.ts';
import { descendantsOf } from '../../test/hosts/processes.ts';
import { byTask, closeModels, createScriptedProject, until } from '../../test/support/run.ts';
import { milliseconds } from '../timing.ts';

const REPLY_MS = 6000;
const SLOTS = 2;
const RUNS = 8;
const WAITING = Number(process.env.KAIROS_BENCH_WAITING ?? 1000);

const requests = (count) => Array.from({ length: count }, (_, index) => requestFor(`c${index}`));
const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' ');
/** Its own, and that of the children that have ended. */
const cpuSeconds = (pid) =>
  statOf(pid)
    .slice(11, 15)
    .reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
const megabytes = (pid) => (Number(statOf(pid)[21]) * 4096) / 1e6;

async function runBatch(project, ...args) {
  const { runs, errors, error } = await project.json('batch', ...args);
  if (error || errors.length > 0) throw new Error(error ?? errors[0].error);
  return runs;
}

/** From the first step of any run to the last. */
function secondsOf(project, runs) {
  if (runs.some(({ state }) => state !== 'done')) throw new Error('A run did not finish.');
  const times = runs.flatMap(({ id }) => project.journal(id).slice(2)).map(({ at }) => Date.parse(at));
  return (Math.max(...times) - Math.min(...times)) / 1000;
}

async function throughput(workerCount) {
  const script = byTask(backlog());
  const project = await createScriptedProject(async (request) => ({ ...(await script(request)), delayMs: REPLY_MS }));
  const args = [...requests(RUNS), '--unattended', '--areas', 'all'];
  if (workerCount === 0)
    return { seconds: secondsOf(project, await runBatch(project, ...args, '--parallel', `${SLOTS}`)) };

  const server = await startTemporal();
  const fleet = fleetOf(project, server);
  const workers = [];
  while (workers.length < workerCount) workers.push(await fleet.startWorker(SLOTS));
  const cpu = () => ({
    server: cpuSeconds(server.child.pid),
    workers: workers.reduce((sum, { child }) => sum + cpuSeconds(child.pid), 0),
  });
  const before = cpu();
  const runs = await runBatch(project, ...args, ...fleet.flags);
  const after = cpu();
  const events = server.cli('workflow', 'list').reduce((sum, { historyLength = 0 }) => sum + Number(historyLength), 0);
  const log = project.git('log', '--format=%ae', '--glob=refs/kairos-fleet/runs/*').split('\n');
  await closeFleets();
  return {
    seconds: secondsOf(project, runs),
    serverCpu: (after.server - before.server) / RUNS,
    workerCpu: (after.workers - before.workers) / RUNS,
    events: events / RUNS,
    pushes: log.filter((author) => author === 'kairos@localhost').length / RUNS,
  };
}

/** Without --areas, a run waits at its first gate before any agent. */
async function waitingRuns() {
  const server = await startTemporal();
  const project = await createScriptedProject({}, { 'README.md': '' });
  const fleet = fleetOf(project, server);
  const { child } = await fleet.startWorker(4);
  const idle = descendantsOf(child.pid).length;
  project.write({ '.git/list': requests(WAITING).join('\n') });
  const runs = await runBatch(project, '-f', '.git/list', ...fleet.flags);
  if (runs.some(({ gates }) => gates.length === 0)) throw new Error('A run is not at its gate.');
  const count = (type) =>
    Number(server.cli('workflow', 'count', '-q', `WorkflowType='${type}' AND ExecutionStatus='Running'`).count ?? 0);
  await until(() => count('flow') === 0 && count('run') === WAITING, 'the workflows to rest');
  const rows = [
    {
      measure: `${WAITING} runs at gates: processes that they hold`,
      value: descendantsOf(child.pid).length - idle,
      atMost: 0,
    },
    { measure: `${WAITING} runs at gates: the worker's memory`, value: megabytes(child.pid), unit: 'MB' },
    {
      measure: `${WAITING} runs at gates: status`,
      value: await milliseconds(() => project.kairos('status')),
      unit: 'ms',
    },
    {
      measure: `${WAITING} runs at gates: approve`,
      value: await milliseconds(() => project.kairos('approve', '--run', runs[0].id)),
      unit: 'ms',
    },
  ];
  await kill(child);
  return rows;
}

export default async function batch() {
  try {
    const [local, one, two] = [await throughput(0), await throughput(1), await throughput(2)];
    return [
      {
        measure: `throughput of two workers over one, ${SLOTS} slots each`,
        value: one.seconds / two.seconds,
        unit: 'x',
        atLeast: 1.8,
      },
      {
        measure: 'time on one worker, over the same slots without Temporal',
        value: one.seconds / local.seconds,
        unit: 'x',
      },
      { measure: "a quick fix: the worker's processor time", value: one.workerCpu, unit: 's' },
      { measure: "a quick fix: the server's processor time", value: one.serverCpu, unit: 's' },
      { measure: 'a quick fix: events in the history', value: one.events },
      { measure: 'a quick fix: pushes', value: one.pushes },
      ...(await waitingRuns()),
    ];
  } finally {
    await Promise.all([closeFleets(), closeModels()]);
  }
}
