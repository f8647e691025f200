import { refuseAgents } from '../engine/answer.ts';
import { attach } from '../engine/attachments.ts';
import { baseCommit } from './base.ts';
import { createRunRecord } from './create.ts';
import { checkRequest } from './start.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import type { BrainInput } from '../flows/brain/job.ts';
import { routeFor } from '../hosts/routing.ts';
import { loadContract } from '../contracts/contract.ts';
import { advisorProblem, splitJob } from '../flows/brain/rules.ts';
import { slugOf, titleOf } from '../lib/slug.ts';
import { wholeNumber } from '../settings/key.ts';
import { KEYS } from '../settings/keys/index.ts';
import { loadSettings, type Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { attendRun } from '../cli/attend.ts';
import type { Output } from './text/output.ts';
import { findOrOfferRepo, offerToIgnoreArtifacts } from '../cli/offers.ts';
import { type RequestOptions, readRequest } from './options.ts';

interface BrainOptions extends RequestOptions {
  done?: string;
  maxRounds: string;
  brainModel?: string;
  advisor?: string;
}

const EXAMPLE = 'Say what you want: kairos brain "Port the API to Go" --done ./tests/api.sh';

function parseFlag<T>(flag: string, typed: string, parse: (value: string) => T): T {
  try {
    return parse(typed.trim());
  } catch (error) {
    throw new UsageError(`${flag}: ${messageOf(error)}`);
  }
}

const modelOf = (flag: string, typed: string | undefined) =>
  typed === undefined ? undefined : parseFlag(flag, typed, (name) => KEYS['model.<role>'].parse(name));

function readJob(request: string, options: BrainOptions): Omit<BrainInput, 'base'> {
  if (options.done?.trim() === '') throw new UsageError('--done: the command is empty.', EXAMPLE);
  const { job, done } = splitJob(request.trim() && checkRequest(request));
  if (!job) throw new UsageError('The job is empty.', EXAMPLE);
  if (done && options.done && done !== options.done.trim())
    throw new UsageError(
      `There are two done commands: "${options.done}" and "${done}".`,
      'Keep one, or join them with &&.',
    );
  return {
    job,
    done: options.done?.trim() ?? done,
    maxRounds: parseFlag('--max-rounds', options.maxRounds, wholeNumber),
    brainModel: modelOf('--brain-model', options.brainModel),
    advisor: modelOf('--advisor', options.advisor),
  };
}

function requireRank(repo: Repo, settings: Settings, { advisor, brainModel }: Omit<BrainInput, 'base'>): void {
  if (!advisor) return;
  const routed = (role: string, model?: string) =>
    routeFor(role, loadContract(role, repo), { repo, settings, model }).model;
  const problem = advisorProblem(routed('brain-advisor', advisor), routed('brain', brainModel));
  if (problem) throw new UsageError(`--advisor: ${problem}`, 'From low to high: haiku, sonnet, opus, fable.');
}

export async function brain(options: BrainOptions, words: string[]): Promise<Output> {
  refuseAgents();
  const { request, material = [], unattended, budgetUsd } = await readRequest(options, words);
  const input = readJob(request, options);
  const repo = await findOrOfferRepo();
  const settings = loadSettings(repo);
  requireRank(repo, settings, input);
  if (!unattended) await offerToIgnoreArtifacts(repo);
  const base = await baseCommit(repo, options.base);
  const title = titleOf(input.job);
  const run = { flow: 'brain' as const, input: { ...input, base }, name: `brain_${slugOf(title)}`, title, base };
  const id = await createRunRecord(repo, settings, { ...run, unattended, budgetUsd });
  attach(repo, id, material);
  return attendRun(repo, id, options);
}
