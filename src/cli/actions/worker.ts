import { refuseAgents } from '../../engine/answer.ts';
import { loadSettings } from '../../settings/settings.ts';
import { type FleetOptions, joinFleet } from '../../fleet/fleet.ts';
import { sdkPath } from '../../fleet/sdk.ts';
import { runWorker } from '../../fleet/worker/worker.ts';
import { requireIdentity } from '../../workspace/commits.ts';
import { findRepo } from '../../workspace/repo.ts';
import { untilInterrupted } from '../show.ts';
import type { Output } from '../../app/text/output.ts';
import { plain } from '../../lib/style.ts';
import { slotsOf } from '../../app/batch/run.ts';

export async function worker(options: FleetOptions & { parallel?: string }): Promise<Output> {
  refuseAgents();
  sdkPath('worker');
  const repo = await findRepo();
  const slots = slotsOf(options, loadSettings(repo));
  await requireIdentity(repo);
  const fleet = await joinFleet(repo, options);
  const say = (line: string) => console.error(plain(line));
  const name = await untilInterrupted(({ signal }) => runWorker(fleet, { slots, stopping: signal, say }));
  return { json: { worker: name }, text: `Worker ${name} has stopped.` };
}
