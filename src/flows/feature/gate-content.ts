import { describeDecision, openOnes } from '../../artifacts/ledger.ts';
import type { Run } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { isAsked, isSerious } from '../../engine/rows.ts';
import { listSome } from '../../lib/format.ts';
import type { FileChange } from '../../workspace/types.ts';
import { amended, describeAmendments } from '../shared/instructions.ts';
import { unshown } from '../shared/missing.ts';
import { union } from '../shared/work.ts';
import { watchedFiles } from './criteria.ts';
import { type Feature, foldsGates, isFromFirstRelease } from './feature.ts';
import type { PipelineRole } from './rules/pipeline.ts';

/** A gate as a phase describes it. It is clear unless it says otherwise, or holds a serious row or its own question. */
export interface PhaseGate extends Omit<Gate, 'choices'>, Partial<Pick<Gate, 'choices'>> {
  /** The request for which the person sent the work back. */
  redoneFor?: string;
  /** The later gate that shows this one's content, where gates are folded. */
  shownAt?: 'plan' | 'review';
  /** The rule by which it continues if it holds nothing to decide. */
  unlessNeeded?: string;
  /** The text that is decided on, where that is not code. */
  subject?: string;
  showsCriteria?: boolean;
  /** The roles whose decisions it lists, as the ledger has them. Any that the person has overturned is listed too. */
  showsDecisionsOf?: string[];
  /** What the person says here is about a document, and is no instruction for the code. */
  isAboutDocument?: boolean;
}

const isRefuted = ({ rows = [] }: PhaseGate) => rows.some(({ recommended }) => recommended === 'refute');

/** A false premise is asked about at once, since all later work would be wasted. */
export const isPostponable = (feature: Feature, gate: PhaseGate): boolean =>
  gate.shownAt !== undefined && foldsGates(feature) && !isRefuted(gate);

/** Adds the content of the gates that this one stands for. */
export function withPostponed(feature: Feature, gate: PhaseGate): PhaseGate {
  const { postponed, picks } = feature.decisions;
  const earlier = Object.values(postponed).filter(({ shownAt }) => shownAt === gate.id);
  if (earlier.length === 0) return gate;
  const all = [...earlier, gate];
  const open = openOnes(feature.ledger.questions);
  const rows = all
    .flatMap((each) => each.rows ?? [])
    .map((row) => ({ ...row, recommended: picks[row.id] ?? row.recommended }));
  return {
    ...gate,
    decided: union(...(gate.diff ? [gate, ...earlier] : all).map((each) => each.decided)),
    details: all.flatMap((each) => each.details ?? []),
    attention: union(...all.map((each) => each.attention)),
    artifacts: union(gate.artifacts, ...earlier.map((each) => each.artifacts)),
    rows: [...new Map(rows.map((row) => [row.id, row])).values()],
    questions: all.flatMap((each) => each.questions ?? []).filter(({ id }) => open.some((each) => each.id === id)),
    clear: all.every(({ clear }) => clear !== false),
  };
}

/** What an approval is for. A gate whose subject is the same as when it was approved does not ask again. */
export const subjectOf = ({ subject, details }: PhaseGate, { diff, rows, attention }: Gate): string =>
  (subject ?? diff) ? JSON.stringify([subject ?? diff?.tree, details, rows?.map(({ id }) => id), attention]) : '';

export const describeFiles = (changes: FileChange[], most?: number): string =>
  listSome(
    changes.map(({ path, added, removed }) => `${path} +${added} −${removed}`),
    most,
  );

