import { type Disposition, placeOf, type Row } from '../engine/rows.ts';
import { oneLine } from '../lib/format.ts';
import type { Ledger } from './ledger.ts';

export type SettledRow = Row & { disposition: Disposition };

/** What the last screen and the pull request say of a change, besides its proof. */
export interface HandOver {
  summary: string;
  /** What the person asked for after the request. */
  added: string[];
  fixed: Row[];
  /** The findings and risks that were accepted, deferred or escalated. */
  left: SettledRow[];
}

/** What a flow reports about itself for the screens and the tracking files. No flow reads it back. */
export interface Report {
  effort?: string;
  size?: string;
  goal?: string;
  /** The frontmatter of `ledger/run.md`. */
  settings?: Record<string, unknown>;
  /** Each role, with whether it runs and by which rule. */
  pipeline?: string[];
  ledger?: Ledger;
  criteria?: { id: string; text: string; status: string; where: string }[];
  /** A command that passed before any work, so that its passing shows nothing. */
  passedBefore?: string;
  plannedFiles?: string[];
  changedFiles?: string[];
  /** How each round of the review loop ended. */
  loops?: string[];
  /** By reviewer, how many of its findings were fixed. */
  fixedBy?: Record<string, number>;
  handOver?: HandOver;
}

const SETTLED = {
  accept: 'Accepted',
  defer: 'Deferred',
  escalate: 'Escalated',
  refute: 'Premise refuted',
  mitigate: 'To fix',
};

export const describeSettled = (row: SettledRow): string =>
  `${SETTLED[row.disposition]}: ${[row.id, row.impact, placeOf(row), oneLine(row.description)].filter(Boolean).join(' ')}`;
