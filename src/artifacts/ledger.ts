import type { CONSTRAINT_CATEGORIES } from '../contracts/result-fields.ts';
import { table } from '../lib/markdown.ts';
import { type Disposition, DISPOSITIONS, dispositionOf, type Row } from '../engine/rows.ts';

export type ConstraintCategory = (typeof CONSTRAINT_CATEGORIES)[number];

export interface Constraint {
  id: string;
  text: string;
  category: ConstraintCategory;
  source: string;
  status: 'open' | 'resolved' | 'dropped';
  updatedBy?: string;
  note?: string;
}

export interface Decision {
  id: string;
  text: string;
  phase: string;
  rationale: string;
  /** The person has since asked for something that goes against it, in whole or in part. */
  isOverturned?: true;
}

export interface LedgerQuestion {
  id: string;
  text: string;
  raisedBy: string;
  status: 'open' | 'answered' | 'deferred';
  answeredBy?: string;
  answer?: string;
}

/** The constraints and decisions that later agents must follow, and the open questions. */
export interface Ledger {
  constraints: Constraint[];
  decisions: Decision[];
  questions: LedgerQuestion[];
  acceptedRisks: string[];
  /** Risks from before the code existed, for the implementer to avoid. */
  warnings?: string[];
}

export const emptyLedger = (): Ledger => ({ constraints: [], decisions: [], questions: [], acceptedRisks: [] });

/** Adds an entry unless its text is there already, as it is when an agent is run again. */
function add<T extends { id: string; text: string; status?: string }>(
  entries: T[],
  prefix: string,
  entry: Omit<T, 'id'>,
): T {
  const existing = entries.find(({ text, status }) => text === (entry as T).text && status !== 'dropped');
  if (existing) return existing;
  const added = { id: `${prefix}${Number(entries.at(-1)?.id.slice(prefix.length) ?? 0) + 1}`, ...entry } as T;
  entries.push(added);
  return added;
}

export const addConstraint = (ledger: Ledger, entry: Omit<Constraint, 'id' | 'status'>): Constraint =>
  add(ledger.constraints, 'C', { ...entry, status: 'open' });

export const addDecision = (ledger: Ledger, entry: Omit<Decision, 'id'>): Decision => add(ledger.decisions, 'D', entry);

export const addQuestion = (ledger: Ledger, text: string, raisedBy: string): LedgerQuestion =>
  add(ledger.questions, 'Q', { text, raisedBy, status: 'open' });

export const openOnes = <T extends { status: string }>(entries: T[]): T[] =>
  entries.filter(({ status }) => status === 'open');

export function recordAnswers(ledger: Ledger, answers: Record<string, string>, by: string): void {
  for (const question of ledger.questions) {
    const answer = answers[question.id];
    if (!answer?.trim()) continue;
    Object.assign(question, { status: 'answered', answeredBy: by, answer });
    const blocked = ledger.constraints.filter(isStanding).find(({ text }) => text === question.text);
    if (blocked)
      Object.assign(blocked, { status: 'resolved', updatedBy: by, note: `see the answer to ${question.id}` });
  }
}

const isStanding = ({ status }: Constraint) => status !== 'dropped';

/** A constraint that any reviewer's row still names stays open, whoever else says that it is met. */
export function resolveConstraints(ledger: Ledger, met: string[], by: string, doubts: Row[]): void {
  const doubted = new Set(doubts.flatMap(({ description }) => description.match(/\bC\d+\b/g) ?? []));
  for (const constraint of ledger.constraints.filter(isStanding)) {
    if (doubted.has(constraint.id)) constraint.status = 'open';
    else if (met.includes(constraint.id)) Object.assign(constraint, { status: 'resolved', updatedBy: by });
  }
}

export function overturn({ decisions }: Ledger, ids: string[]): void {
  for (const decision of decisions) if (ids.includes(decision.id)) decision.isOverturned = true;
}

/** Drops the constraints and decisions that `stands` refuses. */
export function keepEntries(ledger: Ledger, stands: (entry: Constraint | Decision) => boolean): void {
  Object.assign(ledger, { constraints: ledger.constraints.filter(stands), decisions: ledger.decisions.filter(stands) });
}

export function acceptRisks(ledger: Ledger, ...risks: string[]): void {
  ledger.acceptedRisks = [...new Set([...ledger.acceptedRisks, ...risks])];
}

