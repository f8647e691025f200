import { addWarnings, recordDispositions } from '../../artifacts/ledger.ts';
import type { SettledRow } from '../../artifacts/report.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Run } from '../../engine/flow.ts';
import { type Answer, BY_RULE, type Gate, UNATTENDED } from '../../engine/gate.ts';
import { type Disposition, dispositionOf, isSerious, type Risk, type Row, toRows } from '../../engine/rows.ts';
import { type Feature, isDue, isFromFirstRelease } from './feature.ts';
import type { PhaseGate } from './gate-content.ts';
import type { Verdict } from './gate.ts';

/** A gate that continued by rule, with what a later gate must show in its place. */
export type Postponed = Pick<
  Gate,
  'rows' | 'attention' | 'decided' | 'details' | 'artifacts' | 'questions' | 'clear'
> & {
  shownAt: string;
  phase: string;
};

/** What the person has seen and decided, so that nothing is asked twice or forgotten in a redo. */
export interface Decisions {
  /** By a risk's description. Ids hold for the whole run. */
  rowIds: Record<string, string>;
  /** By row id and by gate id: what was picked in an answer that led to a redo. */
  picks: Record<string, Disposition>;
  options: Record<string, string>;
  /** By gate id. */
  postponed: Record<string, Postponed>;
  approved: Record<string, string>;
  seenCommits: Record<string, string>;
  seenCriteria?: Criterion[];
  fixed: Row[];
  left: SettledRow[];
}

export function noDecisions(): Decisions {
  return { rowIds: {}, picks: {}, options: {}, postponed: {}, approved: {}, seenCommits: {}, fixed: [], left: [] };
}

/** Records what a person has now seen and picked. `subject` is what an approval of this gate is for. */
export function remember(feature: Feature, gate: Gate, answer: Answer, subject: string, showsCriteria = false): void {
  const decisions: Decisions = feature.decisions;
  Object.assign(decisions.picks, answer.dispositions);
  if (answer.option) decisions.options[gate.id] = answer.option;
  const isPerson = answer.by !== BY_RULE;
  if (isPerson && gate.diff) decisions.seenCommits[gate.id] = gate.diff.to;
  if (isPerson || answer.via === UNATTENDED) markCriteriaSeen(decisions, feature.work.criteria, showsCriteria);
  if (isPerson && answer.choice !== 'changes') decisions.approved[gate.id] = subject;
}

/** Once a gate has shown the criteria whole, each later one shows how they have changed. */
export function markCriteriaSeen(decisions: Decisions, criteria: Criterion[], areShownWhole = false): void {
  if (areShownWhole || decisions.seenCriteria) decisions.seenCriteria = structuredClone(criteria);
}

export const markFixed = (decisions: Decisions, ...rows: Row[]): void => void decisions.fixed.push(...rows);

export function postpone(decisions: Decisions, gate: PhaseGate, phase: string): void {
  const { shownAt = '', rows, attention, decided, details, artifacts, questions, clear } = gate;
  decisions.postponed[gate.id] = { shownAt, phase, rows, attention, decided, details, artifacts, questions, clear };
}

