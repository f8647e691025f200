import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { grant } from '../shared/work.ts';
import { awaitBaseline, fixBy, proveTasks } from './implement.ts';
import type { Signal } from './rules/chain.ts';
import { fixSignals } from './settle.ts';
import { ownership, type Track } from './track.ts';

/** Finds the copies that the change has made, has them judged, and has the real ones joined. */
export async function removeDuplication(run: Run, track: Track): Promise<void> {
  const { work, input } = track;
  const role = 'dry-fix-lead';
  async function look(): Promise<Signal[]> {
    const range = { track: input.id, from: input.since ?? work.base, commit: work.head };
    const pairs = await run.step(run.next('clones'), 'track-clones', range);
    const isOwn = ownership(track);
    return pairs.filter(({ restsOn }) => restsOn.some(isOwn));
  }
  async function repair(problems: Section[], pairs: Signal[]): Promise<void> {
    await awaitBaseline(run, track);
    // The older copy may have to export what they share.
    grant(work, { paths: pairs.flatMap(({ restsOn }) => restsOn) });
    const brief = [...problems, ...pairs.map(({ id, case: pair }) => ({ title: id, text: pair?.evidence ?? '' }))];
    await proveTasks(run, track, await fixBy(run, work, role, brief));
  }
  await fixSignals(run, track, { author: role, look, repair });
}
