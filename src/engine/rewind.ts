import { UsageError } from '../lib/errors.ts';
import { phaseOf } from './flow.ts';
import { suggest } from '../lib/nearest.ts';
import { type Asking, ask } from './ask.ts';
import type { Answer } from './gate.ts';
import { headOf, type RunRecord } from './record.ts';
import type { Session } from './session.ts';

/** Drops the flow's later results. The journal keeps them, the spend stays, and the commits are saved to a ref. */
export async function rewind(session: Session, keep: number, reason: string): Promise<void> {
  const { record } = session;
  // The branch moves back too. Otherwise its later commits would look like a person's edits.
  if (headOf(record)) await session.workspace.publish(headOf(record, keep) ?? record.created.base);
  session.append({ type: 'rewound', keep, reason });
}

function stepsInPhases(record: RunRecord): { step: string; after: number }[] {
  const begun = [...record.results, ...[...record.begun].map(([step, after]) => ({ step, after }))];
  return begun.filter(({ step }) => step.includes('/'));
}

export const hasBegun = (record: RunRecord, phase: string): boolean =>
  stepsInPhases(record).some(({ step }) => phaseOf(step) === phase);

/** The phases that a run can be sent back to. */
export const phasesBegun = (record: RunRecord): string[] => [
  ...new Set(
    stepsInPhases(record)
      .toSorted((a, b) => a.after - b.after)
      .map(({ step }) => phaseOf(step)),
  ),
];

/** How many results the flow had when a phase first began. */
export function startOfPhase(record: RunRecord, phase: string): number {
  const scoped = stepsInPhases(record);
  const starts = scoped.filter(({ step }) => phaseOf(step) === phase).map(({ after }) => after);
  if (starts.length > 0) return starts.reduce((a, b) => Math.min(a, b));
  const since = record.earlierResults.length > 0 ? ' since it was last reopened' : '';
  throw new UsageError(
    `${record.id} has not been through a phase "${phase}"${since}.`,
    suggest(phase, phasesBegun(record)),
  );
}

/** After an upgrade, and once a person agrees, goes back to the last approval that the new flow still agrees with. */
export async function reenter(session: Session, asking: Asking, divergedAt: number): Promise<void> {
  const agreed = session.record.results.slice(0, divergedAt);
  const approved = agreed.findLastIndex(
    ({ kind, result }) => kind === 'gate' && (result as Answer).choice !== 'changes',
  );
  const from = agreed[approved] ? `after the ${phaseOf(agreed[approved].step)} phase` : 'from the start';
  await ask(session, asking, 'upgrade-gate', {
    id: 'upgrade',
    title: 'This version of Kairos runs the flow differently',
    attention: [`The journal and the flow part ways at "${session.record.results[divergedAt]?.step}".`],
    choices: { approve: `go on ${from}; the spend is kept, and later commits are saved under refs/kairos/` },
  });
  await rewind(session, approved + 1, 'the flow changed');
}
