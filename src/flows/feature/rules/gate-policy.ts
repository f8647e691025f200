/** What may make a gate ask, in the words that the person reads. */
export const SIGNALS = {
  everyGate: 'you asked for every gate',
  everyWave: 'you asked for every wave',
  rework: 'it is a large change',
  rowAsked: 'a risk needs your decision',
  question: 'the agent has a question',
  rerun: 'you asked for this to be redone',
  notReproduced: 'the bug was not reproduced',
  noRootCause: 'no root cause was found',
  notADefect: 'the triage says that it is no defect',
  scopeDecision: 'a decision changes the scope',
  newConstraint: 'there is a new constraint',
  failingTest: 'a check failed on the way',
  fewerTests: 'there are fewer tests than before',
  unplannedFile: 'a file outside the plan was touched',
  outgrown: 'the change has outgrown its size',
  noReviewer: 'no reviewer runs after this',
} as const;
export type Signal = keyof typeof SIGNALS;
export type Signals = Partial<Record<Signal, boolean>>;

const ALWAYS: Signal[] = ['everyGate', 'rowAsked', 'question', 'rerun'];

/** The gates that continue on their own, and what stops each. */
export const STOPS = {
  triage: [...ALWAYS, 'notReproduced', 'noRootCause', 'notADefect'],
  requirements: [...ALWAYS, 'rework', 'scopeDecision'],
  implementation: [
    ...ALWAYS,
    'rework',
    'newConstraint',
    'failingTest',
    'fewerTests',
    'unplannedFile',
    'outgrown',
    'noReviewer',
  ],
  wave: ['everyWave', 'rowAsked', 'question', 'newConstraint', 'failingTest', 'fewerTests', 'unplannedFile'],
} satisfies Record<string, Signal[]>;

/** The part of a gate that says whether it continues by rule, or why it asks. */
export function gatePolicy(gate: keyof typeof STOPS, signals: Signals): { continues?: string; asksBecause?: string } {
  const reasons = STOPS[gate].flatMap((signal) => (signals[signal] ? SIGNALS[signal] : []));
  return reasons.length > 0 ? { asksBecause: reasons.join('; ') } : { continues: 'nothing here needs your decision' };
}
