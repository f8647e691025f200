import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { KairosError, messageOf } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import { plural } from '../../lib/format.ts';
import { packageRoot, repoStateDirectory, stateDirectory } from '../../lib/paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import { tryLock } from '../../workspace/lock.ts';
import { digest } from '../../workspace/names.ts';
import type { Fleet } from '../fleet.ts';
import { workerQueue } from '../protocol.ts';
import { connectionOptions, namespace, sdk, sdkPath, unreachable, withClient } from '../sdk.ts';
import { holdingCodec } from './codec.ts';
import { HEARTBEAT_MS, type WorkerContext } from './context.ts';
import { openHolds } from './hold.ts';
import { openFlowRunner } from './playback.ts';

/** The workflows, joined to the installed SDK's runtime. That takes seconds, so it is done once for each version. */
async function workflowBundle(): Promise<{ code: string }> {
  const workflowsPath = join(packageRoot, 'dist', 'workflows.mjs');
  const runtime = sdkPath('workflow');
  const sources = [workflowsPath, join(runtime, 'package.json'), join(sdkPath('worker'), 'package.json')];
  const cached = join(stateDirectory(), 'workflows', `${digest(sources.map(readText))}.js`);
  const code = readText(cached);
  if (code) return { code };

  const { bundleWorkflowCode, DefaultLogger } = sdk('worker');
  const bundle = await bundleWorkflowCode({
    workflowsPath,
    logger: new DefaultLogger('ERROR'),
    webpackConfigHook(configuration) {
      configuration.resolve?.modules?.push(join(runtime, '..', '..'));
      return configuration;
    },
  });
  writeFile(cached, bundle.code);
  return bundle;
}

/** In effect no limit, since this process queues steps and returning runs itself. */
const MOST_OWN_ACTIVITIES = 10_000;
/** A waiting run's workflow is short, and quick to read again. */
const CACHED_RUNS = 50;
/** How long a workflow's next task waits for the worker that has it cached. */
const STICKY_MS = 2_000;
const GRACE_MS = 10_000;

/** It is kept beside the worktrees, so that a restarted worker gets its own runs back. */
function workerName(repo: Repo): string {
  const path = join(repoStateDirectory(repo), 'worker');
  if (!readText(path)) writeFile(path, `${hostname().split('.')[0]}-${randomUUID().slice(0, 6)}`);
  return readText(path) ?? '';
}

async function serve(worker: WorkerContext, slots: number): Promise<void> {
  const { name, fleet, codec, say } = worker;
  const { DefaultLogger, NativeConnection, Runtime, Worker } = sdk('worker');
  Runtime.install({
    logger: new DefaultLogger('ERROR', ({ message, meta }) =>
      say(`Temporal: ${message}${meta?.error ? `: ${messageOf(meta.error)}` : ''}`),
    ),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const connection = await NativeConnection.connect(connectionOptions(fleet.address)).catch((error) =>
    Promise.reject(unreachable(fleet.address, error)),
  );
  // Both connections are open, and agent programs that inherit the environment must not get the key.
  delete process.env.TEMPORAL_API_KEY;

  const flows = openFlowRunner(worker);
  const { activities, released } = openHolds(worker, flows, slots);
  const common = {
    connection,
    namespace: namespace(),
    identity: name,
    workflowBundle: await workflowBundle(),
    stickyQueueScheduleToStartTimeout: STICKY_MS,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    shutdownGraceTime: GRACE_MS,
  };
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: fleet.queue,
      activities,
      maxConcurrentActivityTaskExecutions: slots,
      maxCachedWorkflows: CACHED_RUNS,
    }),
    Worker.create({
      ...common,
      taskQueue: workerQueue(fleet.queue, name),
      activities: { ...activities, ...flows.activities },
      sinks: flows.sinks,
      dataConverter: { payloadCodecs: [codec] },
      maxConcurrentActivityTaskExecutions: MOST_OWN_ACTIVITIES,
      maxCachedWorkflows: 2 * slots + CACHED_RUNS,
    }),
  ]);
  say(`Worker ${name} is ready for ${plural(slots, 'run')} at a time, from ${fleet.address}. Ctrl-C hands them back.`);
  await Promise.all(workers.map((worker) => worker.runUntil(released)));
  await connection.close();
}

/** Takes runs from the fleet until `stopping` aborts, and gives the worker's name. */
export async function runWorker(
  fleet: Fleet,
  { slots, stopping, say }: Pick<WorkerContext, 'stopping' | 'say'> & { slots: number },
): Promise<string> {
  const release = tryLock(join(repoStateDirectory(fleet.repo), 'worker.lock'));
  if (!release) throw new KairosError('This clone has a worker already.', 'Give that one more slots with --parallel.');
  const name = workerName(fleet.repo);
  const codec = holdingCodec();
  setMaxListeners(0, stopping);
  await withClient(
    fleet.address,
    (client) => serve({ name, fleet, client, codec, limits: new Map(), stopping, say }, slots),
    [codec],
  ).finally(release);
  return name;
}
