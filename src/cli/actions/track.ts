import { readRequest, type RequestOptions } from '../../app/options.ts';
import type { Output } from '../../app/text/output.ts';
import { continueTrack, designSpec, startTrack } from '../../app/track.ts';
import type { Phase } from '../../flows/track/track.ts';
import { findRepo } from '../../workspace/repo.ts';
import { showMove, showRun } from '../show.ts';
import { repoToStartIn } from '../offers.ts';

interface Options extends RequestOptions {
  adr?: string;
  dry?: boolean;
  changes?: string;
  track?: string;
}

const trackOptions = async (options: Options, words: string[] = []) => ({
  ...(await readRequest(options, words)),
  adr: options.adr,
  dry: options.dry,
  advice: options.changes,
});

export async function start(options: Options, words: string[]): Promise<Output> {
  const track = await trackOptions(options, words);
  const repo = await repoToStartIn(options);
  return showRun(repo, await startTrack(repo, track), options);
}

export async function specDesign(options: Options, words: string[]): Promise<Output> {
  const track = await trackOptions(options, words);
  return showMove(options, await designSpec(await repoToStartIn(options), track));
}

export const phase = (only?: Phase) => async (options: Options, name: string | undefined) =>
  showMove(options, await continueTrack(await findRepo(), name, { ...(await trackOptions(options)), only }));

export async function diagnose(options: Options, words: string[]): Promise<Output> {
  const track = { ...(await trackOptions(options)), finding: words.join(' ') };
  return showMove(options, await continueTrack(await findRepo(), options.track, track));
}
