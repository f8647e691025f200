import type { Run, StepResult } from '../../engine/flow.ts';
import { offerNeeds } from '../shared/baseline.ts';
import { gateOn, union } from '../shared/work.ts';
import type { Job } from './job.ts';
import { usesDocker } from './rules.ts';

const OPENED_BY_LEAVING = ['docker', 'network', 'services'];

export type DoneCheck = StepResult<'command'>;

export function setDone(job: Job, command: string): void {
  // Permission to leave the sandbox covers only the command that the person saw.
  if (command !== job.done) Object.assign(job, { done: command, outside: undefined });
}

async function askToLeaveSandbox(run: Run, job: Job, why: string): Promise<void> {
  const { choice } = await gateOn(run, job.work, {
    id: 'outside',
    title: 'The done command needs more than the sandbox gives',
    attention: [
      `${job.done}`,
      why,
      'Outside the sandbox it runs the code that the agents write, with all your rights. Their own commands stay inside.',
    ],
    choices: { approve: 'run it outside the sandbox, in every round', skip: 'keep it in the sandbox' },
  });
  job.outside = choice === 'approve';
}

/** Runs the done command on a clean checkout of the work. Only while no other step runs. */
export async function runDone(run: Run, job: Job): Promise<DoneCheck> {
  const command = job.done ?? '';
  for (let offered = false; ; ) {
    const check = await run.step(run.next('done'), 'command', { commit: job.work.head, command, outside: job.outside });
    const { need, passed, sandboxed } = check;
    const isKeptOut = need ? OPENED_BY_LEAVING.includes(need.setting) : !passed && sandboxed && usesDocker(command);
    if (isKeptOut && job.outside === undefined) {
      await askToLeaveSandbox(run, job, need?.why ?? 'It uses Docker.');
      if (job.outside) continue;
    }
    if (!need || isKeptOut || offered) return check;

    offered = true;
    const needs = offerNeeds([check]);
    const { choice } = await gateOn(run, job.work, {
      id: 'environment',
      title: "The done command can't run as things are set",
      attention: needs.attention,
      checks: [check],
      choices: { approve: needs.offer, skip: 'hand the failure to the brain' },
    });
    if (choice === 'skip') return check;
    await needs.accept(run);
  }
}

export const PASSES_ALREADY = 'The done command passes before any work, so it cannot show that the job was done.';

/** Runs the person's own done command before any work. */
export async function tryDoneFirst(run: Run, job: Job): Promise<DoneCheck> {
  const check = await runDone(run, job);
  job.passedBefore = check.passed;
  return check;
}

/** Points out a done command that passes before any work. Gives whether the person named another. */
export async function askForAnotherDone(run: Run, job: Job, check: DoneCheck | undefined): Promise<boolean> {
  if (!check?.passed) return false;
  const { choice, text = '' } = await gateOn(run, job.work, {
    id: 'done-command',
    title: 'The done command already passes',
    attention: [PASSES_ALREADY],
    checks: [check],
    choices: { approve: 'go on, and rely on the checker', changes: 'give another done command' },
  });
  if (choice === 'approve') return false;
  setDone(job, text.trim().replace(/^`(.*)`$/s, '$1'));
  return true;
}

/** Those of these files that the project had before the job. The rest are the team's own, which it may change freely. */
export async function olderThanJob(run: Run, { work }: Job, files: string[]): Promise<string[]> {
  const written = files.filter((file) => work.touched.includes(file));
  if (written.length === 0) return files;
  const old = await run.step(run.next('files'), 'files', { commit: work.base, globs: written });
  return files.filter((file) => !written.includes(file) || old.includes(file));
}

/** The files of the done check, less the team's own and those that a person has allowed to change. */
export async function guardedFiles(run: Run, job: Job, command: string, globs: string[]): Promise<string[]> {
  const files = await Promise.all([
    run.step(run.next('done-files'), 'done-files', { commit: job.work.base, command }),
    run.step(run.next('files'), 'files', { commit: job.work.head, globs }),
  ]);
  const guarded = union(...files).filter((file) => !job.released.includes(file));
  return olderThanJob(run, job, guarded);
}
