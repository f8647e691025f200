import type { Section } from '../../contracts/brief.ts';
import { errorSignature, type Progress, stallOf } from './rules.ts';
import { listSome } from '../../lib/format.ts';
import type { Run } from '../../engine/flow.ts';
import { gateOn, takePersonsEdits } from '../shared/work.ts';
import { askAdvisor, type Job, reportGoal } from './job.ts';
import { planRound } from './plan.ts';
import { runTeam } from './team.ts';

/** Why the job is not done yet. */
export interface Setback {
  /** One line, for the person. */
  summary: string;
  evidence: Section[];
  tree: string;
  /** Whether it is only an agent's opinion, which a person may overrule. */
  isOpinion?: boolean;
}

const textOf = (evidence: Section[]) =>
  evidence.flatMap((section) => ('text' in section ? section.text : [])).join('\n');

/** Stops the loop for a person. False if they take the work as it is. */
async function askToGoOn(run: Run, job: Job, why: string, { summary, evidence, isOpinion }: Setback): Promise<boolean> {
  const isCapped = job.round >= job.lastRound;
  const more = isCapped ? `up to ${job.input.maxRounds} more rounds` : 'go on';
  const { choice, text } = await gateOn(run, job.work, {
    id: 'rounds',
    title: 'The job is not done',
    decided: job.history.slice(-5),
    attention: [why, summary, ...textOf(evidence).trim().split('\n').slice(-12)],
    choices: {
      approve: more,
      changes: `${more}, with your advice to the brain`,
      ...(isOpinion && { skip: 'overrule this, and finish: the done command and the proof pass' }),
    },
  });
  if (choice === 'changes' && text) job.told.push(text);
  if (isCapped && choice !== 'skip') job.lastRound += job.input.maxRounds;
  return choice !== 'skip';
}

/** One round: the brain plans from the evidence, and the team builds. */
export async function runRound(outer: Run, job: Job, evidence: Section[]): Promise<void> {
  const run = outer.scope(outer.next('round'));
  job.round++;
  await reportGoal(run, job);
  const plan = await planRound(run, job, evidence);
  await Promise.all([reportGoal(run, job), takePersonsEdits(run, job.work)]);
  const reports = [...(await runTeam(run, job, plan))];
  const failed = reports.flatMap(([id, { passed }]) => (passed ? [] : id));
  job.reports = reports.map(([id, { passed, text }]) => `${id} ${passed ? 'is done' : 'FAILED'}: ${text}`);
  job.history.push(`Round ${job.round}: ${plan.summary}${failed.length > 0 ? ` Failed: ${listSome(failed)}.` : ''}`);
}

/**
 * Gives the function that answers each setback with a further round, unless the rounds are used up or bring no
 * change: then a person decides. It gives false if they overrule the setback.
 */
export function goalLoop(outer: Run, job: Job, firstTree: string | undefined): (setback: Setback) => Promise<boolean> {
  const run = outer.scope('judge');
  const trees = new Set([firstTree]);
  let progress: Progress = { idle: 0, sameError: 0 };
  let lastError: string | undefined;
  return async (setback) => {
    const { summary, evidence, tree } = setback;
    const error = errorSignature(textOf(evidence));
    progress = {
      idle: trees.has(tree) ? progress.idle + 1 : 0,
      sameError: error === lastError ? progress.sameError + 1 : 1,
    };
    const isSameError = error === lastError;
    trees.add(tree);
    lastError = error;
    job.history.push(`Then: ${summary}`);

    const why = job.round >= job.lastRound ? `All ${job.lastRound} rounds are used.` : stallOf(progress);
    if (why) {
      if (!(await askToGoOn(run, job, why, setback))) return false;
      progress = { idle: 0, sameError: 0 };
    }
    const advice = isSameError ? await askAdvisor(run, job, 'The same failure has come back.', evidence) : [];
    await runRound(outer, job, [...evidence, ...advice]);
    return true;
  };
}
