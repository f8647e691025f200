import type { CheckResult, CriterionEvidence } from './evidence.ts';
import type { Disposition, Row } from './rows.ts';

export type Choice = 'approve' | 'changes' | 'skip';

export interface Question {
  id: string;
  text: string;
}

/** One screen for a person to decide on. Stop is always possible, and is no answer: the gate opens again on resume. */
export interface Gate {
  /** What `--gate` takes: `start`, `plan`, `review`. */
  id: string;
  title: string;
  /** On a second showing, what changed since the first. */
  changed?: string[];
  decided?: string[];
  attention?: string[];
  checks?: CheckResult[];
  criteria?: CriterionEvidence[];
  rows?: Row[];
  questions?: Question[];
  /** Alternatives that an approval picks from. The first is the default. */
  options?: { id: string; label: string }[];
  /** What each choice does here. A choice that is left out is refused. */
  choices: Partial<Record<Choice, string>>;
  /** Whether an approval must give a reason, as a waiver does. */
  needsReason?: boolean;
  next?: string;
  /** Files in the run's folder that the person reads, and may edit. */
  artifacts?: string[];
  /** The code that is decided on. */
  diff?: { from: string; to: string; tree: string };
  /** Whether it holds nothing to decide, so that `--unattended` may pass it. */
  clear?: boolean;
  /** The rule by which it continues with nobody asked. */
  continues?: string;
  /** Why a gate that often continues on its own does not this time. */
  asksBecause?: string;
}

/** What a way in sends to answer a gate. */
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
  /** The tree's hash, or that of the artifacts as they stood when the gate opened for the flow. */
  subject: string;
  /** The text of each artifact that the person edited. */
  edits: Record<string, string>;
}

export interface OpenGate extends Gate {
  /** Names this very showing, so that an answer can't land on a later one. */
  key: string;
  /** The step's scoped name. */
  name: string;
  openedAt: string;
}

export const BY_RULE = 'rule';
