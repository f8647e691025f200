export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const DISPOSITIONS = {
  accept: 'Accept',
  mitigate: 'Mitigate now',
  escalate: 'Escalate',
  defer: 'Defer',
  refute: 'Refute premise',
} as const;
export type Disposition = keyof typeof DISPOSITIONS;

export interface Risk {
  description: string;
  impact: Severity;
  /** A concrete fix or mitigation, if the agent has one. */
  fix?: string;
  file?: string;
  line?: number;
  /** Its reviewer says that an attacker could use it. */
  security?: boolean;
  /** The reviewer's test, which the engine saw fail. `passes` is set once it passes and is on the branch. */
  reproduced?: { path: string; content: string; failure: string; passes?: boolean };
  /** Why the implementer holds it to be wrong. The person then decides. */
  dispute?: string;
  /** In Layered Mode: the contracts differ from the approved design. */
  divergence?: boolean;
}

/** A risk or a reviewer's finding, on which a person decides. */
export interface Row extends Risk {
  id: string;
  recommended: Disposition;
  options: Disposition[];
}

export const isSerious = ({ impact }: Risk): boolean => impact === 'critical' || impact === 'high';

// KAIROS's format marks two kinds of row by a prefix, which the contracts ask for.
const refutesPremise = ({ description }: Risk) => /^premise refutation:/i.test(description);
const namesConflict = ({ description }: Risk) => /^conflicts with [CD]\d/i.test(description);

function recommend(risk: Risk): Disposition {
  if (refutesPremise(risk)) return 'refute';
  if (risk.reproduced) return 'mitigate';
  if (risk.impact === 'low') return 'accept';
  if (!risk.fix) return 'escalate';
  return isSerious(risk) ? 'mitigate' : 'accept';
}

export const gravestFirst = <T extends Risk>(risks: T[]): T[] =>
  risks.toSorted((a, b) => SEVERITIES.indexOf(a.impact) - SEVERITIES.indexOf(b.impact));

/** Numbers risks, the gravest first. A conflict with the ledger counts as high at least. */
export function toRows<T extends Risk>(risks: T[], prefix = 'R'): (T & Row)[] {
  const weighed = risks.map((risk) =>
    namesConflict(risk) && !isSerious(risk) ? { ...risk, impact: 'high' as const } : risk,
  );
  return gravestFirst(weighed).map((risk, index) => ({
    ...risk,
    id: `${prefix}${index + 1}`,
    recommended: recommend(risk),
    options: ['accept', 'mitigate', 'escalate', refutesPremise(risk) ? 'refute' : 'defer'],
  }));
}

/** Whether the person is asked about a row. They are not asked about low ones, or about medium ones in a quick fix. */
export function isAsked(row: Risk, quickFix: boolean): boolean {
  return (
    Boolean(row.reproduced ?? row.dispute) ||
    refutesPremise(row) ||
    isSerious(row) ||
    (row.impact === 'medium' && !quickFix)
  );
}

export function dispositionOf(row: Row, chosen: Record<string, Disposition> = {}): Disposition {
  return chosen[row.id] ?? row.recommended;
}

export function tally(risks: Risk[]): Record<Severity | 'total', number> {
  const count = (impact: Severity) => risks.filter((risk) => risk.impact === impact).length;
  return {
    critical: count('critical'),
    high: count('high'),
    medium: count('medium'),
    low: count('low'),
    total: risks.length,
  };
}

export function placeOf({ file, line }: { file?: string; line?: number }): string {
  return file ? `${file}${line ? `:${line}` : ''}` : '';
}
