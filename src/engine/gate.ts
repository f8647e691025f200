import type { ChangedExpectation, CheckResult, CriterionEvidence, Gap } from './evidence.ts';
import type { Disposition, Row } from './rows.ts';

export type Choice = 'approve' | 'changes' | 'skip';

export interface Question {
  id: string;
  text: string;
}

/** One screen for a person to decide on. They can always stop the run instead of answering; the gate then opens again on resume. */
export interface Gate {
  /** What `--gate` takes: `start`, `plan`, `review`. */
  id: string;
  title: string;
  /** On a second showing, what changed since the first. */
  changed?: string[];
  /** The lines of `changed` that answer the person. No screen cuts them. */
  replies?: string[];
  /** The commits since the person last saw this gate. */
  since?: { from: string; to: string };
  decided?: string[];
  /** Parts of a document that the decision rests on, as Markdown. */
  details?: { title: string; text: string }[];
  /** Lines that a screen shows only on request. */
  more?: string[];
  attention?: string[];
  checks?: CheckResult[];
  criteria?: CriterionEvidence[];
  gaps?: Gap[];
  expectations?: ChangedExpectation[];
  rows?: Row[];
  questions?: Question[];
  /** Alternatives that an approval picks from. The first is the default. */
  options?: { id: string; label: string }[];
  /** What each choice does here. A choice that is left out is refused. */
  choices: Partial<Record<Choice, string>>;
  /** Whether an approval must give a reason, as a waiver does. */
  needsReason?: boolean;
  /** Set where a change request is an amount in dollars. It must be above this one. */
  aboveUsd?: number;
  next?: string;
  /** Files in the run's folder that the person reads, and may edit. */
  artifacts?: string[];
  /** Files that earlier gates approved. An edit to one is reported with the answer too. */
  watched?: string[];
  /** The code that is decided on. */
  diff?: { from: string; to: string; tree: string };
  /** Whether it holds nothing to decide, so that `--unattended` may pass it. */
  clear?: boolean;
  /** If set, the gate is approved without asking anyone, and this rule is recorded as the reason. */
  continues?: string;
  /** Why a gate that often continues on its own does not this time. */
  asksBecause?: string;
}

/** What the CLI, the dashboard or an editor sends to answer a gate. */
export interface Reply {
  choice: Choice;
  text?: string;
  option?: string;
  /** By row id. A row that is left out gets its recommended disposition. */
  dispositions?: Record<string, Disposition>;
  /** By question id. */
  answers?: Record<string, string>;
  /** A person, or `rule`. */
  by: string;
  /** The channel (`terminal`, `command`, `dashboard`, `editor`), or the rule itself. */
  via: string;
}

export interface Answer extends Reply {
  /** The tree's hash, or the hash of the artifacts when the gate was answered. */
  subject: string;
  /** The text of each artifact that the person edited. */
  edits: Record<string, string>;
}

export interface OpenGate extends Gate {
  /** Identifies this opening of the gate, so that an answer can't be applied to a later one. */
  key: string;
  /** The step's scoped name. */
  name: string;
  openedAt: string;
}

export const BY_RULE = 'rule';
/** The `via` of an answer that `--unattended` gave. Journals hold it, so it can't be reworded. */
export const UNATTENDED = '--unattended, and nothing to decide';
