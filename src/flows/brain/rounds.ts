import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome, oneLine } from '../../lib/format.ts';
import { checkSection } from '../shared/prove.ts';
import { commitFiles, gateOn, recordTouched, takePersonsEdits, union } from '../shared/work.ts';
import { askForAnotherDone, tryDoneFirst } from './done.ts';
import { askAdvisor, type Job, reportGoal } from './job.ts';
import type { Problem } from './judge.ts';
import { approvePlan, draft, type Drafted, type RoundPlan } from './plan.ts';
import { errorSignature, type Progress, stallOf } from './rules.ts';
import { runTeam } from './team.ts';

/** Why the job is not done yet. */
export interface Setback {
  /** One line, for the person. */
  summary: string;
  evidence: Section[];
  tree: string;
  /** Whether it is only an agent's opinion, which a person may overrule. */
  isOpinion?: boolean;
  /** The checker's problems, which the brain may dispute. */
  problems?: Problem[];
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
    decided: job.history.slice(-5).map((line) => oneLine(line, 300)),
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

function overrule(job: Job, problems: Problem[]): void {
  for (const { text, comparison } of problems) {
    job.overruled = union(job.overruled, [oneLine(text, 200)]);
    if (comparison) job.accepted = union(job.accepted, [comparison]);
  }
}

/** Puts the brain's objections to the person. Gives whether they side with the brain. */
async function askAboutDispute(run: Run, job: Job, problems: Problem[], reasons: string[]): Promise<boolean> {
  const { choice, option, text } = await gateOn(run, job.work, {
    id: 'dispute',
    title: 'The brain disputes the checker',
    decided: problems.map((problem) => `The checker: ${oneLine(problem.text, 400)}`),
    attention: reasons.map((reason) => `The brain: ${reason}`),
    artifacts: ['CHECK.md'],
    options: [
      { id: 'checker', label: 'the checker is right: have it fixed' },
      { id: 'brain', label: 'the brain is right: leave it as it is' },
    ],
    choices: { approve: 'go on', changes: 'have it fixed, with your advice to the brain' },
  });
  const isUpheld = choice === 'approve' && option === 'brain';
  const side = isUpheld ? 'brain' : 'checker';
  const dispute = `In round ${job.round} the brain disputed: ${problems.map(({ text }) => oneLine(text, 300)).join('; ')}\nIts reason: ${reasons.join(' ')}`;
  job.history.push(dispute);
  job.checkerHistory = [...(job.checkerHistory ?? []), dispute];
  const advice = choice === 'changes' && text ? ` ${text}` : '';
  job.told.push(`In the dispute of round ${job.round}, I side with the ${side}.${advice}`);
  if (isUpheld) overrule(job, problems);
  return isUpheld;
}

async function layScaffold(run: Run, { work }: Job, { scaffold = [] }: RoundPlan): Promise<void> {
  if (scaffold.length === 0) return;
  const texts = Object.fromEntries(scaffold.map(({ path, text }) => [path, text]));
  await commitFiles(run, work, 'Add the scaffold', texts, 'scaffold');
  recordTouched(work, Object.keys(texts));
}

async function openRound(outer: Run, job: Job): Promise<Run> {
  const run = outer.scope(outer.next('round'));
  job.round++;
  await reportGoal(run, job);
  return run;
}

async function buildPlan(run: Run, job: Job, drafted: Drafted, evidence: Section[]): Promise<RoundPlan> {
  const plan = await approvePlan(run, job, drafted, evidence);
  job.guarded = plan.guarded;
  await Promise.all([reportGoal(run, job), takePersonsEdits(run, job.work)]);
  await layScaffold(run, job, plan);
  const reports = [...(await runTeam(run, job, plan))];
  const failed = reports.flatMap(([id, { passed }]) => (passed ? [] : id));
  job.reports = reports.map(([id, { passed, text }]) => `${id} ${passed ? 'is done' : 'FAILED'}: ${text}`);
  job.history.push(`Round ${job.round}: ${plan.summary}${failed.length > 0 ? ` Failed: ${listSome(failed)}.` : ''}`);
  return plan;
}

const PASSES = { say: 'The done command passes before any work. If the job replaces a program, give `port`.' };

/**
 * The first round. Gives the tree before any work. A done command that passes already is as it should be in a port,
 * so a person is asked about one only if the brain's plan names no port.
 */
export async function runFirstRound(outer: Run, start: Run, job: Job): Promise<string | undefined> {
  const { plansFirst } = job.input;
  let check = job.done ? await tryDoneFirst(start, job) : undefined;
  while (!plansFirst && (await askForAnotherDone(start, job, check))) check = await tryDoneFirst(start, job);
  const run = await openRound(outer, job);
  for (;;) {
    const evidence = check ? [check.passed ? PASSES : checkSection(check)] : [];
    const drafted = await draft(run, job, evidence);
    if (!plansFirst || drafted.port || !(await askForAnotherDone(start, job, check))) {
      await buildPlan(run, job, drafted, evidence);
      return check?.tree;
    }
    check = await tryDoneFirst(start, job);
  }
}

/**
 * A later round: the brain plans from the evidence, and the team builds. If the brain disputes any of the checker's
 * `problems`, a person decides first. Gives true if they dismiss them all, and then nothing is built.
 */
export async function runRound(outer: Run, job: Job, evidence: Section[], problems: Problem[] = []): Promise<boolean> {
  const run = await openRound(outer, job);
  let drafted = await draft(run, job, evidence);
  const isEmpty = drafted.parts.length + drafted.chores.length + (drafted.scaffold?.length ?? 0) === 0;
  const { disputes = [], summary, port } = drafted;
  // A plan that changes nothing disputes every problem.
  const disputesAll = isEmpty && !port;
  const disputed = problems.filter((_, index) => disputesAll || disputes.some(({ problem }) => problem === index + 1));
  if (disputed.length > 0) {
    const reasons = disputes.length > 0 ? disputes.map(({ why }) => why) : [summary];
    if (!(await askAboutDispute(run, job, disputed, reasons))) drafted = await draft(run, job, evidence);
    else if (disputesAll) return true;
  }

  const plan = await buildPlan(run, job, drafted, evidence);
  if (problems.length > 0) job.checkerHistory = [...(job.checkerHistory ?? []), `The brain answered: ${plan.summary}`];
  return false;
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
    const isSameError = error === lastError;
    progress = { idle: trees.has(tree) ? progress.idle + 1 : 0, sameError: isSameError ? progress.sameError + 1 : 1 };
    trees.add(tree);
    lastError = error;
    job.history.push(`Then: ${summary}`);

    const why = job.round >= job.lastRound ? `All ${job.lastRound} rounds are used.` : stallOf(progress);
    if (why) {
      if (!(await askToGoOn(run, job, why, setback))) {
        overrule(job, setback.problems ?? []);
        return false;
      }
      progress = { idle: 0, sameError: 0 };
    }
    const advice = isSameError ? await askAdvisor(run, job, 'The same failure has come back.', evidence) : [];
    return !(await runRound(outer, job, [...evidence, ...advice], setback.problems));
  };
}
