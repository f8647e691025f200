import type { Ledger } from './ledger.ts';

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
  plannedFiles?: string[];
  changedFiles?: string[];
  /** How each round of the review loop ended. */
  loops?: string[];
  /** By reviewer, how many of its findings were fixed. */
  fixedBy?: Record<string, number>;
}
