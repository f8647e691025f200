import { findGate, refuseAgents } from '../../engine/answer.ts';
import { sendBack, stopRun, tellRun } from '../../app/steer.ts';
import { ANY_RUN, type Fit, openSyncedStore, RUNNING, UNFINISHED } from '../../app/store.ts';
import { findRepo } from '../../workspace/repo.ts';
import { attend, attendRun } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { describeRun } from '../../app/text/run.ts';

interface SteerOptions {
  run?: string;
  gate?: string;
  unattended?: boolean;
}

const UNDER_WAY: Fit = {
  description: 'is under way',
  test: ({ state }) => ['running', 'waiting', 'interrupted'].includes(state),
};

async function chosenRun(options: SteerOptions, ...fits: Fit[]) {
  refuseAgents();
  const repo = await findRepo();
  const run = await openSyncedStore(repo).find(options.run, ...fits);
  if (options.gate) findGate(run, options.gate);
  return { repo, run };
}

export async function stop(options: SteerOptions, name = options.run): Promise<Output> {
  const { repo, run } = await chosenRun({ ...options, run: name }, UNDER_WAY, UNFINISHED);
  const stopped = await stopRun(repo, run);
  return { json: stopped, text: describeRun(stopped) };
}

export async function resume(options: SteerOptions, name = options.run): Promise<Output> {
  const paused: Fit = { description: 'is paused', test: ({ state }) => state !== 'done' && state !== 'running' };
  const { repo, run } = await chosenRun({ ...options, run: name }, paused, UNFINISHED, ANY_RUN);
  return attendRun(repo, run.id, options);
}

export async function tell(options: SteerOptions, words: string[]): Promise<Output> {
  const { repo, run } = await chosenRun(options, RUNNING, UNDER_WAY, UNFINISHED);
  await tellRun(repo, run, words.join(' '));
  const working = run.agents.map(({ role }) => role).join(', ');
  return {
    json: run,
    text: working
      ? `${working} gets this at its next step, and so does every later agent.`
      : 'No agent is working now. Every later one gets this.',
  };
}

export async function back(options: SteerOptions, phase: string): Promise<Output> {
  const { repo, run } = await chosenRun(options, UNFINISHED, ANY_RUN);
  return attend(options, (driving) => sendBack(repo, run.id, phase, driving));
}
