import type { Reopening } from '../engine/drive.ts';
import { finishedFeature } from './steer.ts';
import { openStore } from '../engine/store.ts';
import type { RunSummary } from '../engine/summary.ts';
import { UsageError } from '../lib/errors.ts';
import type { Revision } from '../flows/shared/revision.ts';
import type { Work } from '../flows/shared/work.ts';
import type { TrackInput } from '../flows/track/track.ts';
import type { Repo } from '../workspace/repo.ts';

interface Reopenable {
  work: Work;
  reopening: (revision: Revision) => Reopening;
}

/** A track lives on in the checkout once it is merged, and its old branch is no longer where it goes on. */
async function requireOpenTrack(repo: Repo, { id, outcome }: RunSummary, track: string): Promise<void> {
  const isOpen = (await (await import('../flows/track/steps/runs.ts')).openRuns(repo)).get(track)?.id === id;
  if (isOpen && outcome?.result !== 'reported') return;
  throw new UsageError(
    `${id} ${isOpen ? 'has built nothing yet' : 'is merged, or a later run has taken its track over'}.`,
    `Say what is wrong: kairos track diagnose --track ${track} "<text>"`,
  );
}

/** How a finished run is taken up again: a job or a track by its own flow, from what that carried. */
export async function reopenable(repo: Repo, run: RunSummary): Promise<Reopenable> {
  const { id, flow, state } = run;
  if (flow !== 'brain' && flow !== 'track') {
    const feature = await finishedFeature(repo, run);
    return { work: feature.work, reopening: (revision) => ({ flow: 'revise', input: { feature, ...revision } }) };
  }
  if (state !== 'done')
    throw new UsageError(`${id} is ${state}, and only a finished run can be revised.`, `See: kairos status ${id}`);
  const record = await openStore(repo).record(id);
  const carried = record.outcome?.carried as { work: Work };
  let input = record.flow.input as object;
  if (flow === 'track') {
    const { id: track, base, dry } = input as TrackInput;
    await requireOpenTrack(repo, run, track);
    input = { id: track, base, dry };
  }
  return { work: carried.work, reopening: (revision) => ({ flow, input: { ...input, carried, revision } }) };
}
