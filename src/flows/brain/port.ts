import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome, plural } from '../../lib/format.ts';
import { checkSection } from '../shared/prove.ts';
import type { Job } from './job.ts';
import type { Port } from './results.ts';
import type { Compared } from './steps/port.ts';

function runWithoutOld(run: Run, { work, outside }: Job, commit: string, port: Port, command = '') {
  return run.step(run.next('without-old'), 'without-old', { base: work.base, commit, port, command, outside });
}

/** Why taking out the files of a plan's new port could never show that the port is done. */
export async function portProblemsIn(
  run: Run,
  job: Job,
  { port, done = job.done }: { port?: Port; done?: string },
): Promise<string[]> {
  if (!port || String(port.old_files) === String(job.port?.old_files)) return [];
  const { removed, check } = await runWithoutOld(run, job, job.work.base, port, done);
  if (removed.length === 0) return [`No file matches the old program's files: ${listSome(port.old_files)}`];
  return check?.passed
    ? [`The done command passes without ${listSome(removed)}, so it does not test the old program in those files.`]
    : [];
}

/** The evidence that the done command still depends on the old program. Empty if it does not. */
export async function oldCodeStillRuns(run: Run, job: Job): Promise<Section[]> {
  if (!job.port) return [];
  const { removed, check } = await runWithoutOld(run, job, job.work.head, job.port, job.done);
  if (!check || check.passed) return [];
  return [
    { say: 'The done command passes, but fails once these files, which are the old program, are taken out.' },
    { title: 'Taken out', text: removed.join('\n') },
    checkSection(check),
  ];
}

/** Compares the two programs on the checker's cases, less those whose difference a person has accepted. */
export async function compareCases(run: Run, { port, work, accepted = [] }: Job, all: string[]): Promise<Compared[]> {
  const cases = all.filter((text) => !accepted.includes(text));
  if (!port || cases.length === 0) return [];
  return run.step(run.next('compare'), 'compare', { base: work.base, commit: work.head, port, cases });
}

export const describeDifference = (each: Compared): string =>
  `The programs differ on: ${each.text}\nOld:\n${each.old}\nNew:\n${each.new}`;

/** What the engine saw of a finished port, for the run's last lines. */
export function portLines({ port, passedBefore, accepted = [] }: Job, compared: Compared[]): string[] {
  if (!port)
    return passedBefore
      ? ['The done command passed before any work, so only the checker shows that the job was done.']
      : [];
  const count = (state: Compared['state']) => compared.filter((each) => each.state === state).length;
  return [
    `The done command passes without the old program's code (${listSome(port.old_files)}).`,
    `The old and the new program gave the same output on ${plural(count('same'), 'case')} of the checker's.`,
    ...(count('unusable') > 0 ? [`${plural(count('unusable'), 'case')} could not be compared: see CHECK.md.`] : []),
    ...(accepted.length > 0 ? [`You accepted that they differ on ${plural(accepted.length, 'case')}.`] : []),
  ];
}
