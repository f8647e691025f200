import { loadContract } from '../contracts/contract.ts';
import type { BrainInput } from '../flows/brain/job.ts';
import { advisorProblem, splitJob } from '../flows/brain/rules.ts';
import { routeFor } from '../hosts/routing.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { titleOf } from '../lib/slug.ts';
import { wholeNumber } from '../settings/key.ts';
import { KEYS } from '../settings/keys/index.ts';
import { loadSettings, type Settings } from '../settings/settings.ts';
import { baseCommit, createRunRecord } from './create.ts';
import { nameFrom } from './name.ts';
import { parseOption } from './options.ts';
import { checkRequest, type StartOptions } from './start.ts';

export interface BrainOptions {
  done?: string;
  maxRounds?: string;
  brainModel?: string;
  advisor?: string;
}

const DEFAULT_ROUNDS = 30;
const EXAMPLE = 'Say what you want: kairos brain "Port the API to Go" --done ./tests/api.sh';

const modelOf = (flag: string, typed: string | undefined) =>
  parseOption(flag, typed, (name) => KEYS['model.<role>'].parse(name));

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
    plansFirst: true,
    maxRounds: parseOption('--max-rounds', options.maxRounds, wholeNumber) ?? DEFAULT_ROUNDS,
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

/** Creates a run that splits a big job across a team, and returns its id. */
export async function startBrain(repo: Repo, start: StartOptions, options: BrainOptions): Promise<string> {
  const input = readJob(start.request, options);
  const settings = loadSettings(repo);
  requireRank(repo, settings, input);
  const base = await baseCommit(repo, start.base);
  const title = titleOf(input.job);
  const name = `brain_${nameFrom(title)}`;
  return createRunRecord(repo, settings, { ...start, flow: 'brain', input: { ...input, base }, name, title, base });
}