/** The text of the constraint that a row becomes when it is to be fixed. */
export const mitigationOf = ({ description, fix }: Row): string => (fix ? `${description} → ${fix}` : description);

/** The ledger for a brief that lists these rows itself. */
export function withoutRows(ledger: Ledger, rows: Row[]): Ledger {
  const listed = rows.map(mitigationOf);
  return { ...ledger, constraints: ledger.constraints.filter(({ text }) => !listed.includes(text)) };
}

export function addWarnings(ledger: Ledger, rows: Row[]): void {
  if (rows.length > 0) ledger.warnings = [...new Set([...(ledger.warnings ?? []), ...rows.map(mitigationOf)])];
}

export function recordDispositions(
  ledger: Ledger,
  phase: string,
  rows: Row[],
  chosen: Record<string, Disposition> | undefined,
): void {
  for (const row of rows) {
    const source = `${phase} ${row.id}`;
    const disposition = dispositionOf(row, chosen);
    const must = `MUST — from ${source}`;
    // The person's last choice for a row replaces an earlier one to fix it.
    for (const earlier of openOnes(ledger.constraints)) {
      if (disposition !== 'mitigate' && earlier.note === must)
        Object.assign(earlier, { status: 'dropped', note: `${source}: ${DISPOSITIONS[disposition]}` });
    }
    if (disposition === 'accept') {
      acceptRisks(ledger, `${source} (${row.impact}): ${row.description}`);
    } else if (disposition === 'mitigate') {
      addConstraint(ledger, {
        text: mitigationOf(row),
        category: 'OTHER',
        source: phase,
        note: must,
      });
    } else if (disposition === 'defer') {
      Object.assign(addQuestion(ledger, row.description, source), { status: 'deferred', answer: 'deferred risk' });
    } else {
      const question = addQuestion(ledger, row.description, source);
      const note = `BLOCKING — see ${question.id}`;
      question.answer = `blocks ${addConstraint(ledger, { text: row.description, category: 'OTHER', source: phase, note }).id}`;
    }
  }
}

const OVERTURNED = "holds only where the person's later words leave it";

export const describeDecision = ({ id, text, isOverturned }: Decision): string =>
  `${id} ${isOverturned ? OVERTURNED : 'decided'}: ${text}`;

/** The ledger as an agent needs it: one line for each entry. */
export function ledgerDigest({ constraints, decisions, questions, warnings = [] }: Ledger): string {
  return [
    ...constraints
      .filter(isStanding)
      .map(
        ({ id, category, status, text, note }) => `${id} ${category}, ${status}: ${text}${note ? ` (${note})` : ''}`,
      ),
    ...decisions.map(describeDecision),
    ...warnings.map((text) => `Warning: ${text}`),
    ...questions.map(
      ({ id, status, text, answer }) => `${id} ${status}: ${text}${status === 'answered' ? ` Answer: ${answer}` : ''}`,
    ),
  ].join('\n');
}

const STATUS = {
  open: '🔴 open',
  resolved: '✓ resolved',
  dropped: '– dropped',
  answered: '✓ answered',
  deferred: '⚠ deferred',
};

export function ledgerFiles({ constraints, decisions, questions }: Ledger): Record<string, string> {
  const file = (title: string, content: string) => `# ${title}\n\n${content || 'None.'}\n`;
  return {
    'ledger/constraints.md': file(
      'Constraints',
      table(
        ['ID', 'Constraint', 'Category', 'Source', 'Status', 'Updated by', 'Note'],
        constraints.map((c) => [c.id, c.text, c.category, c.source, STATUS[c.status], c.updatedBy, c.note]),
      ),
    ),
    'ledger/decisions.md': file(
      'Decisions',
      table(
        ['ID', 'Decision', 'Phase', 'Rationale', 'Constraint impact', 'Supersedes'],
        decisions.map((d) => [
          d.id,
          d.isOverturned ? `This ${OVERTURNED}: ${d.text}` : d.text,
          d.phase,
          d.rationale,
          d.rationale.match(/\bC\d+\b/g)?.join(', '),
          '',
        ]),
      ),
    ),
    'ledger/open-questions.md': file(
      'Open questions',
      table(
        ['ID', 'Question', 'Raised by', 'Status', 'Answered by', 'Answer'],
        questions.map((q) => [q.id, q.text, q.raisedBy, STATUS[q.status], q.answeredBy, q.answer]),
      ),
    ),
  };
}
