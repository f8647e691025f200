import { useEffect } from 'preact/hooks';
import type { Decision } from '../../../app/steer.ts';
import type { OpenGate } from '../../../engine/gate.ts';
import type { Disposition, Row } from '../../../engine/rows.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { oneLine } from '../../../lib/format.ts';
import { revealHidden } from '../../../lib/hidden-characters.ts';
import type { DiffFile } from '../../views/diff.ts';
import type { GateView } from '../../views/gate.ts';
import { call } from '../api.ts';
import { type Comment, movedComment, placeOfComment } from '../diff/notes.ts';
import { runPath } from '../route.ts';
import { readStored, useStored, writeStored } from '../stored.ts';

/**
 * What a person has filled in at a gate and not sent. Answers and dispositions are kept by the wording of their
 * question or row, so they carry over to a later opening of the gate that asks the same, whatever its ids.
 */
export interface Draft {
  text: string;
  reason: string;
  comments: Comment[];
  option?: string;
  dispositions: Record<string, Disposition>;
  answers: Record<string, string>;
  /** An answer that was posted, while it is unknown whether it arrived. */
  posted?: { key: string; decision: Decision; asked: string[] };
}

export type ChangeDraft = (patch: Partial<Draft>) => void;

/** A run's drafts, by gate id. */
type Drafts = Record<string, Draft>;

const BLANK: Draft = { text: '', reason: '', comments: [], dispositions: {}, answers: {} };
const LONGEST_QUOTE = 160;

/** What a row's pick is kept under. Rows with the same wording differ by their file, or else by their order. */
export function wordingOf(row: Row, rows: Row[]): string {
  const twins = rows.filter(({ file, description }) => file === row.file && description === row.description);
  return JSON.stringify([row.file, row.description, twins.indexOf(row)]);
}

const nameOf = (run: string) => `drafts/${run}`;
export const readDraft = (run: string, gate: string): Draft => readStored<Drafts>(nameOf(run))[gate] ?? BLANK;

/** With no patch, the draft is dropped. */
export function changeDraft(run: string, gate: string, patch?: Partial<Draft>): void {
  writeStored(nameOf(run), { ...readStored(nameOf(run)), [gate]: patch && { ...readDraft(run, gate), ...patch } });
}

export const writtenComments = ({ comments }: Draft): Comment[] => comments.filter(({ text }) => text.trim());

export function changeRequestOf(draft: Draft): string {
  const comments = writtenComments(draft)
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map((comment) => {
      // Quoted, so that no line of a comment is read as a correction of the pipeline.
      const words = comment.text.trim().replace(/^/gm, '> ');
      return `At ${placeOfComment(comment)}, \`${oneLine(comment.code, LONGEST_QUOTE)}\`:\n${words}`;
    });
  return [draft.text.trim(), ...comments].filter(Boolean).join('\n\n');
}

/** The words of a draft for which this gate has no field. With no gate, all of them. */
export function unsentWords(draft: Draft, gate?: OpenGate): string {
  const answers = Object.entries(draft.answers).filter(
    ([question, answer]) => answer.trim() && !gate?.questions?.some(({ text }) => text === question),
  );
  return [
    ...answers.map(([question, answer]) => `${question}\n${answer}`),
    !gate?.needsReason && draft.reason.trim(),
    !gate?.choices.changes && changeRequestOf(draft),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Takes out of a draft what its posted answer held, now that the answer has arrived. */
export function markSent(run: string, gate: string): void {
  const { posted, answers, ...draft } = readDraft(run, gate);
  if (!posted) return;
  const left = {
    ...draft,
    ...(posted.decision.choice === 'changes' ? { text: '', comments: [] } : { reason: '' }),
    answers: Object.fromEntries(Object.entries(answers).filter(([question]) => !posted.asked.includes(question))),
    posted: undefined,
  };
  changeDraft(run, gate, unsentWords(left) || posted.decision.choice === 'changes' ? left : undefined);
}

const essenceOf = ({ choice, text = '', answers = {} }: Decision) =>
  JSON.stringify([choice, revealHidden(text.trim()), Object.keys(answers)]);

/** Finds out whether a posted answer arrived, after its response was lost. */
export async function checkPosted(run: string, gate: string): Promise<boolean> {
  const { posted } = readDraft(run, gate);
  if (!posted) return false;
  const { answer } = await call<GateView>(runPath(run, 'gates', posted.key));
  const hasArrived = answer?.via === 'dashboard' && essenceOf(answer) === essenceOf(posted.decision);
  if (hasArrived) markSent(run, gate);
  else if (answer) changeDraft(run, gate, { posted: undefined });
  return hasArrived;
}

export function useDrafts({ id, updatedAt }: RunSummary): Drafts {
  const [drafts] = useStored<Drafts>(nameOf(id), {});
  useEffect(() => {
    for (const gate of Object.keys(drafts)) checkPosted(id, gate).catch(() => {});
  }, [id, updatedAt]);
  return drafts;
}

/** Renumbers the comments that were written on an earlier commit. */
export async function moveComments(run: string, gate: string, commit: string): Promise<void> {
  for (const from of new Set(readDraft(run, gate).comments.map((comment) => comment.commit))) {
    if (from === commit) continue;
    const files = await call<DiffFile[]>(`diff/${from}/${commit}`);
    const comments = readDraft(run, gate).comments.map((comment) =>
      comment.commit === from ? { ...movedComment(comment, files), commit } : comment,
    );
    changeDraft(run, gate, { comments });
  }
}
