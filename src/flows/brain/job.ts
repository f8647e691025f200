import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { oneLine } from '../../lib/format.ts';
import { callAgent } from '../shared/call.ts';
import type { Revision } from '../shared/revision.ts';
import type { Work } from '../shared/work.ts';
import type { Port } from './results.ts';

export interface BrainInput {
  job: string;
  base: string;
  /** Absent where the brain is to propose one. */
  done?: string;
  /** Whether the brain plans before a person is asked about a done command that passes already. Absent in 0.1.0. */
  plansFirst?: boolean;
  maxRounds: number;
  brainModel?: string;
  advisor?: string;
  /** For a finished job that is reopened. */
  carried?: CarriedJob;
  revision?: Revision;
}

/** All that the brain flow knows so far. A finished run hands it to its revision. */
export interface CarriedJob {
  work: Work;
  done?: string;
  /** Whether the done command runs outside the sandbox. Absent until a person has said. */
  outside?: boolean;
  /** Globs of what the brain says makes up the done check. */
  doneFiles: string[];
  /** The files of the done check that no writer may change. */
  guarded?: string[];
  /** The files of the done check that a person has allowed to change. */
  released: string[];
  /** Data that a person has allowed to be deleted. */
  deletable: string[];
  contract: string;
  round: number;
  lastRound: number;
  /** One line for each round. */
  history: string[];
  /** What the helpers of the last round reported. */
  reports: string[];
  /** What the person has said at gates. */
  told: string[];
  /** Whether the done command passed before any work. */
  passedBefore?: boolean;
  port?: Port;
  /** The cases on which the two programs of a port are compared, and those where a person accepts a difference. */
  comparisons?: string[];
  accepted?: string[];
  /** The checker's problems that a person has dismissed. */
  overruled?: string[];
  /** What the checker has tried and found so far, and what came of it. */
  checkerHistory?: string[];
}

export interface Job extends CarriedJob {
  input: BrainInput;
  /** Whether the brain or its builders are on Claude. If not, a failing part is not retried on Opus. */
  hasOpus: boolean;
}

export function jobBrief({ input, told, done, contract, port }: Job): Section[] {
  return [
    ...[input.job, ...told].map((person) => ({ person })),
    { say: done ? `The job is done when this command passes: ${done}` : '' },
    { title: 'CONTRACT.md', text: contract },
    { title: 'The port', text: port ? JSON.stringify(port) : '' },
  ];
}

/** For an agent that runs commands: a read-only copy of the program that is being replaced. */
export const oldProgramOf = ({ port, work }: Job) => port && { commit: work.base, build: port.old_build };

export async function reportGoal(run: Run, job: Job): Promise<void> {
  const { input, done, round, lastRound, work, history } = job;
  const goal = `${oneLine(input.job, 80)}${done ? `; done when \`${done}\` passes` : ''}; round ${round} of ${lastRound}`;
  const passedBefore = job.passedBefore ? done : undefined;
  const report = { goal, passedBefore, plannedFiles: work.allow, changedFiles: work.touched, loops: history };
  await run.step(run.next('report'), 'report', { report });
}

/** The advisor's concerns, for the brain's brief and no other. It sees a digest, never a helper's transcript. */
export async function askAdvisor(run: Run, job: Job, moment: string, digest: Section[]): Promise<Section[]> {
  const model = job.input.advisor;
  if (!model) return [];
  const brief = [
    { say: moment },
    ...jobBrief(job),
    { title: 'Rounds so far', text: job.history.join('\n') },
    ...digest,
  ];
  const { result } = await callAgent(run, {
    role: 'brain-advisor',
    task: 'advice',
    commit: job.work.head,
    model,
    brief,
  });
  return result.concerns.length > 0 ? [{ title: "Your advisor's concerns", text: result.concerns.join('\n') }] : [];
}
