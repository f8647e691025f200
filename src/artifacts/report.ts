import type { Ledger } from './ledger.ts';

/** What a flow tells the screens and the tracking files about itself. It is never an input. */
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
