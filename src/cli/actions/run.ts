import { checkRequest, startRun } from '../../engine/start.ts';
import { UsageError } from '../../errors.ts';
import { parseAreas } from '../../rules/areas.ts';
import type { Area } from '../../rules/pipeline.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../command.ts';
import { findOrOfferRepo, offerToIgnoreArtifacts } from '../offers.ts';
import { type RequestOptions, readRequest } from '../request.ts';

export function areasOf(typed: string | undefined): Area[] | undefined {
  if (typed === undefined) return undefined;
  const { areas, warnings } = parseAreas(typed);
  if (!areas || warnings[0]) throw new UsageError(`--areas: ${warnings[0] ?? 'name at least one area.'}`);
  return areas;
}

export async function run(options: RequestOptions & { areas?: string }, words: string[]): Promise<Output> {
  const start = { ...(await readRequest(options, words)), areas: areasOf(options.areas) };
  checkRequest(start.request);
  const repo = await findOrOfferRepo();
  if (!options.unattended) await offerToIgnoreArtifacts(repo);
  return attendRun(repo, await startRun(repo, start), options);
}