export function numberRisks(feature: Feature, risks: Risk[]): Row[] {
  if (isFromFirstRelease(feature)) return toRows(risks);
  const { rowIds }: Decisions = feature.decisions;
  const rows = toRows(risks).map((row) => {
    const key = `risk: ${row.description}`;
    return { ...row, id: (rowIds[key] ??= `R${Object.keys(rowIds).length + 1}`) };
  });
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

/** Has the next review gate ask about the risks of a fix, as it does about those of the first implementation. */
export function raiseAtReview(feature: Feature, risks: Risk[]): void {
  const { postponed }: Decisions = feature.decisions;
  const raised = numberRisks(feature, risks).filter((row) => !isSettled(feature, row));
  if (raised.length === 0) return;
  const { rows } = preselect(feature, { id: 'implementation', rows: raised });
  const earlier = postponed.implementation ?? { shownAt: 'review', phase: 'implementer' };
  // An unattended run waits, since each fix could raise another risk.
  postponed.implementation = { ...earlier, rows: [...(earlier.rows ?? []), ...rows], clear: false };
}

const isBeforeCode = (feature: Feature) => feature.work.touched.length === 0 && isDue(feature, 'implementer');
const GATES_ON_CODE = ['wave', 'implementation', 'review'];

/** The default never ships a known bug: what has a fix gets it, and an early warning goes to the implementer. */
function recommendation(feature: Feature, gate: string, row: Row): Disposition {
  const { recommended, impact, fix } = row;
  if (recommended === 'refute' || isSerious(row) || row.divergence) return recommended;
  if (isBeforeCode(feature)) return 'mitigate';
  const mayFix = GATES_ON_CODE.includes(gate) && feature.implementer !== undefined;
  return mayFix && recommended === 'accept' && impact === 'medium' && fix ? 'mitigate' : recommended;
}

/** The gate with its defaults, and with the person's earlier picks in their place. */
export function preselect<G extends Pick<Gate, 'id' | 'rows' | 'options'>>(feature: Feature, gate: G): G {
  if (isFromFirstRelease(feature)) return gate;
  const { picks, options } = feature.decisions;
  const isPicked = ({ id }: { id: string }) => Number(id === options[gate.id]);
  return {
    ...gate,
    rows: gate.rows?.map((row) => ({ ...row, recommended: picks[row.id] ?? recommendation(feature, gate.id, row) })),
    options: gate.options?.toSorted((a, b) => isPicked(b) - isPicked(a)),
  };
}

/** Puts what was decided on rows into the ledger and into the artifacts that list them. */
export async function dispose(
  run: Run,
  feature: Feature,
  phase: string,
  rows: Row[],
  { chosen, isPostponed }: Pick<Verdict, 'chosen' | 'isPostponed'>,
  names: string[],
): Promise<void> {
  if (rows.length === 0 || isPostponed) return;
  const { ledger } = feature;
  const decisions: Decisions = feature.decisions;
  const isWarning = (row: Row) =>
    !isFromFirstRelease(feature) && isBeforeCode(feature) && chosen[row.id] === 'mitigate' && !isSerious(row);
  addWarnings(ledger, rows.filter(isWarning));
  const decided = rows.filter((row) => !isWarning(row));
  recordDispositions(ledger, phase, decided, chosen);
  for (const row of rows) {
    const disposition = dispositionOf(row, chosen);
    decisions.left = decisions.left.filter(({ id, description }) => id !== row.id || description !== row.description);
    if (disposition !== 'mitigate') decisions.left.push({ ...row, disposition });
    // A row that outlives its fix comes back with the same pick.
    if (disposition !== 'mitigate') delete decisions.picks[row.id];
  }
  await run.step(run.next('dispositions'), 'dispositions', { names, chosen });
}

/** Whether the person has accepted or deferred this very risk, in which case it is not put to them again. */
export const isSettled = (feature: Feature, { description, file }: Row): boolean =>
  !isFromFirstRelease(feature) &&
  feature.decisions.left.some((row) => row.description === description && row.file === file);

/** Settles the rows of the gates that this one stood for. Gives the implementer's risks that are to be fixed. */
export async function disposePostponed(
  run: Run,
  feature: Feature,
  id: string,
  chosen: Verdict['chosen'],
): Promise<Row[]> {
  const { postponed }: Decisions = feature.decisions;
  const toFix: Row[] = [];
  for (const [name, { shownAt, phase, rows = [], artifacts = [] }] of Object.entries(postponed)) {
    if (shownAt !== id) continue;
    delete postponed[name];
    await dispose(run, feature, phase, rows, { chosen }, artifacts);
    if (name === 'implementation') toFix.push(...rows.filter((row) => chosen[row.id] === 'mitigate'));
  }
  return toFix;
}
