import type { Section } from '../../contracts/brief.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { callAgent } from './call.ts';

/** Calls one role that a person started by its own command. It reads the project at `commit`. */
export async function consult<T extends Task>(
  run: Run,
  role: string,
  task: T,
  commit: string,
  brief: Section[],
): Promise<TaskResult<T>> {
  await run.step('setup', 'setup', { roles: [role] });
  return (await callAgent(run, { role, task, commit, brief })).result;
}

/** Ends such a run by writing its one artifact. */
export async function reportIn(
  run: Run,
  file: string,
  text: string,
  lines: string[],
  carried?: Outcome['carried'],
): Promise<Outcome> {
  await run.step('artifacts', 'artifacts', { texts: { [file]: text } });
  return { result: 'reported', lines: [...lines, `Written to .kairos/${run.id}/${file}`], carried };
}

export const filesAt = (commit: string): Section => ({ title: "The project's files", filesAt: commit });