/** The lead of a gate that is shown again: the request, each agent's reply, and what has changed. */
async function sinceLastLook(run: Run, feature: Feature, gate: PhaseGate): Promise<Pick<Gate, 'changed' | 'since'>> {
  const { redoneFor, diff, changed = [] } = gate;
  const from = isFromFirstRelease(feature) ? undefined : feature.decisions.seenCommits[gate.id];
  const since = from && diff && from !== diff.to ? { from, to: diff.to } : undefined;
  const files = since ? await run.step(run.next('since'), 'changes', since) : [];
  const code = files.length > 0 ? `Code changed: ${describeFiles(files)}` : 'No code has changed.';
  const replies = feature.work.exchange?.replies ?? [];
  return {
    since,
    changed: [
      ...(redoneFor ? [`You asked: ${redoneFor}`] : []),
      ...replies,
      ...(from && diff ? [code] : []),
      ...changed,
    ],
  };
}

function ruleFor(feature: Feature, phase: PhaseGate, gate: Gate, hasNews: boolean): string | undefined {
  if (isPostponable(feature, phase))
    return `its work is left to the ${phase.shownAt === 'plan' ? 'plan' : 'result'}'s gate`;
  if (hasNews) return undefined;
  const { work, decisions } = feature;
  const isQuiet =
    work.notes.length === 0 && unshown(work).length === 0 && !phase.redoneFor && !feature.pipeline.everyGate;
  const subject = subjectOf(phase, gate);
  if (
    isQuiet &&
    subject &&
    !phase.questions?.length &&
    decisions.approved[gate.id] === subject &&
    !isFromFirstRelease(feature)
  )
    return 'you have approved this already';
  const needsPerson = gate.attention?.length || gate.rows?.some((row) => isAsked(row, false));
  return phase.continues ?? (isQuiet && gate.clear && !needsPerson ? phase.unlessNeeded : undefined);
}

/** Adds what every gate of the pipeline has: what is new, the open questions, the choices, and whether it must ask. */
export async function completeGate(
  run: Run,
  feature: Feature,
  phase: PhaseGate,
  next: PipelineRole | undefined,
  corrected: string[],
): Promise<Gate> {
  const {
    redoneFor,
    shownAt: _at,
    unlessNeeded: _rule,
    subject: _text,
    showsCriteria: _shows,
    showsDecisionsOf,
    isAboutDocument: _about,
    ...own
  } = phase;
  const { work, decisions, ledger, pipeline } = feature;
  const lead = await sinceLastLook(run, feature, phase);
  const amendments = describeAmendments(decisions.seenCriteria ?? work.criteria, work.criteria);
  const proposed = describeAmendments(work.criteria, amended(work.criteria, work.exchange?.proposals ?? []));
  const hasNews = corrected.length + proposed.length > 0 || (amendments.length > 0 && !isFromFirstRelease(feature));
  // --unattended must not pass a gate that the person has just answered or has asked to see.
  const isExpected = hasNews || pipeline.everyGate || redoneFor !== undefined;
  const listed = ledger.decisions.filter(
    ({ phase: role, isOverturned }) => showsDecisionsOf && (isOverturned ?? showsDecisionsOf.includes(role)),
  );
  const gate: Gate = {
    next: next ?? 'the end of the run',
    ...own,
    decided: [...(own.decided ?? []), ...listed.map(describeDecision)],
    since: lead.since,
    replies: work.exchange?.replies,
    changed: [...(corrected.length > 0 ? corrected : (lead.changed ?? [])), ...amendments],
    attention: [
      ...(isRefuted(phase) ? ["The request's premise looks wrong. Stopping is recommended."] : []),
      ...(own.attention ?? []),
      ...proposed.map((line) => `An agent proposes, and approving agrees: ${line}`),
    ],
    questions: openOnes(ledger.questions).map(({ id, text }) => ({ id, text })),
    watched: watchedFiles(feature).filter((file) => !own.artifacts?.includes(file)),
    choices: {
      approve: 'go on',
      changes: 'say what to change, or add or skip an agent: "add security-reviewer"',
      ...(next && { skip: `approve, and skip ${next}` }),
      ...own.choices,
    },
    clear:
      own.clear !== false && !isRefuted(phase) && !own.rows?.some(isSerious) && !own.questions?.length && !isExpected,
  };
  return { ...gate, continues: ruleFor(feature, phase, gate, hasNews) };
}
