import { checkRequest } from '../../app/start.ts';
import { UsageError } from '../../lib/errors.ts';
import type { Phase } from '../../flows/track/track.ts';
import { continueTrack, startTrack } from '../../app/track.ts';
import { findRepo } from '../../workspace/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { findOrOfferRepo, offerToIgnoreArtifacts } from '../offers.ts';
import { budgetOf, type RequestOptions, readRequest } from '../../app/options.ts';

interface Options extends RequestOptions {
  adr?: string;
  dry?: boolean;
  changes?: string;
  track?: string;
}

async function open(options: Options, words: string[], only?: Phase): Promise<Output> {
  const request = await readRequest(options, words);
  const repo = await findOrOfferRepo();
  if (!options.unattended) await offerToIgnoreArtifacts(repo);
  return attendRun(repo, await startTrack(repo, { ...request, adr: options.adr, dry: options.dry, only }), options);
}

async function goOn(
  options: Options,
  name: string | undefined,
  job: { only?: Phase; finding?: string },
): Promise<Output> {
  const repo = await findRepo();
  const { base, dry, unattended } = options;
  const advice = options.changes?.trim() ? checkRequest(options.changes) : undefined;
  const { runId, reopening } = await continueTrack(repo, name, {
    ...job,
    advice,
    base,
    dry,
    unattended,
    budgetUsd: budgetOf(options),
  });
  return attendRun(repo, runId, options, reopening);
}

export function start(options: Options, words: string[]): Promise<Output> {
  // A mistyped subcommand must not start a paid run.
  if (words.length === 1 && /^[a-z-]+$/.test(words[0] ?? '') && !options.file && !options.adr)
    throw new UsageError(
      `"${words[0]}" is no command of kairos track, and too short for a request.`,
      'See: kairos track --help',
    );
  return open(options, words);
}

export const phase = (only?: Phase) => (options: Options, name: string | undefined) => goOn(options, name, { only });

/** One word names a track; more are a request. */
export function specDesign(options: Options, words: string[]): Promise<Output> {
  const isNew = options.adr !== undefined || options.file !== undefined || /\s/.test(words.join(' '));
  return isNew ? open(options, [...words, options.changes ?? ''], 'spec') : goOn(options, words[0], { only: 'spec' });
}

export function diagnose(options: Options, words: string[]): Promise<Output> {
  const finding = words.join(' ');
  if (!finding.trim())
    throw new UsageError('The finding is empty.', 'Say what is wrong: kairos track diagnose "Refunds round down"');
  return goOn(options, options.track, { finding: checkRequest(finding) });
}
